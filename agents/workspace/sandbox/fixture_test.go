package sandbox_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"roost/agents/workspace/sandbox"
)

const (
	marker = "the-marker"
	// gatewayVariable has the test binary play a gateway that runs one command.
	gatewayVariable = "SANDBOX_TEST_COMMAND"

	oldestLandlock, newestLandlock = 2, 1000
)

func TestMain(m *testing.M) {
	sandbox.Main()
	if text := os.Getenv(gatewayVariable); text != "" {
		var command sandbox.Command
		if err := json.Unmarshal([]byte(text), &command); err != nil {
			log.Fatal(err)
		}
		output, err := sandbox.Run(context.Background(), command)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Print(output.Text)
		return
	}
	os.Exit(m.Run())
}

// site is a workspace, a read-only folder and a closed one. The last two hold a file with the marker.
type site struct {
	testing.TB
	sandbox.Command
	landlock      int
	shelf, closed string
}

func newSite(t testing.TB) *site {
	t.Helper()
	if err := sandbox.Available(); err != nil {
		t.Skipf("skipped for want of Landlock: %v", err)
	}
	s := &site{TB: t, landlock: newestLandlock, shelf: folder(t), closed: folder(t)}
	work := folder(t)
	s.Command = sandbox.Command{
		Dir: work, Write: []string{work}, Read: []string{s.shelf}, TempRoot: folder(t), Timeout: time.Minute,
		Env: []string{"SHELF=" + s.shelf, "CLOSED=" + s.closed},
	}
	for _, dir := range []string{s.shelf, s.closed} {
		must(t, os.WriteFile(filepath.Join(dir, "file"), []byte(marker), 0o600))
	}
	return s
}

// folder has a name short enough for a socket's address.
func folder(t testing.TB) string { return folderIn(t, "") }

func folderIn(t testing.TB, parent string) string {
	t.Helper()
	dir, err := os.MkdirTemp(parent, "roost-test-")
	if err != nil {
		t.Skipf("needs a folder in %s: %v", parent, err)
	}
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return dir
}

// onEachKernel tests with all of this kernel's Landlock, and with as little as is accepted.
func onEachKernel(t *testing.T, test func(*site)) {
	for name, version := range map[string]int{"oldest": oldestLandlock, "newest": newestLandlock} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.landlock = version
			test(s)
		})
	}
}

func (s *site) run(script string) sandbox.Output {
	s.Helper()
	s.Script = script
	output, err := sandbox.RunAsOn(s.Context(), s.landlock, s.Command)
	must(s, err)
	return output
}

func (s *site) prints(script, want string) {
	s.Helper()
	if output := s.run(script); output.Status != 0 || strings.TrimSpace(output.Text) != want {
		s.Errorf("%s\ngave %+v\nwant %q", script, output, want)
	}
}

// refuses expects a script to be stopped by the sandbox, and not by a mistake of its own.
func (s *site) refuses(script string) {
	s.Helper()
	output := s.run(script)
	for _, cause := range []string{"Permission denied", "not permitted", "No such process", "not supported", "cross-device"} {
		if output.Status != 0 && strings.Contains(output.Text, cause) && !strings.Contains(output.Text, marker) {
			return
		}
	}
	s.Errorf("%s\ngave %+v\nwant a refusal", script, output)
}

func (s *site) needs(programs ...string) {
	s.Helper()
	for _, program := range programs {
		if s.run("command -v "+program).Status != 0 {
			s.Skipf("needs %s", program)
		}
	}
}

func (s *site) gateway(script string) *exec.Cmd {
	s.Script = script
	text, err := json.Marshal(s.Command)
	must(s, err)
	gateway := exec.CommandContext(s.Context(), "/proc/self/exe")
	gateway.Env = []string{gatewayVariable + "=" + string(text), "GORACE=atexit_sleep_ms=0", "TOKEN=" + marker}
	return gateway
}

func python(code string) string { return "python3 -Sc 'import os, socket as s, sys\n" + code + "'" }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
