package store

import (
	"fmt"
	"runtime/debug"
	"time"

	"roost/store/kv"
)

// Tx is one transaction. It must not outlive the function that it was given to.
//
// Any read or write can fail, and the first failure poisons the transaction: later
// reads find nothing, later writes are refused, nothing is committed, and Update or View
// returns that failure whatever the function returned. So a method with no error result is safe to use.
type Tx struct {
	store  *Store
	kv     kv.Tx
	now    time.Time
	err    error // the first failure
	writes int
	// quietWrites are those among writes that nobody needs to hear of.
	quietWrites int
	after       []func()
	notices     []notice // for other processes
}

// Now is when this attempt at the transaction began.
func (tx *Tx) Now() time.Time { return tx.now }

// AfterCommit runs f once the transaction is on disk, and never if it is not.
func (tx *Tx) AfterCommit(f func()) { tx.after = append(tx.after, f) }

// Seq numbers everything in the store that needs an id, in the order it was made.
type Seq uint64

// Latest is above every id.
const Latest = ^Seq(0)

// NextSeq returns an id that was never used.
func (tx *Tx) NextSeq() (Seq, error) {
	if tx.err != nil {
		return 0, tx.err
	}
	tx.writes++
	n, err := tx.kv.NextSeq()
	if err != nil {
		return 0, tx.fail("take an id: %w", err)
	}
	return Seq(n), nil
}

// fail poisons the transaction, and returns its first failure.
func (tx *Tx) fail(format string, args ...any) error {
	if tx.err == nil {
		tx.err = tx.store.noteDamage(fmt.Errorf(format, args...))
	}
	return tx.err
}

// run calls a transaction's function. A panic is a failure like any other,
// so that it cannot take down the changes that share a commit.
func (tx *Tx) run(f func(*Tx) error) (err error) {
	// A damaged page can point outside the file's mapping.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		cause := recover()
		if _, fault := cause.(interface{ Addr() uintptr }); fault {
			err = tx.fail("%w: a record lies outside the file", ErrDamaged)
		} else if cause != nil {
			err = tx.fail("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	err = f(tx)
	if tx.err != nil {
		return tx.err
	}
	return err
}

// runUncommitted runs f in a transaction of its own, and rolls that back.
func (s *Store) runUncommitted(begin func() (kv.Tx, error), f func(*Tx) error) error {
	backend, err := begin()
	if err != nil {
		return fmt.Errorf("read the store: %w", err)
	}
	defer backend.Rollback()
	tx := &Tx{store: s, kv: backend, now: time.Now()}
	return tx.run(f)
}
