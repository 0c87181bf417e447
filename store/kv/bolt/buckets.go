package bolt

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"runtime/debug"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"roost/store/kv"
	"roost/store/kv/overlay"
)

// The counters of these buckets hold the last number that NextSeq gave, and the log's epoch. The names are part of the file's format.
const (
	sequenceBucket = "meta"
	epochBucket    = "walEpoch"
)

// buckets is a transaction on the bbolt file alone. It keeps each table in a bucket, which it creates at the first Put.
type buckets struct{ bolt *bbolt.Tx }

var errDamagedPage = fmt.Errorf("%w: a page cannot be read", kv.ErrDamaged)

// catchDamage is deferred around calls of bbolt, which panics when it meets a damaged page.
func catchDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = errDamagedPage
	}
}

func (t buckets) Get(table kv.Table, key []byte) (value []byte, err error) {
	defer catchDamage(&err)
	bucket := t.bolt.Bucket([]byte(table.Name))
	if bucket == nil {
		return nil, nil
	}
	return bucket.Get(key), nil
}

func (t buckets) Put(table kv.Table, key, value []byte) (err error) {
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

func (t buckets) Delete(table kv.Table, key []byte) (err error) {
	defer catchDamage(&err)
	bucket := t.bolt.Bucket([]byte(table.Name))
	if bucket == nil {
		return nil
	}
	return bucket.Delete(key)
}

func (t buckets) Scan(table kv.Table, r kv.Range) iter.Seq2[kv.Row, error] {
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

func (t buckets) NextSeq() (uint64, error) {
	last, err := t.LastSeq()
	if err != nil {
		return 0, err
	}
	return last + 1, t.setCounter(sequenceBucket, last+1)
}

func (t buckets) LastSeq() (uint64, error) { return t.counter(sequenceBucket) }

func (t buckets) SkipSeq(last uint64) error {
	given, err := t.LastSeq()
	if err != nil {
		return err
	}
	return t.setCounter(sequenceBucket, max(given, last))
}

func (t buckets) counter(name string) (value uint64, err error) {
	defer catchDamage(&err)
	bucket := t.bolt.Bucket([]byte(name))
	if bucket == nil {
		return 0, nil
	}
	return bucket.Sequence(), nil
}

func (t buckets) setCounter(name string, value uint64) (err error) {
	defer catchDamage(&err)
	bucket, err := t.bolt.CreateBucketIfNotExists([]byte(name))
	if err != nil {
		return err
	}
	return bucket.SetSequence(value)
}

// version counts the file's commits before this transaction.
func (t buckets) version() int {
	if t.bolt.Writable() {
		return t.bolt.ID() - 1
	}
	return t.bolt.ID()
}

func (t buckets) apply(changes *overlay.Overlay) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	for table, row := range changes.All() {
		if row.Value == nil {
			err = t.Delete(table, row.Key)
		} else {
			err = t.Put(table, row.Key, row.Value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// absorb writes what a log holds, and starts a new epoch.
func (t buckets) absorb(log logged) (epoch, error) {
	if err := t.apply(log.changes); err != nil {
		return 0, err
	}
	if log.sequence != 0 {
		if err := t.setCounter(sequenceBucket, log.sequence); err != nil {
			return 0, err
		}
	}
	next := rand.Uint64() | 1 // never zero
	return epoch(next), t.setCounter(epochBucket, next)
}

func (t buckets) DropTable(table kv.Table) (err error) {
	defer catchDamage(&err)
	err = t.bolt.DeleteBucket([]byte(table.Name))
	if errors.Is(err, bolterrors.ErrBucketNotFound) {
		return nil
	}
	return err
}

func (t buckets) Commit() (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer catchDamage(&err)
	return t.bolt.Commit()
}

func (t buckets) Rollback() { _ = t.bolt.Rollback() } // fails only if the transaction has ended
