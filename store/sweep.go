package store

import (
	"bytes"
	"context"
	"errors"
)

// A sweep's transaction ends after so many rows or writes, so that no message waits long for it.
const (
	sweepRows   = 200
	sweepWrites = 1000
)

// errEnough ends a sweep at a row after which there is nothing to find.
var errEnough = errors.New("enough")

// sweep visits a table's rows in order, in many small transactions. A row may be gone by the time it is visited.
func (t table[T]) sweep(ctx context.Context, transact func(func(*Tx) error) error, visit func(tx *Tx, k key, record T) error) error {
	for from := (key{}); from != nil; {
		if err := ctx.Err(); err != nil {
			return err
		}
		var next key
		if err := transact(func(tx *Tx) (err error) { next, err = t.sweepFrom(tx, from, visit); return err }); err != nil {
			return err
		}
		from = next
	}
	return nil
}

// sweepFrom returns the key to go on from, or nil at the end.
func (t table[T]) sweepFrom(tx *Tx, from key, visit func(*Tx, key, T) error) (key, error) {
	var keys []key
	for k := range t.scan(tx, startingAt(nil, from)) {
		if keys = append(keys, bytes.Clone(k)); len(keys) > sweepRows {
			break
		}
	}
	for i, k := range keys {
		if i == sweepRows || tx.writes >= sweepWrites {
			return k, nil
		}
		record, found, err := t.get(tx, k)
		if found && err == nil {
			err = visit(tx, k, record)
		}
		if errors.Is(err, errEnough) {
			break
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, tx.err
}

// purge is a sweep that deletes the rows that doomed picks, and counts them.
func (t table[T]) purge(ctx context.Context, s *Store, count *int, doomed func(key, T) bool) error {
	return t.sweep(ctx, s.Update, func(tx *Tx, k key, record T) error {
		if !doomed(k, record) {
			return nil
		}
		tx.count(count)
		return t.delete(tx, k)
	})
}

// count adds one to a counter, if there is one, once the transaction is on disk.
func (tx *Tx) count(counter *int) {
	if counter != nil {
		tx.AfterCommit(func() { *counter++ })
	}
}
