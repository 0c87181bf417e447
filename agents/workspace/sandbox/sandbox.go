// Package sandbox runs shell commands confined by the kernel.
//
// A command is three steps from the gateway, which starts its own binary as a supervisor.
// The supervisor stays outside the sandbox, and ends the process tree once its standard input
// closes, as it does however the gateway dies. It starts the binary once more, and that
// process confines itself and becomes the shell.
package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"roost/internal/invalid"
)

const (
	shell = "/bin/sh"
	// maxScript is below the 128 KiB that Linux allows one argument.
	maxScript = 100_000

	// These look like flags so that a program that fails to call Main refuses them.
	asSupervisor = "--sandbox-supervisor"
	asShell      = "--sandbox-shell"
)

// ErrUnavailable means that this system cannot confine a command, which therefore did not run.
var ErrUnavailable = errors.New("there is no sandbox on this system")

// Command is a script and all that it may reach. Paths are absolute.
type Command struct {
	Script string
	Dir    string
	// Env adds NAME=value to an environment that is otherwise clean.
	Env []string
	// Read and Write are open to the command, with all that is in them. Missing ones are skipped.
	Read, Write []string
	// Hidden paths stay closed even among the system's programs. Read and Write may
	// open what is inside one, but may not hold one.
	Hidden []string
	// TempRoot is where the command's own temporary folder is made.
	TempRoot string
	// Network allows TCP and UDP.
	Network bool
	Timeout time.Duration
	// Unconfined runs the command with all the rights of the gateway's user.
	Unconfined bool
}

// Output is how a command ended.
type Output struct {
	// Text is standard output and error together, less the middle if there was too much.
	Text string
	// Status is the exit status, or 128 plus the signal that killed the shell.
	Status   int
	TimedOut bool
}

// job is what a supervisor is told.
type job struct {
	Command
	Landlock abi
	UserHome string
	// SearchPath is the gateway's PATH.
	SearchPath string
}

// report is what a supervisor answers.
type report struct {
	Status      int
	Failure     string
	Unavailable bool
}

// abi is a version of Landlock.
type abi int

// Main must come first in main, and in the TestMain of tests that run commands. It
// returns at once, unless Run started this process.
func Main() {
	if len(os.Args) != 2 {
		return
	}
	switch os.Args[1] {
	case asSupervisor:
		supervisorMain()
	case asShell:
		shellMain()
	default:
		return
	}
	syscall.Exit(0) // unlike os.Exit, it does not linger under the race detector
}

// Available asks the kernel for a sandbox. Its error is an ErrUnavailable that says why there is none.
func Available() error {
	_, err := landlockVersion()
	return err
}

// Run returns when the command and all that it started are gone. Failing and
// running out of time are outcomes, not errors.
func Run(ctx context.Context, command Command) (Output, error) {
	version, err := landlockVersion()
	if err != nil && !command.Unconfined {
		return Output{}, err
	}
	return run(ctx, command, version)
}

func run(ctx context.Context, command Command, version abi) (Output, error) {
	if len(command.Script) > maxScript {
		return Output{}, invalid.Errorf("the command is longer than %d bytes: write it to a file and run that", maxScript)
	}
	if strings.ContainsRune(command.Script, 0) {
		return Output{}, invalid.Errorf("the command holds a NUL byte")
	}
	limited, cancel := context.WithTimeout(ctx, command.Timeout)
	defer cancel()
	userHome, _ := os.UserHomeDir() // without one there is none to hide
	var text headAndTail
	outcome, err := dispatch(limited, job{command, version, userHome, os.Getenv("PATH")}, &text)
	if ctx.Err() != nil {
		return Output{}, ctx.Err()
	}
	if err != nil {
		return Output{}, err
	}
	if outcome.Unavailable {
		return Output{}, fmt.Errorf("%w: %s", ErrUnavailable, outcome.Failure)
	}
	if outcome.Failure != "" {
		return Output{}, errors.New(outcome.Failure)
	}
	timedOut := limited.Err() != nil && outcome.Status == signalled(syscall.SIGKILL)
	return Output{Text: text.String(), Status: outcome.Status, TimedOut: timedOut}, nil
}

// dispatch has a supervisor do a job.
func dispatch(ctx context.Context, j job, output *headAndTail) (report, error) {
	self, err := executable()
	if err != nil {
		return report{}, err
	}
	answer, answerEnd, err := os.Pipe()
	if err != nil {
		return report{}, err
	}
	defer answer.Close()
	defer answerEnd.Close()

	supervisor := exec.CommandContext(ctx, self, asSupervisor)
	supervisor.Env = []string{}
	supervisor.Stdout, supervisor.Stderr = output, output
	supervisor.ExtraFiles = []*os.File{answerEnd}
	// In a session of its own, it survives a signal to the gateway's process group.
	supervisor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := supervisor.StdinPipe()
	if err != nil {
		return report{}, err
	}
	supervisor.Cancel = lifeline.Close
	supervisor.WaitDelay = 10 * time.Second
	if err := supervisor.Start(); err != nil {
		return report{}, fmt.Errorf("starting the command's supervisor: %w", err)
	}
	answerEnd.Close()
	// The report decides the outcome. These errors only explain a missing one.
	sendErr := json.NewEncoder(lifeline).Encode(j)
	waitErr := supervisor.Wait()
	var outcome report
	if err := json.NewDecoder(answer).Decode(&outcome); err != nil {
		return report{}, fmt.Errorf("the command's supervisor died, and the outcome is unknown: %w", cmp.Or(waitErr, sendErr, err))
	}
	return outcome, nil
}

func signalled(signal syscall.Signal) int { return 128 + int(signal) }
