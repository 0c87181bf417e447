package agents

import (
	"context"
	"sync"
	"time"

	"roost/store"
)

// suspectsWait is how soon a suspect looks again while another has its go. It holds no slot meanwhile.
const suspectsWait = 100 * time.Millisecond

// advanceAlone keeps a suspect's turn apart from the other suspects' until it has made
// progress, so that the next crash is held against it and not against them.
func (t *turn) advanceAlone(ctx context.Context, w work) (again time.Time, err error) {
	if !t.runner.suspect.TryLock() {
		return time.Now().Add(suspectsWait), nil
	}
	t.progressed = sync.OnceFunc(t.runner.suspect.Unlock)
	defer t.progressed()
	if err := t.runner.store.Update(func(tx *store.Tx) error { return tx.SingleOut(t.Items[0]) }); err != nil {
		return time.Time{}, err
	}
	return t.advance(ctx, w)
}
