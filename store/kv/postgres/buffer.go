package postgres

import (
	"bytes"
	"errors"
	"fmt"
	"iter"

	"roost/store/kv"
	"roost/store/kv/overlay"
)

// maxKeyBytes is what fits in an entry of PostgreSQL's index, however badly it compresses.
const maxKeyBytes = 2600

// buffer keeps a transaction's changes in memory, and shows them over the rows that it reads. By itself it cannot commit.
type buffer struct {
	*reader
	changes  *overlay.Overlay
	sequence uint64
}

func newBuffer(r *reader) *buffer {
	return &buffer{reader: r, changes: overlay.New(), sequence: r.state.head.sequence}
}

func (b *buffer) Get(table kv.Table, key []byte) ([]byte, error) {
	if value, found := b.changes.Get(table, key); found {
		return value, nil
	}
	return b.reader.Get(table, key)
}

func (b *buffer) Scan(table kv.Table, span kv.Range) iter.Seq2[kv.Row, error] {
	return b.changes.Scan(table, span, b.reader.Scan(table, span))
}

func (b *buffer) Put(table kv.Table, key, value []byte) error {
	switch {
	case len(key) == 0 || len(value) == 0:
		return errors.New("a key or a value is empty")
	case len(table.Name)+len(key) > maxKeyBytes:
		return fmt.Errorf("a name of %d bytes is too long for PostgreSQL, which takes %d", len(key), maxKeyBytes-len(table.Name))
	}
	b.changes.Set(table, kv.Row{Key: key, Value: value})
	return nil
}

func (b *buffer) Delete(table kv.Table, key []byte) error {
	b.changes.Set(table, kv.Row{Key: key})
	return nil
}

func (b *buffer) NextSeq() (uint64, error) {
	b.sequence++
	return b.sequence, nil
}

func (b *buffer) LastSeq() (uint64, error) { return b.sequence, nil }

func (b *buffer) SkipSeq(last uint64) error {
	b.sequence = max(b.sequence, last)
	return nil
}

func (b *buffer) DropTable(table kv.Table) error {
	var keys [][]byte
	for row, err := range b.Scan(table, kv.Range{}) {
		if err != nil {
			return err
		}
		keys = append(keys, bytes.Clone(row.Key)) // so that the page's values can be freed
	}
	for _, key := range keys {
		b.changes.Set(table, kv.Row{Key: key})
	}
	return nil
}
