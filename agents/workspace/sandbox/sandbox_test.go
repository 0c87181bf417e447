package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"roost/agents/workspace/sandbox"
)

func TestOrdinaryWork(t *testing.T) {
	onEachKernel(t, func(s *site) {
		s.prints(`printf 'b\na\n' | sort | head -1 2>/dev/null >/dev/stdout; cat`, "a")
		s.prints(`mkdir a b; echo 'echo hi' >a/x; chmod +x a/x; ln a/x b/x; cp -p b/x $TMPDIR; $HOME/x`, "hi")
		s.prints(`touch -d @86400 a/x; ln -s x a/l; touch -h a/l; tar cf t a; rm -r a; tar xf t; stat -c '%Y %A' a/x | cut -c-10`, "86400 -rwx")
		s.prints(`sleep 60 & kill $!; wait $! 2>/dev/null; echo $?; timeout 0.01 sleep 60; echo $?; nice cat $SHELF/file`, "143\n124\n"+marker)
		s.needs("git", "python3", "cc")
		s.prints(`git init -q . && git add a && git -c user.name=a -c user.email=a@b commit -qm first && git log --format=%s`, "first")
		s.prints(`echo 'int main() { return 7; }' >m.c; cc m.c && ./a.out; echo $?`, "7")
		s.prints(python(`import shutil; shutil.copy2("m.c", "n.c"); os.truncate("n.c", 3); s.socketpair(); print(open("n.c").read())`), "int")
	})
}

func TestOutcomes(t *testing.T) {
	s := newSite(t)
	for script, want := range map[string]sandbox.Output{
		`echo out; echo err >&2; exit 3`: {Text: "out\nerr\n", Status: 3},
		`kill -9 $$`:                     {Status: 137},
		`printf 'a\377'`:                 {Text: "a\uFFFD"},
	} {
		if got := s.run(script); got != want {
			t.Errorf("%s gave %+v, want %+v", script, got, want)
		}
	}
	text := s.run(`echo first; head -c 10000000 /dev/zero; echo last`).Text
	if !strings.HasPrefix(text, "first\n") || !strings.HasSuffix(text, "last\n") || !strings.Contains(text, "[9934475 bytes left out]") || len(text) > 66000 {
		t.Errorf("long output became %d bytes: %q", len(text), strings.ReplaceAll(text, "\x00", ""))
	}
	s.Timeout = 200 * time.Millisecond
	if got := s.run(`trap '' TERM; sleep 60`); !got.TimedOut {
		t.Errorf("got %+v, want a timeout", got)
	}
}

func TestCommandsThatCannotStart(t *testing.T) {
	for want, spoil := range map[string]func(*site){
		"longer than":  func(s *site) { s.Script = strings.Repeat(" ", 200_000) },
		"NUL":          func(s *site) { s.Script = "\x00" },
		"no such file": func(s *site) { s.Dir += "/missing" },
		"as it holds":  func(s *site) { s.Hidden = []string{s.shelf + "/file"} },
	} {
		s := newSite(t)
		spoil(s)
		if _, err := sandbox.Run(t.Context(), s.Command); err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, sandbox.ErrUnavailable) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestTheTemporaryFolderIsRemoved(t *testing.T) {
	s := newSite(t)
	s.prints(`mkdir $TMPDIR/d; touch $TMPDIR/d/f; chmod 0 $TMPDIR/d $TMPDIR; dirname $HOME`, s.TempRoot)
	if left, err := os.ReadDir(s.TempRoot); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}

// detaching starts processes that leave the shell's session and parentage. All of them hold the pipe
// named "alive", so its reader sees the end only when all are dead. The shell goes on once they have left.
const detaching = `exec 9>alive; mkfifo left
(setsid sh -c 'trap "" HUP TERM; (setsid sh -c "echo >left; exec sleep 60" &); exec sleep 60' &)
read x <left; sleep 60 & printf . >&9; `

// watch waits until the detaching script is under way, and returns a wait for the death of its processes.
func (s *site) watch(start func()) (dead func()) {
	name := filepath.Join(s.Dir, "alive")
	must(s, syscall.Mkfifo(name, 0o600))
	alive, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(s, err)
	s.Cleanup(func() { alive.Close() })
	placeholder, err := os.OpenFile(name, os.O_WRONLY, 0)
	must(s, err)
	defer placeholder.Close()
	must(s, alive.SetDeadline(time.Now().Add(20*time.Second)))
	start()
	_, err = alive.Read(make([]byte, 1))
	must(s, err)
	return func() {
		if _, err := io.ReadAll(alive); err != nil {
			s.Errorf("a process survived: %v", err)
		}
	}
}

func TestTheTreeEndsWithTheShell(t *testing.T) {
	onEachKernel(t, func(s *site) { s.watch(func() { s.prints(detaching, "") })() })
}

func TestTheTreeEndsWithTheContext(t *testing.T) {
	for _, unconfined := range []bool{false, true} {
		s := newSite(t)
		s.Script, s.Unconfined = detaching+"wait", unconfined
		ctx, stop := context.WithCancel(t.Context())
		ended := make(chan error)
		dead := s.watch(func() {
			go func() {
				_, err := sandbox.Run(ctx, s.Command)
				ended <- err
			}()
		})
		stop()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		dead()
	}
}

func TestTheTreeEndsWithTheGateway(t *testing.T) {
	s := newSite(t)
	gateway := s.gateway(detaching + "wait")
	dead := s.watch(func() { must(t, gateway.Start()) })
	must(t, gateway.Process.Kill())
	_ = gateway.Wait() // it was killed
	dead()
}

func BenchmarkRun(b *testing.B) {
	s := newSite(b)
	for b.Loop() {
		s.prints("true", "")
	}
}

// BenchmarkOpen is a command that opens a file 20,000 times, each of which the broker is asked about.
func BenchmarkOpen(b *testing.B) {
	const opens = 20_000
	s := newSite(b)
	for b.Loop() {
		s.prints(fmt.Sprintf(`i=0; while [ $i -lt %d ]; do : <"$SHELF/file"; i=$((i+1)); done; echo $i`, opens), fmt.Sprint(opens))
	}
	b.ReportMetric(b.Elapsed().Seconds()*1e6/float64(b.N*opens), "µs/open")
}
