package bolt

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"runtime/debug"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"roost/store/kv"
)

// sequenceBucket is the bucket whose counter NextSeq uses. The name is part of the file's format.
const sequenceBucket = "meta"

// tx keeps each table in a bucket, which it creates at the first Put. Every commit rewrites
// the pages that list the buckets, so the tables that a home never uses should not be among them.
type tx struct{ bolt *bbolt.Tx }

var errDamagedPage = fmt.Errorf("%w: a page cannot be read", kv.ErrDamaged)

// catchDamage is deferred around calls of bbolt, which panics when it meets a damaged page.
func catchDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = errDamagedPage
	}
}

func (t tx) Get(table kv.Table, key []byte) (value []byte, err error) {
	defer catchDamage(&err)
	bucket := t.bolt.Bucket([]byte(table.Name))
	if bucket == nil {
		return nil, nil
	}
	return bucket.Get(key), nil
}

func (t tx) Put(table kv.Table, key, value []byte) (err error) {
	defer catchDamage(&err)
	bucket, err := t.bolt.CreateBucketIfNotExists([]byte(table.Name))
	if err != nil {
		return err
	}
	if table.Ascending {
		bucket.FillPercent = 0.9 // no key will come to fill a half page; the last tenth is for records that grow
	}
	return bucket.Put(key, value)
}

func (t tx) Delete(table kv.Table, key []byte) (err error) {
	defer catchDamage(&err)
	if !t.bolt.Writable() {
		return bolterrors.ErrTxNotWritable
	}
	bucket := t.bolt.Bucket([]byte(table.Name))
	if bucket == nil {
		return nil
	}
	return bucket.Delete(key)
}

func (t tx) Scan(table kv.Table, r kv.Range) iter.Seq2[kv.Row, error] {
	return func(body func(kv.Row, error) bool) {
		inBody := false // a panic of the caller's loop is no sign of damage
		defer func() {
			if !inBody && recover() != nil {
				body(kv.Row{}, errDamagedPage)
			}
		}()
		yield := func(row kv.Row, err error) bool {
			inBody = true
			more := body(row, err)
			inBody = false
			return more
		}
		bucket := t.bolt.Bucket([]byte(table.Name))
		switch {
		case bucket == nil:
		case r.Reverse:
			scanDown(bucket.Cursor(), r, yield)
		default:
			scanUp(bucket.Cursor(), r, yield)
		}
	}
}

// below reports that a cursor's key exists and is below a range's upper bound.
func below(key, to []byte) bool { return key != nil && (to == nil || bytes.Compare(key, to) < 0) }

func scanUp(cursor *bbolt.Cursor, r kv.Range, yield func(kv.Row, error) bool) {
	for key, value := cursor.Seek(r.From); below(key, r.To); key, value = cursor.Next() {
		if !yield(kv.Row{Key: key, Value: value}, nil) {
			return
		}
	}
}

// scanDown finds the range's lowest key first, and ends there. A nil key does not mark
// the end: Prev also returns one at a page that this transaction's deletes have emptied.
func scanDown(cursor *bbolt.Cursor, r kv.Range, yield func(kv.Row, error) bool) {
	lowest, _ := cursor.Seek(r.From)
	if !below(lowest, r.To) {
		return
	}
	for key, value := seekBelow(cursor, r.To); ; key, value = cursor.Prev() {
		if key == nil {
			continue
		}
		if !yield(kv.Row{Key: key, Value: value}, nil) || bytes.Equal(key, lowest) {
			return
		}
	}
}

// seekBelow moves a cursor to the last position below a bound.
func seekBelow(cursor *bbolt.Cursor, to []byte) (key, value []byte) {
	if to == nil {
		return cursor.Last()
	}
	if next, _ := cursor.Seek(to); next == nil {
		return cursor.Last()
	}
	return cursor.Prev()
}

func (t tx) NextSeq() (seq uint64, err error) {
	defer catchDamage(&err)
	bucket, err := t.bolt.CreateBucketIfNotExists([]byte(sequenceBucket))
	if err != nil {
		return 0, err
	}
	return bucket.NextSequence()
}

func (t tx) DropTable(table kv.Table) (err error) {
	defer catchDamage(&err)
	err = t.bolt.DeleteBucket([]byte(table.Name))
	if errors.Is(err, bolterrors.ErrBucketNotFound) {
		return nil
	}
	return err
}

func (t tx) Commit() (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer catchDamage(&err)
	return t.bolt.Commit()
}

func (t tx) Rollback() { _ = t.bolt.Rollback() } // fails only if the transaction has ended
