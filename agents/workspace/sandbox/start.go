package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Streams are a command's standard input, output and error. Input that is nil is empty.
type Streams struct {
	In       *os.File
	Out, Err io.Writer
}

// Process is a command that has been handed to a supervisor.
type Process struct {
	supervisor *exec.Cmd
	lifeline   io.Closer
	answer     *os.File
	sendErr    error
}

// Exit is how a command ended.
type Exit struct {
	// Status is the exit status, or 128 plus the signal that killed the command.
	Status int
	Breach Breach
}

// Start starts a command that runs until it exits or is stopped. The caller must call Wait.
func Start(command Command, streams Streams) (*Process, error) {
	version, err := landlockVersion()
	if err != nil && !command.Unconfined {
		return nil, err
	}
	return start(command, version, streams)
}

func start(command Command, version abi, streams Streams) (*Process, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	answer, answerEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer answerEnd.Close()

	supervisor := exec.Command(self, asSupervisor)
	supervisor.Env = []string{}
	supervisor.Stdout = streams.Out
	supervisor.Stderr = streams.Err
	supervisor.ExtraFiles = []*os.File{answerEnd}
	if streams.In != nil {
		supervisor.ExtraFiles = append(supervisor.ExtraFiles, streams.In)
	}
	// In a session of its own, it survives a signal to the gateway's process group.
	supervisor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	supervisor.WaitDelay = time.Second
	lifeline, err := supervisor.StdinPipe()
	if err == nil {
		err = supervisor.Start()
	}
	if err != nil {
		answer.Close()
		return nil, fmt.Errorf("starting the command's supervisor: %w", err)
	}
	userHome, _ := os.UserHomeDir() // without one there is none to hide
	j := job{Command: command, Landlock: version, UserHome: userHome, SearchPath: os.Getenv("PATH"), HasInput: streams.In != nil}
	sendErr := json.NewEncoder(lifeline).Encode(j)
	return &Process{supervisor, lifeline, answer, sendErr}, nil
}

// Stop has the command and all that it started killed. It does not wait for that.
func (p *Process) Stop() {
	const patience = 10 * time.Second
	_ = p.lifeline.Close()                                               // Wait may have closed it
	time.AfterFunc(patience, func() { _ = p.supervisor.Process.Kill() }) // does nothing once Wait has returned
}

// Wait returns when the command and all that it started are gone.
func (p *Process) Wait() (Exit, error) {
	defer p.answer.Close()
	// The report decides the outcome. Other errors only explain a missing one.
	waitErr := p.supervisor.Wait()
	var outcome report
	if err := json.NewDecoder(p.answer).Decode(&outcome); err != nil {
		return Exit{}, fmt.Errorf("the command's supervisor died, and the outcome is unknown: %w", cmp.Or(waitErr, p.sendErr, err))
	}
	if outcome.Unavailable {
		return Exit{}, fmt.Errorf("%w: %s", ErrUnavailable, outcome.Failure)
	}
	if outcome.Failure != "" {
		return Exit{}, errors.New(outcome.Failure)
	}
	return outcome.Exit, nil
}
