package e2e

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestAStoreThatTakesNoWritesCausesNoMoreModelCalls(t *testing.T) {
	w := newWorld(t).onlyInFile("it fills the gateway's own disk").start()
	release := w.holding("costly")
	w.say(ana, "costly")
	w.awaitAsked("costly", 1)

	// To the gateway, a limit on the size of its files is a full disk.
	var roomy unix.Rlimit
	pid := w.gateway.Process.Pid
	w.check(unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &roomy))
	w.check(unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Max: roomy.Max}, nil))
	release()
	w.log.await(t, "a turn failed", 3)
	if calls := len(w.asked("costly")); calls != 1 {
		t.Errorf("%d model calls that no budget counts", calls)
	}
	w.check(unix.Prlimit(pid, unix.RLIMIT_FSIZE, &roomy, nil))
	w.heard("echo: costly")
}
