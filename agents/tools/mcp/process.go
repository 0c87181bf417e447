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
	// wardenScript leads a server's process group. Its input is a pipe from the gateway, which closes
	// however the gateway ends, so even after kill -9 nothing that the server started stays behind.
	wardenScript = `trap "" TERM; read _; kill -KILL 0`
)

// process is a running stdio server.
type process struct {
	cmd    *exec.Cmd
	warden *exec.Cmd
	leash  io.Closer
	stdin  timedPipe
	stdout *os.File
	stderr tail
	exited chan struct{}
}

func (s spec) command() (*exec.Cmd, error) {
	// The model can write the workspace and the server has no sandbox. Launchers load
	// settings and code from where they start, so that is elsewhere unless the operator says.
	base := filepath.Join(s.home.Dir, "mcp", string(s.agent), string(s.name))
	if s.Cwd != "" {
		base = s.home.WorkspaceDir(s.agent)
	}
	cmd := exec.Command(s.Command, s.Args...)
	if cmd.Dir = s.Cwd; !filepath.IsAbs(s.Cwd) {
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
		return nil, err // starting would blame the command
	}
	p := &process{cmd: cmd, warden: exec.Command("/bin/sh", "-c", wardenScript), exited: make(chan struct{})}
	p.warden.Env, p.warden.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	if p.leash, err = p.warden.StdinPipe(); err != nil {
		return nil, err
	}
	if err := p.warden.Start(); err != nil {
		return nil, err
	}
	// These pipes are our own because Wait closes those of exec, with the last answer still unread.
	theirIn, stdin, inErr := os.Pipe()
	stdout, theirOut, outErr := os.Pipe()
	defer theirIn.Close()
	defer theirOut.Close()
	p.stdin, p.stdout = timedPipe{stdin, s.Timeout()}, stdout
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = theirIn, theirOut, &p.stderr, grace/4
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: p.warden.Process.Pid}
	if err = errors.Join(inErr, outErr); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		close(p.exited)
		p.stop()
		return nil, err
	}
	go func() {
		_ = cmd.Wait()      // blame reads the outcome
		_ = p.leash.Close() // a child left behind would hold the output open
		close(p.exited)
	}()
	return p, nil
}

func (p *process) transport() sdk.Transport {
	return &sdk.IOTransport{Reader: p.stdout, Writer: p.stdin}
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
	group := -p.warden.Process.Pid // not reused before the warden is waited for
	if !p.exitsWithin(grace) {
		_ = syscall.Kill(group, syscall.SIGTERM)
		p.exitsWithin(grace)
	}
	_ = syscall.Kill(group, syscall.SIGKILL)
	if p.cmd.Process != nil {
		_ = p.cmd.Process.Kill() // in case it left the group
	}
	<-p.exited
	_ = p.warden.Wait()
	_ = p.stdout.Close()
}

// exitError is a failure of a process, with the end of its standard error.
type exitError struct{ cause, stderr string }

func (e *exitError) Error() string { return e.cause }

// blame adds what the process knows to the error that ended a link.
func (p *process) blame(err error) error {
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
