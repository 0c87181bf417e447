package cluster

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"roost/config"
	"roost/store"
)

// watch is a lookout with a clock of its own, and one other node to look at.
type watch struct {
	lookout
	now   time.Time
	other store.Node
	beat  int
}

func newWatch(t *testing.T, other store.NodeID) *watch {
	home := config.HomeAt(t.TempDir())
	return &watch{lookout: lookout{home: home, self: "here-self"}, now: time.Now(), other: store.Node{ID: other, Home: home.Dir, Inode: 1}}
}

func (w *watch) lookAfter(gap time.Duration) (dead bool) {
	w.now = w.now.Add(gap)
	w.look(roll{nodes: []store.Node{w.other}, beats: map[store.NodeID]int{w.other.ID: w.beat}}, w.now)
	return len(w.verdict()) > 0
}

// silenceUntilDead is for how long the other node is silent before it is found dead.
func (w *watch) silenceUntilDead() (silence time.Duration) {
	for !w.lookAfter(lookEvery) {
		silence += lookEvery
	}
	return silence
}

func (w *watch) lock(t *testing.T) (unlock func()) {
	inode, withdraw, err := showPresence(w.home, w.other.ID)
	if err != nil {
		t.Fatal(err)
	}
	w.other.Inode = inode
	return withdraw
}

func TestASilentNodeIsDeadOnlyAfterItsLease(t *testing.T) {
	w := newWatch(t, "there-other")
	defer w.lock(t)() // as a frozen process still does
	w.lookAfter(0)
	w.beat++
	if silence := w.silenceUntilDead(); silence <= leaseTime || silence > deadAfter+lookEvery {
		t.Errorf("it was found dead after %s", silence)
	}
	if w.beat++; w.lookAfter(lookEvery) {
		t.Error("it is still dead after a beat")
	}
}

func TestTimeInWhichTheLookoutWasHeldUpDoesNotCount(t *testing.T) {
	w := newWatch(t, "there-other")
	w.lookAfter(0)
	if w.lookAfter(time.Hour) {
		t.Error("after an outage, the other node got no time to beat")
	}
}

func TestALockThatHasGoneMeansDeathOnlyIfItCouldBeSeen(t *testing.T) {
	w := newWatch(t, "there-other")
	if w.lookAfter(0) {
		t.Error("a node whose lock was never seen is dead at once")
	}
	unlock := w.lock(t)
	w.lookAfter(lookEvery)
	if unlock(); !w.lookAfter(lookEvery) {
		t.Error("a node whose lock has gone is not dead")
	}
}

func TestALockThatCannotBeCheckedHasNotGone(t *testing.T) {
	w := newWatch(t, "there-other")
	defer w.lock(t)()
	w.lookAfter(0)
	// The file can no longer be opened, as when the volume fails or this process has run out of descriptors.
	file := presenceFile(w.home, w.other.ID)
	if err := errors.Join(os.Remove(file), os.Symlink(file, file)); err != nil {
		t.Fatal(err)
	}
	if silence := w.silenceUntilDead(); silence <= leaseTime {
		t.Errorf("it was found dead after %s, while its lease lasted", silence)
	}
}

func TestACrashOnThisMachineIsToldFromACopyOfTheHome(t *testing.T) {
	for name, sameFile := range map[string]bool{"crash": true, "copy": false} {
		w := newWatch(t, "here-other")
		w.lock(t)()
		if err := os.WriteFile(presenceFile(w.home, w.other.ID), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if w.other.Inode = inodeOf(presenceFile(w.home, w.other.ID)); !sameFile {
			w.other.Inode++
		}
		w.lookAfter(0)
		if _, settled, err := w.survey(); settled != sameFile || err != nil {
			t.Errorf("%s: settled is %v: %v", name, settled, err)
		}
	}
}

func TestAnotherHomeIsRefused(t *testing.T) {
	w := newWatch(t, "there-other")
	w.lookAfter(0)
	w.beat++
	w.lookAfter(lookEvery)
	if _, _, err := w.survey(); err == nil || !strings.Contains(err.Error(), "same volume") {
		t.Errorf("a node that beats without a lock here gave %v", err)
	}
	defer w.lock(t)()
	w.other.Home = "/elsewhere"
	w.lookAfter(lookEvery)
	if _, _, err := w.survey(); err == nil || !strings.Contains(err.Error(), "same path") {
		t.Errorf("a node with another path gave %v", err)
	}
}
