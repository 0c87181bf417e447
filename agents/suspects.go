package agents

import (
	"context"
	"sync"
	"time"

	"roost/store"
)

const (
	// probation is how long a process must live without the suspects. A crash within it is none of theirs.
	probation = 2 * time.Second
	// suspectsWait is how soon a suspect looks again while it may not run. It holds no slot meanwhile.
	suspectsWait = 100 * time.Millisecond
)

// advanceAlone keeps a suspect's turn apart from the other suspects' until it has made
// progress, so that the next crash is held against it and not against them.
func (t *turn) advanceAlone(ctx context.Context, w work) (again time.Time, err error) {
	if time.Since(t.runner.made) < probation || !t.runner.suspect.TryLock() {
		return time.Now().Add(suspectsWait), nil
	}
	t.progressed = sync.OnceFunc(t.runner.suspect.Unlock)
	defer t.progressed()
	if err := t.runner.store.Update(func(tx *store.Tx) error { return tx.SingleOut(t.Items[0]) }); err != nil {
		return time.Time{}, err
	}
	return t.advance(ctx, w)
}
