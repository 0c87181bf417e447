package store

import (
	"golang.org/x/sync/errgroup"

	"roost/store/kv"
)

// maxRehearsals is about how many rows a shared store can fetch at once.
const maxRehearsals = 8

// Prefetch readies a shared store for an Update that is to make a change for each of some values. If the cache is cold,
// it tries the changes side by side and drops what they did, so that the rows are not fetched one by one while all other
// writers wait. change must affect nothing but its transaction, since it may see a state that the Update never does.
func Prefetch[T any](s *Store, values []T, change func(*Tx, T) error) {
	db, caches := s.db.(kv.Rehearser)
	if !caches || !db.Cold() {
		return
	}
	var group errgroup.Group
	group.SetLimit(maxRehearsals)
	for _, value := range values {
		group.Go(func() error {
			return s.runUncommitted(db.BeginRehearsal, func(tx *Tx) error { return change(tx, value) })
		})
	}
	_ = group.Wait() // the Update meets any failure that lasts
}
