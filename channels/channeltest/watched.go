package channeltest

import (
	"sync"
	"testing"
	"time"
)

// patience only bounds a failing test; a passing one never waits it out.
const patience = 60 * time.Second

// watched guards a state that tests wait on. The zero value is ready.
type watched struct {
	mu      sync.Mutex
	changed chan struct{}
}

// change runs apply under the lock and wakes the waiting tests.
func (w *watched) change(apply func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	apply()
	if w.changed != nil {
		close(w.changed)
		w.changed = nil
	}
}

// next closes at the next change.
func (w *watched) next() <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.changed == nil {
		w.changed = make(chan struct{})
	}
	return w.changed
}

func await[State any](tb testing.TB, what string, w *watched, now func() State, done func(State) bool) State {
	tb.Helper()
	timeout := time.After(patience)
	for {
		changed := w.next()
		state := now()
		if done(state) {
			return state
		}
		select {
		case <-changed:
		case <-timeout:
			tb.Fatalf("gave up waiting for %s; so far: %+v", what, state)
		}
	}
}
