package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"roost/store/kv"
	"roost/store/kv/bolt"
)

// A copy is written in transactions of at most so many rows, or a little over so many bytes.
const (
	copyRows  = 5000
	copyBytes = 4 << 20
)

// recordTables are those that mean the same in a copy of the store, whichever backend has that.
func recordTables() []rows {
	cluster := clusterTables()
	var tables []rows
	for _, d := range schema() {
		name := d.table.kv().Name
		if !slices.ContainsFunc(cluster, func(c declaration) bool { return c.table.kv().Name == name }) {
			tables = append(tables, rows{name: name, ascending: true}) // a copy writes every table in order
		}
	}
	return tables
}

// staysBehind reports a row that is about the store itself or a process that had it open, and so has no place in a copy.
func (r rows) staysBehind(k key) bool {
	if r.name != metaTable.name {
		return false
	}
	return slices.Contains([]string{"format", scrubOwed, cleanStopKey}, string(k)) || bytes.HasPrefix(k, key(runningItemKey))
}

// copied yields the rows of a table that belong in a copy.
func (r rows) copied(tx *Tx) iter.Seq2[key, []byte] {
	return func(yield func(key, []byte) bool) {
		for k, value := range r.scan(tx, under(nil)) {
			if !r.staysBehind(k) && !yield(k, value) {
				return
			}
		}
	}
}

// openDraft makes a store in a file that is to be filled. Nothing waits for the disk.
func openDraft(file string) (*Store, error) {
	db, err := bolt.Open(file, bolt.Options{NoSync: true, NoLog: true})
	if err != nil {
		return nil, err
	}
	s, err := New(db, Options{})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

// viewOnce is View for a long read that cannot be repeated.
func (s *Store) viewOnce(read func(*Tx) error) error {
	if s.sharing == nil {
		return s.runUncommitted(s.db.BeginRead, read)
	}
	return s.runUncommitted(s.sharing.db.BeginPinnedRead, read)
}

// Tally counts rows, and the bytes of their keys and values.
type Tally struct {
	Records int   `json:"records"`
	Bytes   int64 `json:"bytes"`
}

func (t *Tally) add(k key, value []byte) {
	t.Records++
	t.Bytes += int64(len(k) + len(value))
}

// copyTo fills a store that has no records with those that s has at one moment, and has its ids go on from theirs.
func (s *Store) copyTo(ctx context.Context, to *Store) (total Tally, err error) {
	err = s.viewOnce(func(from *Tx) error {
		if _, err := from.knownFormat(); err != nil {
			return err
		}
		for _, table := range recordTables() {
			if err := table.copyTo(ctx, from, to, &total); err != nil {
				return err
			}
		}
		last, err := from.kv.LastSeq()
		if err != nil {
			return err
		}
		return to.Update(func(tx *Tx) error { return tx.skipSeq(last) })
	})
	return total, err
}

func (r rows) copyTo(ctx context.Context, from *Tx, to *Store, total *Tally) error {
	var batch []kv.Row
	size := 0
	for k, value := range r.copied(from) {
		total.add(k, value)
		batch = append(batch, kv.Row{Key: bytes.Clone(k), Value: bytes.Clone(value)}) // a backend's cache may keep them
		size += len(value)
		if len(batch) < copyRows && size < copyBytes {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := r.putAll(to, batch); err != nil {
			return err
		}
		batch, size = nil, 0
	}
	if len(batch) == 0 {
		return from.err
	}
	return r.putAll(to, batch)
}

func (r rows) putAll(s *Store, batch []kv.Row) error {
	return s.Update(func(tx *Tx) error {
		for _, row := range batch {
			if err := r.putRaw(tx, row.Key, row.Value); err != nil {
				return err
			}
		}
		return nil
	})
}

// skipSeq has NextSeq give only ids above last.
func (tx *Tx) skipSeq(last uint64) error {
	tx.writes++
	if err := tx.kv.SkipSeq(last); err != nil {
		return tx.fail("skip the ids up to %d: %w", last, err)
	}
	return nil
}

var errCopyDiffers = errors.New("the copy differs from the original")

// verifyCopy compares two stores row by row. It reads past any cache.
func (s *Store) verifyCopy(ctx context.Context, other *Store) error {
	return s.viewOnce(func(original *Tx) error {
		return other.viewOnce(func(copied *Tx) error {
			for _, table := range recordTables() {
				if err := table.compare(ctx, original, copied); err != nil {
					return err
				}
			}
			return compareSeqs(original, copied)
		})
	})
}

func (r rows) compare(ctx context.Context, original, copied *Tx) error {
	next, stop := iter.Pull2(r.copied(copied))
	defer stop()
	for k, value := range r.copied(original) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if otherKey, otherValue, _ := next(); !k.equal(otherKey) || !bytes.Equal(value, otherValue) {
			return fmt.Errorf("%w in the table %s", errCopyDiffers, r.name)
		}
	}
	if _, _, more := next(); more {
		return fmt.Errorf("%w: it has more rows in the table %s", errCopyDiffers, r.name)
	}
	return nil
}

func compareSeqs(original, copied *Tx) error {
	want, err := original.kv.LastSeq()
	if err != nil {
		return err
	}
	got, err := copied.kv.LastSeq()
	if err == nil && got < want {
		return fmt.Errorf("%w: it would give out ids again", errCopyDiffers)
	}
	return err
}

// hasRecords reports that a copy of the store would not be empty.
func (tx *Tx) hasRecords() (bool, error) {
	for _, table := range recordTables() {
		for range table.copied(tx) {
			return true, nil
		}
	}
	return false, tx.err
}

// clear deletes all of a shared store but its format and its home's name.
func (s *Store) clear(ctx context.Context) error {
	for _, d := range schema() {
		table := rows{name: d.table.kv().Name}
		for rest := (kv.Range{}); ; {
			if err := ctx.Err(); err != nil {
				return err
			}
			deleted, err := Write(s, func(tx *Tx) ([]key, error) { return table.clearSome(tx, rest) })
			if err != nil {
				return err
			}
			if len(deleted) < copyRows {
				break
			}
			rest.From = deleted[len(deleted)-1]
		}
	}
	return nil
}

// clearSome deletes the first rows of a range, and returns the keys that it has passed.
func (r rows) clearSome(tx *Tx, span kv.Range) ([]key, error) {
	keys := r.keys(tx, span, copyRows)
	for _, k := range keys {
		if r.name == metaTable.name && string(k) == "format" || r.name == factsTable.name && k.equal(keyOf(homeFact)) {
			continue
		}
		// Not r.delete, which would first read each row again.
		tx.writes++
		if err := tx.kv.Delete(r.kv(), k); err != nil {
			return nil, tx.fail("delete from %s: %w", r.name, err)
		}
	}
	return keys, tx.err
}
