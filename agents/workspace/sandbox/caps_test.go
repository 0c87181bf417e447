package sandbox_test

import (
	"strings"
	"testing"

	"roost/agents/workspace/sandbox"
	"roost/config"
)

// Each script takes a bounded amount and then waits, so that a cap that fails harms nothing.
func TestCapsEndACommand(t *testing.T) {
	const holding = `(setsid sh -c 'x=$(head -c 12000000 /dev/zero | tr "\0" x); sleep 60; :' &); `
	for name, test := range map[string]struct {
		caps   config.Caps
		script string
		want   sandbox.Breach
	}{
		"memory of detached processes together": {
			config.Caps{MaxMemoryMB: 40}, strings.Repeat(holding, 4), sandbox.Breach{Cap: sandbox.MemoryCap, Limit: 40},
		},
		"processes": {
			config.Caps{MaxProcesses: 10}, strings.Repeat("sleep 60 & ", 12), sandbox.Breach{Cap: sandbox.ProcessCap, Limit: 10},
		},
		"disk taken by a deleted file": {
			config.Caps{MaxDiskMB: 2}, `exec 9>f; rm f; for i in $(seq 200); do head -c 1000000 /dev/zero >&9; sleep 0.01; done; `,
			sandbox.Breach{Cap: sandbox.DiskCap, Limit: 2},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.Caps = test.caps
			got := s.run("echo begun; " + test.script + "sleep 60")
			if got.Breach != test.want || got.TimedOut || got.Text != "begun\n" {
				t.Errorf("got %+v, want %v", got, test.want)
			}
		})
	}
}

func TestCapsSpareWhatCostsNothing(t *testing.T) {
	s := newSite(t)
	s.Caps = config.Caps{MaxMemoryMB: 60, MaxProcesses: 20, MaxDiskMB: 2}
	s.prints(`for i in $(seq 100); do /bin/true; done; truncate -s 1G sparse; sleep 0.3; echo done`, "done")
	s.needs("python3")
	s.prints(python(`import mmap, time
reserved = mmap.mmap(-1, 1 << 30)
shared = b"x" * 20_000_000
children = [os.fork() or (time.sleep(0.4), os._exit(0)) for _ in range(6)]
[os.wait() for _ in children]; print("done")`), "done")
}
