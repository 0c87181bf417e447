package mcp

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"roost/agents/workspace/sandbox"
)

// grace is how long a server has to exit after its input closes, and again after SIGTERM.
const grace = time.Second

// process is a running stdio server.
type process struct {
	sandboxed *sandbox.Process
	stdin     timedPipe
	stdout    *os.File
	stderr    tail
	exited    chan struct{}
	// failure says why the server ended, unless all went well. It is set before exited is closed.
	failure error
}

func startProcess(s spec) (*process, error) {
	command, err := s.command()
	if err != nil {
		return nil, err
	}
	serverIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer serverIn.Close()
	stdout, serverOut, err := os.Pipe()
	if err != nil {
		stdin.Close()
		return nil, err
	}
	defer serverOut.Close()

	p := &process{stdin: timedPipe{stdin, s.Timeout()}, stdout: stdout, exited: make(chan struct{})}
	p.sandboxed, err = sandbox.Start(command, sandbox.Streams{In: serverIn, Out: serverOut, Err: &p.stderr})
	if err != nil {
		stdin.Close()
		stdout.Close()
		return nil, withWayOut(err)
	}
	go p.wait()
	return p, nil
}

func (p *process) wait() {
	defer close(p.exited)
	exit, err := p.sandboxed.Wait()
	switch {
	case err != nil:
		p.failure = withWayOut(err)
	case exit.Breach.Cap != "":
		p.failure = fmt.Errorf("killed at %s", exit.Breach)
	case exit.Status != 0:
		p.failure = fmt.Errorf("exit status %d", exit.Status)
	}
}

// withWayOut tells the operator how to run a server where there is no sandbox.
func withWayOut(err error) error {
	if errors.Is(err, sandbox.ErrUnavailable) {
		return fmt.Errorf("%w. To run the server with all of the gateway's rights, give it unconfined: true", err)
	}
	return err
}

func (p *process) transport() sdk.Transport {
	return recordingTransport{&sdk.IOTransport{Reader: p.stdout, Writer: p.stdin}}
}

func (p *process) exitsWithin(d time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(d):
		return false
	}
}

// stop ends the server and all that it started, politely at first.
func (p *process) stop() {
	_ = p.stdin.Close()
	if !p.exitsWithin(grace) {
		p.sandboxed.Stop()
	}
	<-p.exited
	_ = p.stdout.Close()
}

// exitError is a failure of a process, with the end of its standard error.
type exitError struct{ cause, stderr string }

func (e *exitError) Error() string { return e.cause }

// explainExit adds what the process knows to the error that ended a link.
func (p *process) explainExit(err error) error {
	cause := err.Error()
	if !errors.Is(err, errRetired) && p.exitsWithin(grace/2) && p.failure != nil {
		cause += " (" + p.failure.Error() + ")"
	}
	return &exitError{cause, p.stderr.String()}
}

// timedPipe gives up on a server that has stopped reading.
type timedPipe struct {
	*os.File
	timeout time.Duration
}

func (p timedPipe) Write(data []byte) (int, error) {
	if err := p.SetWriteDeadline(time.Now().Add(p.timeout)); err != nil {
		return 0, err
	}
	return p.File.Write(data)
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(data []byte) (int, error) {
	const kept = 8 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data...)
	t.text = t.text[max(0, len(t.text)-kept):]
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(string(t.text))
}
