package storetest

import (
	"errors"
	"iter"
	"sync/atomic"
	"testing"

	"roost/store"
	"roost/store/kv"
	"roost/store/kv/bolt"
)

// ErrInjected is the cause of every failure that Faults brings about.
var ErrInjected = errors.New("injected failure")

// OpenFaulty opens an empty store that fails when its Faults say so.
// It runs each function once, or a failure could be spent on a run that is dropped.
func OpenFaulty(tb testing.TB) (*store.Store, *Faults) {
	tb.Helper()
	faults := &Faults{}
	return newStore(tb, faultyDB{openDB(tb, tempFile(tb)), faults}, store.Options{}), faults
}

// Faults chooses when a store fails. It is safe for concurrent use.
type Faults struct {
	readsLeft, commitsLeft atomic.Int64
	fired                  atomic.Bool
	lateWrites             atomic.Int64
}

// FailRead makes the nth read from now fail, once; zero makes none fail.
// A lookup is a read, and so are the start of a scan and each step to another row.
func (f *Faults) FailRead(n int) {
	f.fired.Store(false)
	f.readsLeft.Store(int64(n))
}

// FailCommit makes the nth commit from now fail, once; zero makes none fail.
// An Update that writes nothing has no commit.
func (f *Faults) FailCommit(n int) {
	f.fired.Store(false)
	f.commitsLeft.Store(int64(n))
}

// Fired reports whether the failure that was last asked for has happened.
func (f *Faults) Fired() bool { return f.fired.Load() }

// LateWrites counts the writes and commits that reached a transaction after one of its reads had failed.
func (f *Faults) LateWrites() int { return int(f.lateWrites.Load()) }

// due counts one operation down, and reports whether it is the one to fail.
func (f *Faults) due(left *atomic.Int64) bool {
	if left.Add(-1) != 0 {
		return false
	}
	f.fired.Store(true)
	return true
}

type faultyDB struct {
	*bolt.DB
	faults *Faults
}

func (db faultyDB) BeginRead() (kv.Tx, error) { return db.begin(db.DB.BeginRead) }

func (db faultyDB) BeginWrite() (kv.Tx, error) { return db.begin(db.DB.BeginWrite) }

func (db faultyDB) begin(begin func() (kv.Tx, error)) (kv.Tx, error) {
	tx, err := begin()
	if err != nil {
		return nil, err
	}
	return &faultyTx{Tx: tx, faults: db.faults}, nil
}

type faultyTx struct {
	kv.Tx
	faults *Faults
	failed bool
}

func (tx *faultyTx) readFails() bool {
	fails := tx.faults.due(&tx.faults.readsLeft)
	tx.failed = tx.failed || fails
	return fails
}

func (tx *faultyTx) noteWrite() {
	if tx.failed {
		tx.faults.lateWrites.Add(1)
	}
}

func (tx *faultyTx) Get(table kv.Table, key []byte) ([]byte, error) {
	if tx.readFails() {
		return nil, ErrInjected
	}
	return tx.Tx.Get(table, key)
}

func (tx *faultyTx) Scan(table kv.Table, r kv.Range) iter.Seq2[kv.Row, error] {
	return func(yield func(kv.Row, error) bool) {
		if tx.readFails() {
			yield(kv.Row{}, ErrInjected)
			return
		}
		for row, err := range tx.Tx.Scan(table, r) {
			if !yield(row, err) {
				return
			}
			if tx.readFails() {
				yield(kv.Row{}, ErrInjected)
				return
			}
		}
	}
}

func (tx *faultyTx) Put(table kv.Table, key, value []byte) error {
	tx.noteWrite()
	return tx.Tx.Put(table, key, value)
}

func (tx *faultyTx) Delete(table kv.Table, key []byte) error {
	tx.noteWrite()
	return tx.Tx.Delete(table, key)
}

func (tx *faultyTx) Commit() error {
	tx.noteWrite()
	if tx.faults.due(&tx.faults.commitsLeft) {
		return ErrInjected
	}
	return tx.Tx.Commit()
}
