package agents

import (
	"context"
	"slices"
	"sync"
	"time"

	"roost/store"
)

const (
	// probation is how long a process must live without the suspects. A crash within it is none of theirs.
	probation = 2 * time.Second
	// suspectsWait is when a suspect looks again, in case the one called before it has been stopped.
	suspectsWait = 10 * time.Second
)

// dock lets one suspect run at a time. Those that wait hold no slot.
type dock struct {
	mu      sync.Mutex
	taken   bool
	waiting []store.SessionKey
}

func (d *dock) enter(session store.SessionKey) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.waiting = slices.DeleteFunc(d.waiting, func(s store.SessionKey) bool { return s == session })
	if d.taken {
		d.waiting = append(d.waiting, session)
		return false
	}
	d.taken = true
	return true
}

// leave returns who is next, if anyone waits.
func (d *dock) leave() (next store.SessionKey) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.taken = false; len(d.waiting) > 0 {
		next, d.waiting = d.waiting[0], d.waiting[1:]
	}
	return next
}

// advanceAlone keeps a suspect's turn apart from the other suspects' until it has made
// progress, so that the next crash is held against it and not against them.
func (t *turn) advanceAlone(ctx context.Context, w *work) (again time.Time, err error) {
	r := t.runner
	if over := r.made.Add(probation); time.Now().Before(over) {
		return over, nil
	}
	if !r.dock.enter(w.session) {
		return time.Now().Add(suspectsWait), nil
	}
	t.progressed = sync.OnceFunc(func() {
		if next := r.dock.leave(); next != "" {
			_ = r.store.Update(func(tx *store.Tx) error { return tx.Wake(next) }) // it looks again by itself
		}
	})
	defer t.progressed()
	if err := r.store.Update(func(tx *store.Tx) error { return tx.SingleOut(t.Items[0]) }); err != nil {
		return time.Time{}, err
	}
	return t.advance(ctx, w)
}
