package store

import (
	"bytes"
	"iter"

	"roost/store/kv"
)

// rows is what a table can do without knowing its records' type.
// Its methods are the only ones that read or write a kv table, and each keeps Tx's rule about failures.
type rows struct {
	// name is part of the format.
	name string
	// ascending is kv.Table's hint.
	ascending bool
	// counted keeps the number of rows in the meta table, for size.
	counted bool
	// quiet keeps a row that is put from raising Store.Changed.
	quiet bool
}

func (r rows) kv() kv.Table { return kv.Table{Name: r.name, Ascending: r.ascending} }

func (r rows) drop(tx *Tx) error {
	if tx.err != nil {
		return tx.err
	}
	tx.writes++
	if err := tx.kv.DropTable(r.kv()); err != nil {
		return tx.fail("drop the table %s: %w", r.name, err)
	}
	return nil
}

// getRaw returns nil if the key is absent.
func (r rows) getRaw(tx *Tx, k key) ([]byte, error) {
	if tx.err != nil {
		return nil, tx.err
	}
	data, err := tx.kv.Get(r.kv(), k)
	if err != nil {
		return nil, tx.fail("read %s: %w", r.name, err)
	}
	return data, nil
}

// has leaves a failure in tx.err.
func (r rows) has(tx *Tx, k key) bool {
	data, _ := r.getRaw(tx, k)
	return data != nil
}

func (r rows) putRaw(tx *Tx, k key, data []byte) error {
	if r.counted && !r.has(tx, k) {
		if err := r.resize(tx, +1); err != nil {
			return err
		}
	}
	if tx.err != nil {
		return tx.err
	}
	tx.writes++
	if r.quiet {
		tx.quietWrites++
	}
	if err := tx.kv.Put(r.kv(), k, data); err != nil {
		return tx.fail("write to %s: %w", r.name, err)
	}
	return nil
}

// delete writes nothing if the key is absent.
func (r rows) delete(tx *Tx, k key) error {
	if !r.has(tx, k) {
		return tx.err
	}
	tx.writes++
	if err := tx.kv.Delete(r.kv(), k); err != nil {
		return tx.fail("delete from %s: %w", r.name, err)
	}
	if r.counted {
		return r.resize(tx, -1)
	}
	return nil
}

func (r rows) deleteRange(tx *Tx, span kv.Range) error {
	for _, k := range r.keys(tx, span, all) {
		if err := r.delete(tx, k); err != nil {
			return err
		}
	}
	return tx.err
}

// deleteUnder deletes from some tables the rows whose keys start with prefix.
func deleteUnder(tx *Tx, prefix key, tables ...rows) error {
	for _, r := range tables {
		if err := r.deleteRange(tx, under(prefix)); err != nil {
			return err
		}
	}
	return nil
}

// scan yields the rows in a range. A failure ends it early, and is left in tx.err.
func (r rows) scan(tx *Tx, span kv.Range) iter.Seq2[key, []byte] {
	return func(yield func(key, []byte) bool) {
		if tx.err != nil {
			return
		}
		for row, err := range tx.kv.Scan(r.kv(), span) {
			if err != nil {
				_ = tx.fail("read %s: %w", r.name, err)
				return
			}
			if !yield(row.Key, row.Value) || tx.err != nil {
				return
			}
		}
	}
}

// keys lists up to limit keys in a range. A failure is left in tx.err.
func (r rows) keys(tx *Tx, span kv.Range, limit int) []key {
	var keys []key
	for k := range r.scan(tx, span) {
		if len(keys) == limit {
			break
		}
		keys = append(keys, bytes.Clone(k))
	}
	return keys
}

// seqs is keys for the numbers that the keys end with.
func (r rows) seqs(tx *Tx, span kv.Range, limit int) []Seq {
	var seqs []Seq
	for k := range r.scan(tx, span) {
		if len(seqs) == limit {
			break
		}
		seqs = append(seqs, k.seq())
	}
	return seqs
}

// firstParts lists the distinct first parts of the table's keys. A failure is left in tx.err.
func (r rows) firstParts(tx *Tx) []string {
	var parts []string
	var rest kv.Range
	for {
		next := r.keys(tx, rest, 1)
		if len(next) == 0 {
			return parts
		}
		part := next[0].parts()[0]
		parts = append(parts, part)
		rest.From = under(keyOf(part)).To
	}
}

// count walks over the rows under a prefix. A failure is left in tx.err.
func (r rows) count(tx *Tx, prefix key) int {
	n := 0
	for range r.scan(tx, under(prefix)) {
		n++
	}
	return n
}

func (r rows) sizeKey() key { return key("rows in " + r.name) }

// size is the number of rows in a counted table. A failure is left in tx.err.
func (r rows) size(tx *Tx) int {
	n, _, _ := metaTable.get(tx, r.sizeKey())
	return n
}

func (r rows) resize(tx *Tx, by int) error { return metaTable.put(tx, r.sizeKey(), r.size(tx)+by) }
