package store

import (
	"bytes"
	"encoding/json"
	"iter"

	fastjson "github.com/segmentio/encoding/json"
	"go.etcd.io/bbolt"
)

// bucket is what a table can do without knowing its records' type. Kept apart, it is compiled once and not for each table.
type bucket string

func (b bucket) in(tx *Tx) *bbolt.Bucket { return tx.bolt.Bucket([]byte(b)) }

func (b bucket) has(tx *Tx, k key) bool { return b.in(tx).Get(k) != nil }

// decodeInto uses a library several times faster than the standard one. encode cannot, since it does not know omitzero.
func (b bucket) decodeInto(record any, data []byte) error {
	if err := fastjson.Unmarshal(data, record); err != nil {
		return faultf("a record in %s is damaged: %w", b, err)
	}
	return nil
}

func (b bucket) encode(tx *Tx, k key, record any) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	tx.writes++
	bolt := b.in(tx)
	if b.appendOnly() {
		bolt.FillPercent = 0.9 // nothing will come to fill a half page; the rest is for records that grow
	}
	return bolt.Put(k, data)
}

func (b bucket) appendOnly() bool {
	return b == receiptsTable.bucket || b == runsTable.bucket || b == memoriesTable.bucket || b == passagesTable.bucket
}

func (b bucket) delete(tx *Tx, k key) error {
	if !b.has(tx, k) {
		return nil
	}
	tx.writes++
	return b.in(tx).Delete(k)
}

// deleteAll collects first, because a cursor skips keys that are deleted under it.
func (b bucket) deleteAll(tx *Tx, rows iter.Seq2[key, []byte]) error {
	var keys []key
	for k := range rows {
		keys = append(keys, bytes.Clone(k))
	}
	for _, k := range keys {
		if err := b.delete(tx, k); err != nil {
			return err
		}
	}
	return nil
}

// under yields the rows whose keys start with prefix, in order.
func (b bucket) under(tx *Tx, prefix key) iter.Seq2[key, []byte] { return b.from(tx, prefix, prefix) }

// from is under, starting at first.
func (b bucket) from(tx *Tx, prefix, first key) iter.Seq2[key, []byte] {
	return func(yield func(key, []byte) bool) {
		c := b.in(tx).Cursor()
		for k, v := c.Seek(first); k != nil && bytes.HasPrefix(k, prefix) && yield(k, v); k, v = c.Next() {
		}
	}
}

// before yields the rows prefix.at(n) with n below limit, newest first.
func (b bucket) before(tx *Tx, prefix key, limit Seq) iter.Seq2[key, []byte] {
	return func(yield func(key, []byte) bool) {
		c := b.in(tx).Cursor()
		step := c.Prev
		if k, _ := c.Seek(prefix.at(limit)); k == nil {
			step = c.Last
		}
		for k, v := step(); k != nil && bytes.HasPrefix(k, prefix) && yield(k, v); k, v = c.Prev() {
		}
	}
}

// owners lists the distinct first parts of the table's keys.
func (b bucket) owners(tx *Tx) []string {
	var names []string
	c := b.in(tx).Cursor()
	for k, _ := c.First(); k != nil; k, _ = c.Seek([]byte(names[len(names)-1] + "\x01")) {
		name, _, _ := bytes.Cut(k, []byte{0})
		names = append(names, string(name))
	}
	return names
}

func (b bucket) count(tx *Tx, prefix key) int { return length(b.under(tx, prefix)) }

func length(rows iter.Seq2[key, []byte]) (n int) {
	for range rows {
		n++
	}
	return n
}

// where picks rows by their keys, which spares decoding the others.
func where(rows iter.Seq2[key, []byte], keep func(key) bool) iter.Seq2[key, []byte] {
	return func(yield func(key, []byte) bool) {
		for k, data := range rows {
			if keep(k) && !yield(k, data) {
				return
			}
		}
	}
}
