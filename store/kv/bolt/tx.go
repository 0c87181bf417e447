package bolt

import (
	"iter"
	"slices"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"roost/store/kv"
	"roost/store/kv/overlay"
)

// reader is a read transaction: the logged changes over the bbolt file.
type reader struct {
	file    buckets
	changes *overlay.Overlay
	// sequence is zero if the file has the latest.
	sequence uint64
}

func (r *reader) Get(table kv.Table, key []byte) ([]byte, error) {
	if value, found := r.changes.Get(table, key); found {
		return value, nil
	}
	return r.file.Get(table, key)
}

func (r *reader) Scan(table kv.Table, span kv.Range) iter.Seq2[kv.Row, error] {
	return r.changes.Scan(table, span, r.file.Scan(table, span))
}

func (r *reader) LastSeq() (uint64, error) {
	if r.sequence != 0 {
		return r.sequence, nil
	}
	return r.file.LastSeq()
}

func (r *reader) Put(kv.Table, []byte, []byte) error { return bolterrors.ErrTxNotWritable }
func (r *reader) Delete(kv.Table, []byte) error      { return bolterrors.ErrTxNotWritable }
func (r *reader) NextSeq() (uint64, error)           { return 0, bolterrors.ErrTxNotWritable }
func (r *reader) SkipSeq(uint64) error               { return bolterrors.ErrTxNotWritable }
func (r *reader) DropTable(kv.Table) error           { return bolterrors.ErrTxNotWritable }
func (r *reader) Commit() error                      { return bolterrors.ErrTxNotWritable }
func (r *reader) Rollback()                          { r.file.Rollback() }

// writer is a write transaction. It commits to the log if it can, and otherwise by a checkpoint.
type writer struct {
	reader
	db     *DB
	before *state
	// record is nil if only a checkpoint can commit the transaction.
	record record
	ended  bool
}

func (w *writer) Put(table kv.Table, key, value []byte) error {
	switch {
	case len(key) == 0:
		return bolterrors.ErrKeyRequired
	case len(key) > bbolt.MaxKeySize:
		return bolterrors.ErrKeyTooLarge
	case len(value) > bbolt.MaxValueSize:
		return bolterrors.ErrValueTooLarge
	}
	both := slices.Concat(key, value) // either may point into the file, and the overlay outlives the transaction
	return w.set(table, kv.Row{Key: both[:len(key):len(key)], Value: both[len(key):]})
}

func (w *writer) Delete(table kv.Table, key []byte) error {
	if len(key) == 0 {
		return nil
	}
	return w.set(table, kv.Row{Key: slices.Clone(key)})
}

func (w *writer) set(table kv.Table, row kv.Row) error {
	// A write to a damaged page must fail here. Once logged, it would fail every checkpoint.
	if _, err := w.Get(table, row.Key); err != nil {
		return err
	}
	w.changes.Set(table, row)
	if w.record != nil {
		w.record = w.record.add(table, row)
	}
	if w.before.end+len(w.record) > logBytes {
		w.record = nil
	}
	return nil
}

func (w *writer) NextSeq() (uint64, error) {
	last, err := w.LastSeq()
	if err != nil {
		return 0, err
	}
	w.sequence = last + 1
	return w.sequence, nil
}

func (w *writer) SkipSeq(last uint64) error {
	given, err := w.LastSeq()
	if err != nil {
		return err
	}
	w.sequence = max(given, last)
	return nil
}

func (w *writer) DropTable(table kv.Table) error {
	if err := w.file.apply(w.changes); err != nil {
		return err
	}
	w.changes = overlay.New()
	w.record = nil
	return w.file.DropTable(table)
}

func (w *writer) Commit() error {
	if w.ended {
		return bolterrors.ErrTxClosed
	}
	defer w.Rollback()
	if w.record == nil {
		return w.checkpoint()
	}
	w.record.seal(w.before.epoch, w.sequence)
	if err := w.db.log.write(w.record, w.before.end); err != nil {
		return err
	}
	after := *w.before
	after.logged = logged{changes: w.changes, sequence: w.sequence, end: w.before.end + w.record.span()}
	w.db.state.Store(&after)
	w.db.spare = w.record
	w.db.scheduleCheckpoint()
	return nil
}

// checkpoint commits the logged changes and the transaction's own to the bbolt file, which empties the log.
func (w *writer) checkpoint() error {
	next, err := w.file.absorb(logged{changes: w.changes, sequence: w.sequence})
	if err != nil {
		return err
	}
	version := w.file.version() + 1
	if err := w.file.Commit(); err != nil {
		return err
	}
	w.db.state.Store(&state{file: w.before.file, version: version, epoch: next, logged: logged{changes: overlay.New()}})
	return nil
}

func (w *writer) Rollback() {
	if w.ended {
		return
	}
	w.ended = true
	w.file.Rollback()
	w.db.writing.Unlock()
}
