package store

import (
	"context"
	"errors"
)

// A sweep's transaction ends after so many rows or writes, so that no message waits long for it.
const (
	sweepRows   = 200
	sweepWrites = 1000
)

// errEndOfSweep ends a sweep at a row after which there is nothing to find.
var errEndOfSweep = errors.New("the sweep has ended")

// transactor is a store's Update or View.
type transactor func(func(*Tx) error) error

// sweep visits a table's rows in order, in many small transactions. visit may write to any table.
func (r rows) sweep(ctx context.Context, transact transactor, visit func(tx *Tx, k key, data []byte) error) error {
	for from := (key{}); from != nil; {
		if err := ctx.Err(); err != nil {
			return err
		}
		var next key
		err := transact(func(tx *Tx) (err error) {
			next, err = r.sweepFrom(tx, from, visit)
			return err
		})
		if err != nil {
			return err
		}
		from = next
	}
	return nil
}

// sweepFrom returns the key to go on from, or nil at the end.
func (r rows) sweepFrom(tx *Tx, from key, visit func(*Tx, key, []byte) error) (key, error) {
	for i, k := range r.keys(tx, startingAt(nil, from), sweepRows+1) {
		if i == sweepRows || tx.writes >= sweepWrites {
			return k, nil
		}
		data, err := r.getRaw(tx, k)
		if err != nil {
			return nil, err
		}
		if data == nil { // an earlier visit deleted the row
			continue
		}
		err = visit(tx, k, data)
		if errors.Is(err, errEndOfSweep) {
			break
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, tx.err
}

// sweepRecords is sweep for decoded records.
func (t table[T]) sweepRecords(ctx context.Context, transact transactor, visit func(*Tx, key, T) error) error {
	return t.sweep(ctx, transact, func(tx *Tx, k key, data []byte) error {
		record, err := t.decode(tx, data)
		if err != nil {
			return err
		}
		return visit(tx, k, record)
	})
}
