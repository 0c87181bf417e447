package postgres

import (
	"time"

	"roost/store/kv"
)

// coldFor is how long after a miss the cache counts as cold. Rarer misses cost less than rehearsing every write would.
const coldFor = 20 * time.Millisecond

// Cold implements kv.Rehearser.
func (db *DB) Cold() bool {
	last := db.replica.lastMiss.Load()
	return last != nil && time.Since(*last) < coldFor
}

// BeginRehearsal implements kv.Rehearser.
func (db *DB) BeginRehearsal() (kv.Tx, error) {
	r, err := db.newReader()
	if err != nil {
		return nil, err
	}
	return newBuffer(r), nil
}
