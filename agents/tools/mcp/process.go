package mcp

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// grace is how long a server has to exit after its input closes, and again after SIGTERM.
	grace = time.Second
	// watchdogScript leads a server's process group. Its input is a pipe from the gateway, which closes
	// however the gateway ends, so even after kill -9 nothing that the server started stays behind.
	watchdogScript = `trap "" TERM; read _; kill -KILL 0`
)

// process is a running stdio server.
type process struct {
	cmd      *exec.Cmd
	watchdog *exec.Cmd
	lifeline io.Closer
	stdin    timedPipe
	stdout   *os.File
	stderr   tail
	exited   chan struct{}
}

func (s spec) command() (*exec.Cmd, error) {
	// The model can write the workspace and the server has no sandbox. Launchers load
	// settings and code from where they start, so that is elsewhere unless the operator says.
	base := filepath.Join(s.home.Dir, "mcp", string(s.agent), string(s.name))
	if s.Cwd != "" {
		base = s.home.WorkspaceDir(s.agent)
	}
	cmd := exec.Command(s.Command, s.Args...)
	cmd.Dir = s.Cwd
	if !filepath.IsAbs(s.Cwd) {
		cmd.Dir = filepath.Join(base, s.Cwd)
	}
	cmd.Env = []string{} // nil would mean all of ours
	// npx needs a home for its cache, and to trust the certificates that this machine does.
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR"} {
		if value := os.Getenv(name); value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	for name, value := range s.proxy.AddVariables(s.Env) {
		cmd.Env = append(cmd.Env, name+"="+value.Reveal())
	}
	return cmd, os.MkdirAll(base, 0o700)
}

func startProcess(s spec) (*process, error) {
	cmd, err := s.command()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(cmd.Dir); err != nil {
		return nil, err // the error from Start would name the command, not the folder
	}
	p := &process{cmd: cmd, watchdog: exec.Command("/bin/sh", "-c", watchdogScript), exited: make(chan struct{})}
	p.watchdog.Env = []string{}
	p.watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.lifeline, err = p.watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := p.watchdog.Start(); err != nil {
		return nil, err
	}
	if err := p.start(s.Timeout()); err != nil {
		close(p.exited)
		p.stop()
		return nil, err
	}
	go func() {
		_ = cmd.Wait()         // explainExit reads the outcome
		_ = p.lifeline.Close() // a child left behind would hold the output open
		close(p.exited)
	}()
	return p, nil
}

// start starts the server in the watchdog's process group.
func (p *process) start(writeTimeout time.Duration) error {
	// These pipes are our own because Wait closes those of exec, with the last answer still unread.
	serverIn, stdin, err := os.Pipe()
	if err != nil {
		return err
	}
	defer serverIn.Close()
	p.stdin = timedPipe{stdin, writeTimeout}
	stdout, serverOut, err := os.Pipe()
	if err != nil {
		return err
	}
	defer serverOut.Close()
	p.stdout = stdout

	p.cmd.Stdin = serverIn
	p.cmd.Stdout = serverOut
	p.cmd.Stderr = &p.stderr
	p.cmd.WaitDelay = grace / 4
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: p.watchdog.Process.Pid}
	return p.cmd.Start()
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
	group := -p.watchdog.Process.Pid // not reused before the watchdog is waited for
	if !p.exitsWithin(grace) {
		_ = syscall.Kill(group, syscall.SIGTERM)
		p.exitsWithin(grace)
	}
	_ = syscall.Kill(group, syscall.SIGKILL)
	if p.cmd.Process != nil {
		_ = p.cmd.Process.Kill() // in case it left the group
	}
	<-p.exited
	_ = p.watchdog.Wait()
	_ = p.stdout.Close()
}

// exitError is a failure of a process, with the end of its standard error.
type exitError struct{ cause, stderr string }

func (e *exitError) Error() string { return e.cause }

// explainExit adds what the process knows to the error that ended a link.
func (p *process) explainExit(err error) error {
	cause := err.Error()
	if !errors.Is(err, errRetired) && p.exitsWithin(grace/2) && !p.cmd.ProcessState.Success() {
		cause += " (" + p.cmd.ProcessState.String() + ")"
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
