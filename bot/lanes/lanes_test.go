package lanes

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"roost/channels"
	"roost/store"
)

// track is lanes whose turns each take a second, and a record of when they began.
type track struct {
	*Pool
	zero time.Time
	// outcome, if set, ends a session's nth turn, counted from 1.
	outcome func(n int) (time.Time, error)

	record sync.Mutex
	starts map[store.SessionKey][]time.Duration
}

func onTrack(t *testing.T, limit int, test func(*track)) {
	synctest.Test(t, func(t *testing.T) {
		k := &track{zero: time.Now(), starts: map[store.SessionKey][]time.Duration{}}
		k.Pool = NewPool(k.turn, func() {}, slog.New(slog.DiscardHandler))
		k.Open(t.Context())
		defer k.Drain(0)
		k.SetLimit(limit)
		test(k)
	})
}

func (k *track) turn(ctx context.Context, session store.SessionKey) (time.Time, error) {
	k.record.Lock()
	k.starts[session] = append(k.starts[session], time.Since(k.zero))
	n := len(k.starts[session])
	k.record.Unlock()
	if channels.Pause(ctx, time.Second) && k.outcome != nil {
		return k.outcome(n)
	}
	return time.Time{}, nil
}

// send wakes sessions, each for the sender named by its first letter.
func (k *track) send(sessions ...store.SessionKey) {
	for _, session := range sessions {
		k.Wake(session, store.Sender(session[:1]))
	}
}

// expect lets an hour pass, and compares the starts of the sessions whose names have a prefix.
func (k *track) expect(t *testing.T, prefix, want string) {
	t.Helper()
	time.Sleep(time.Hour)
	k.record.Lock()
	defer k.record.Unlock()
	var got []string
	for session, starts := range k.starts {
		if strings.HasPrefix(string(session), prefix) {
			got = append(got, fmt.Sprint(session, starts))
		}
	}
	if slices.Sort(got); strings.Join(got, " ") != want {
		t.Errorf("turns began at %s, want %s", got, want)
	}
}

func TestLanesKeepToTheLimitInOrderOfArrival(t *testing.T) {
	onTrack(t, 2, func(k *track) {
		k.send("e", "d", "c", "b", "a")
		if running, waiting := k.Busy(); running != 2 || waiting != 3 {
			t.Errorf("%d run and %d wait", running, waiting)
		}
		k.expect(t, "", "a[2s] b[1s] c[1s] d[0s] e[0s]")
	})
}

func TestANewLimitHoldsAtOnce(t *testing.T) {
	onTrack(t, 1, func(k *track) {
		k.send("a", "b", "c", "d")
		k.SetLimit(2)
		k.SetLimit(1)
		k.expect(t, "", "a[0s] b[0s] c[1s] d[2s]")
	})
}

func TestASessionRunsOneTurnAtATimeAndMissesNoWakeUp(t *testing.T) {
	onTrack(t, 8, func(k *track) {
		k.send("a", "a", "a")
		k.expect(t, "", "a[0s 1s]")
	})
}

func TestSendersTakeTurns(t *testing.T) {
	onTrack(t, 1, func(k *track) {
		k.send("x", "a1", "a2", "a3", "b1", "b2", "b2")
		k.expect(t, "", "a1[1s] a2[3s] a3[5s] b1[2s] b2[4s] x[0s]")
	})
}

func TestAFloodDelaysNobodyElse(t *testing.T) {
	onTrack(t, 8, func(k *track) {
		for i := range 600 {
			k.send(store.SessionKey(fmt.Sprint("flood", i)))
		}
		time.Sleep(1500 * time.Millisecond)
		k.send("quiet")
		k.expect(t, "quiet", "quiet[1.5s]")
		k.expect(t, "flood599", "flood599[1m39.5s]") // six slots of the eight stay busy
	})
}

func TestAFailedTurnIsRetriedAndAParkedOneWokenOnTime(t *testing.T) {
	onTrack(t, 1, func(k *track) {
		k.outcome = func(n int) (time.Time, error) {
			return map[int]time.Time{2: k.zero.Add(time.Minute)}[n], map[int]error{1: errors.New("broken")}[n]
		}
		k.send("a", "a")
		k.expect(t, "", "a[0s 2s 1m0s]")
	})
}

func TestIdleLanesHoldNothing(t *testing.T) {
	onTrack(t, 2, func(k *track) {
		k.outcome = func(n int) (time.Time, error) { return map[int]time.Time{1: k.zero.Add(time.Minute)}[n], nil }
		k.send("a", "b", "c")
		synctest.Wait()
		if n := laneGoroutines(); n != 2 {
			t.Errorf("%d goroutines for two slots", n)
		}
		time.Sleep(10 * time.Second)
		if n := laneGoroutines(); n != 0 {
			t.Errorf("%d goroutines while all are parked", n)
		}
		k.send("a") // which makes its alarm needless
		k.expect(t, "", "a[0s 10s] b[0s 1m0s] c[1s 1m0s]")
		k.mu.Lock()
		defer k.mu.Unlock()
		if left := laneGoroutines() + len(k.lanes) + len(k.senders) + len(k.queue) + len(k.alarms); left != 0 {
			t.Errorf("%d goroutines and records are left", left)
		}
	})
}

func laneGoroutines() int {
	stacks := make([]byte, 1<<20)
	return strings.Count(string(stacks[:runtime.Stack(stacks, true)]), "(*Pool).run(")
}

func TestDrainInterruptsAfterGraceAndStartsNothing(t *testing.T) {
	onTrack(t, 1, func(k *track) {
		k.send("a", "b")
		if k.Drain(time.Millisecond); time.Since(k.zero) != time.Millisecond {
			t.Errorf("draining took %s", time.Since(k.zero))
		}
		k.send("c")
		k.expect(t, "", "a[0s]")
	})
}
