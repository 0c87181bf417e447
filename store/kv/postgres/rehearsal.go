package postgres

import (
	"iter"
	"time"

	"roost/store/kv"
	"roost/store/kv/overlay"
)

// coldFor is how long after a miss the cache counts as cold. Rarer misses cost less than rehearsing every write would.
const coldFor = 20 * time.Millisecond

// Cold implements kv.Rehearser.
func (db *DB) Cold() bool {
	last := db.replica.lastMiss.Load()
	return last != nil && time.Since(*last) < coldFor
}

// rehearsal is a read transaction that keeps its writes to itself.
type rehearsal struct {
	kv.Tx
	changes  *overlay.Overlay
	sequence uint64
}

// BeginRehearsal implements kv.Rehearser.
func (db *DB) BeginRehearsal() (kv.Tx, error) {
	reader, err := db.BeginRead()
	if err != nil {
		return nil, err
	}
	return &rehearsal{Tx: reader, changes: overlay.New(), sequence: db.replica.state.Load().head.sequence}, nil
}

func (r *rehearsal) Get(table kv.Table, key []byte) ([]byte, error) {
	if value, found := r.changes.Get(table, key); found {
		return value, nil
	}
	return r.Tx.Get(table, key)
}

func (r *rehearsal) Scan(table kv.Table, span kv.Range) iter.Seq2[kv.Row, error] {
	return r.changes.Scan(table, span, r.Tx.Scan(table, span))
}

func (r *rehearsal) Put(table kv.Table, key, value []byte) error {
	r.changes.Set(table, kv.Row{Key: key, Value: value})
	return nil
}

func (r *rehearsal) Delete(table kv.Table, key []byte) error { return r.Put(table, key, nil) }

func (r *rehearsal) NextSeq() (uint64, error) {
	r.sequence++
	return r.sequence, nil
}
