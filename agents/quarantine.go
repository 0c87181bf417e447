package agents

import (
	"context"
	"slices"
	"sync"
	"time"

	"roost/store"
)

const (
	// startupGrace is how long a process must live before it runs quarantined items. An earlier crash is not their fault.
	startupGrace = 2 * time.Second
	// quarantineRetry is when a waiting session looks again, in case the session that was woken before it has been stopped.
	quarantineRetry = 10 * time.Second
)

// quarantine lets one session at a time run an item that was open at several crashes. Those that wait hold no slot.
type quarantine struct {
	mu      sync.Mutex
	taken   bool
	waiting []store.SessionKey
}

// enter reports whether a session may run now. Otherwise the session is put in line.
func (q *quarantine) enter(session store.SessionKey) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = slices.DeleteFunc(q.waiting, func(s store.SessionKey) bool { return s == session })
	if q.taken {
		q.waiting = append(q.waiting, session)
		return false
	}
	q.taken = true
	return true
}

// leave returns the session that is next, or "" if none waits.
func (q *quarantine) leave() store.SessionKey {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.taken = false
	if len(q.waiting) == 0 {
		return ""
	}
	next := q.waiting[0]
	q.waiting = q.waiting[1:]
	return next
}

// runQuarantined keeps a turn apart from other quarantined turns until it has
// made progress, so that the next crash is counted against the right one.
func (r *Runner) runQuarantined(ctx context.Context, t *turn, w *work) (again time.Time, err error) {
	if graceEnds := r.started.Add(startupGrace); time.Now().Before(graceEnds) {
		return graceEnds, nil
	}
	if !r.quarantine.enter(w.session) {
		return time.Now().Add(quarantineRetry), nil
	}
	t.onCommit = sync.OnceFunc(func() {
		if next := r.quarantine.leave(); next != "" {
			_ = r.store.Update(func(tx *store.Tx) error { return tx.Wake(next) }) // if this fails, next looks again by itself
		}
	})
	defer t.onCommit()
	if err := r.store.Update(func(tx *store.Tx) error { return tx.MarkRunning(t.Items[0]) }); err != nil {
		return time.Time{}, err
	}
	return t.run(ctx, w)
}
