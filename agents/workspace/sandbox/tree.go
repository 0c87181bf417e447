package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// tree is the shell and all that it starts. They are the supervisor's only descendants.
type tree struct {
	shell      int
	shellEnded bool
	status     int
}

// startTree starts the shell in a new session, so that no process group has both a member of the tree and a stranger.
func (j job) startTree(command *exec.Cmd) (*tree, error) {
	command.Stdout = os.Stdout
	command.Stderr = os.Stderr
	if j.HasInput {
		syscall.CloseOnExec(inputFD)
		input := os.NewFile(inputFD, "input")
		defer input.Close()
		command.Stdin = input
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := command.Start(); err != nil {
		return nil, err
	}
	return &tree{shell: command.Process.Pid}, nil
}

// reap collects the children that have ended, and reports whether any are left.
func (t *tree) reap() (alive bool) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			return !errors.Is(err, syscall.ECHILD)
		}
		if pid == t.shell && !t.shellEnded {
			t.shellEnded = true
			t.status = status.ExitStatus()
			if status.Signaled() {
				t.status = signalled(status.Signal())
			}
		}
	}
}

// watch returns when the shell has ended, the tree has passed a cap, or ctx has ended.
func (t *tree) watch(ctx context.Context, exits <-chan os.Signal, usage meter, interval time.Duration) Breach {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for t.reap(); !t.shellEnded && ctx.Err() == nil; t.reap() {
		select {
		case <-exits:
		case <-ctx.Done():
		case <-ticker.C:
			if breach := usage.breach(); breach != (Breach{}) {
				return breach
			}
		}
	}
	return Breach{}
}

// terminate asks the shell's process group to exit.
func (t *tree) terminate() {
	_ = syscall.Kill(-t.shell, syscall.SIGTERM) // the group may be empty
}

// kill returns when the tree is gone. It signals whole groups, which no fork can outrun.
// The orphans of each round are the supervisor's children in the next.
func (t *tree) kill() {
	_ = syscall.Kill(-t.shell, syscall.SIGKILL) // the group may be empty
	for pause := time.Millisecond; t.reap(); pause = min(2*pause, 50*time.Millisecond) {
		for _, group := range childGroups() {
			_ = syscall.Kill(-group, syscall.SIGKILL)
		}
		time.Sleep(pause)
	}
}
