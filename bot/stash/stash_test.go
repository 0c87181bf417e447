package stash

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"roost/store"
	"roost/store/storetest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func put(t *testing.T, s Stash, name, value string, life time.Duration) {
	t.Helper()
	_, err := s.Put(name, value, life)
	check(t, err)
}

func want(t *testing.T, s Stash, values map[string]string) {
	t.Helper()
	for name, value := range values {
		if got, found, err := s.Get(name); got != value || found != (value != "") || err != nil {
			t.Errorf("%s is %q, not %q: %v", name, got, value, err)
		}
	}
}

// race counts how many of twenty attempts at once succeed, half of them through each stash.
func race(t *testing.T, a, b Stash, attempt func(Stash) (bool, error)) int64 {
	var succeeded atomic.Int64
	var attempts sync.WaitGroup
	for i := range 20 {
		attempts.Go(func() {
			done, err := attempt([]Stash{a, b}[i%2])
			check(t, err)
			if done {
				succeeded.Add(1)
			}
		})
	}
	attempts.Wait()
	return succeeded.Load()
}

func TestBothBackendsAgree(t *testing.T) {
	behave := func(t *testing.T, first, second *store.Store, a, b Stash) {
		put(t, a, "kept", "first", time.Hour)
		put(t, a, "kept", "second", time.Hour)
		put(t, a, "expired", "old", -time.Second)
		check(t, second.CatchUp())
		want(t, b, map[string]string{"kept": "second", "expired": "", "unknown": ""})

		if taken := race(t, a, b, func(s Stash) (bool, error) { return s.Take("kept") }); taken != 1 {
			t.Errorf("it was taken %d times", taken)
		}
		check(t, first.CatchUp())
		want(t, a, map[string]string{"kept": ""})

		allowed := race(t, a, b, func(s Stash) (bool, error) {
			wait, err := s.Throttle("requests", 3)
			return wait == 0, err
		})
		if allowed != 3 {
			t.Errorf("%d requests were allowed", allowed)
		}
	}
	t.Run("alone", func(t *testing.T) {
		s := storetest.Open(t)
		stash := New(s, 1<<10)
		behave(t, s, s, stash, stash)
	})
	t.Run("nodes", func(t *testing.T) {
		first, second := storetest.OpenNodes(t)
		behave(t, first, second, New(first, 0), New(second, 0))
	})
}

func TestTheLeastRecentlyUsedValueGoesFirst(t *testing.T) {
	s := Stash{newMemory(2 * (entryBytes + 3))}
	put(t, s, "a", "one", time.Hour)
	put(t, s, "b", "two", time.Hour)
	want(t, s, map[string]string{"a": "one"})
	put(t, s, "c", "six", time.Hour)
	want(t, s, map[string]string{"a": "one", "b": "", "c": "six"})
}

func TestTimeEndsAValueAndRefillsAnAllowance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := Stash{newMemory(1 << 10)}
		put(t, s, "brief", "value", 10*time.Second)
		for i, step := range []struct{ after, wait time.Duration }{{0, 0}, {0, 0}, {0, 30}, {10, 20}, {20, 0}, {0, 30}, {600, 0}, {0, 0}, {0, 30}} {
			time.Sleep(step.after * time.Second)
			if wait, err := s.Throttle("requests", 2); wait != step.wait*time.Second || err != nil {
				t.Errorf("request %d must wait %v: %v", i, wait, err)
			}
		}
		want(t, s, map[string]string{"brief": ""})
	})
}
