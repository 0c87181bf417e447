package cluster

import (
	"sync"

	"roost/store"
)

// handOver ends a term in good order. The other nodes get the bots and the idle sessions at once, and each
// session that has a turn under way when that ends. The last node does as a lone gateway does.
// A failure to hand something over does no harm, since leaving gives the others whatever is left.
func (t *term) handOver() {
	hasHeir, err := store.Write(t.store, func(tx *store.Tx) (bool, error) { return tx.Cluster().BeginLeaving() })
	var handing sync.WaitGroup
	if err == nil && hasHeir {
		handing.Go(t.handOverSessions)
		t.work.YieldBots()
		_ = t.store.Update(func(tx *store.Tx) error { return tx.Claims().HandOver() })
	}
	t.finish()
	handing.Wait()
}

func (t *term) handOverSessions() {
	for left := -1; left != 0; {
		atWork, ended := t.work.YieldSessions()
		if len(atWork) == left {
			<-ended
			continue
		}
		left = len(atWork)
		_ = t.store.Update(func(tx *store.Tx) error { return tx.Runners().HandOver(atWork) })
	}
}
