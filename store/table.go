package store

import (
	"encoding/json"
	"iter"

	"roost/store/kv"
)

// table holds records of one type.
type table[T any] struct{ rows }

// index is a table that has only keys.
type index = table[struct{}]

// customRecord is a record that has a format of its own.
type customRecord interface {
	marshalRecord() ([]byte, error)
	unmarshalRecord(data []byte) error
}

// marshal may leave the record empty.
func marshal(record any) ([]byte, error) {
	switch record := record.(type) {
	case packable:
		return pack(record)
	case customRecord:
		return record.marshalRecord()
	default:
		return json.Marshal(record)
	}
}

func unmarshal(data []byte, record any) error {
	switch record := record.(type) {
	case packable:
		return unpack(data, record)
	case customRecord:
		return record.unmarshalRecord(data)
	default:
		return json.Unmarshal(data, record)
	}
}

func (t table[T]) decode(tx *Tx, data []byte) (T, error) {
	var record T
	err := t.decodeInto(tx, data, &record)
	return record, err
}

func (t table[T]) decodeInto(tx *Tx, data []byte, record *T) error {
	if err := unmarshal(data, record); err != nil {
		// The cause is not wrapped: a field that refuses its text would make this look like the caller's fault.
		return tx.fail("%w: a record in %s cannot be read (%s)", ErrDamaged, t.name, err.Error())
	}
	return nil
}

func (t table[T]) decodes(data []byte) bool {
	var record T
	return unmarshal(data, &record) == nil
}

func (t table[T]) get(tx *Tx, k key) (record T, found bool, err error) {
	data, err := t.getRaw(tx, k)
	if err != nil || data == nil {
		return record, false, err
	}
	record, err = t.decode(tx, data)
	return record, err == nil, err
}

func (t table[T]) put(tx *Tx, k key, record T) error {
	data, err := marshal(&record)
	if err != nil {
		return tx.fail("encode a record for %s: %w", t.name, err)
	}
	return t.putRaw(tx, k, data)
}

// edit changes a record if it exists.
func (t table[T]) edit(tx *Tx, k key, change func(*T)) error {
	record, found, err := t.get(tx, k)
	if err != nil || !found {
		return err
	}
	change(&record)
	return t.put(tx, k, record)
}

// records is scan for decoded records.
func (t table[T]) records(tx *Tx, span kv.Range) iter.Seq2[key, T] {
	return func(yield func(key, T) bool) {
		for k, data := range t.scan(tx, span) {
			record, err := t.decode(tx, data)
			if err != nil || !yield(k, record) {
				return
			}
		}
	}
}

// all stands for no limit.
const all = -1

// list reads up to limit of the records in a range that keep accepts. A nil keep accepts all.
func (t table[T]) list(tx *Tx, span kv.Range, limit int, keep func(T) bool) ([]T, error) {
	records := []T{}
	if limit == 0 {
		return records, tx.err
	}
	for _, data := range t.scan(tx, span) {
		last := len(records)
		records = append(records, make([]T, 1)...)
		if t.decodeInto(tx, data, &records[last]) != nil {
			break
		}
		if keep != nil && !keep(records[last]) {
			records = records[:last]
		}
		if len(records) == limit {
			break
		}
	}
	if tx.err != nil {
		return nil, tx.err
	}
	return records, nil
}

// first reads the first record under prefix.
func (t table[T]) first(tx *Tx, prefix key) (record T, found bool, err error) {
	var data []byte
	for _, data = range t.scan(tx, under(prefix)) {
		break
	}
	if data == nil {
		return record, false, tx.err
	}
	record, err = t.decode(tx, data)
	return record, err == nil, err
}

// each reads the records that exist under some ids.
func (t table[T]) each(tx *Tx, ids []Seq) ([]T, error) {
	records := make([]T, 0, len(ids))
	for _, id := range ids {
		record, found, err := t.get(tx, idKey(id))
		if err != nil {
			return nil, err
		}
		if found {
			records = append(records, record)
		}
	}
	return records, tx.err
}

// examine decodes every record, and counts them.
func (t table[T]) examine(tx *Tx) (int, error) {
	count := 0
	for range t.records(tx, under(nil)) {
		count++
	}
	return count, tx.err
}

// atMost cuts a list to a limit, unless that is negative.
func atMost[T any](list []T, limit int) []T {
	if limit < 0 {
		return list
	}
	return list[:min(len(list), limit)]
}

// pageReach is how many records a search reads for one page.
const pageReach = 10_000

// page lists up to limit of the records that keep accepts, from records that come newest first by id.
// It reads at most pageReach of them, and returns the id below which to go on, or zero if none is left.
func page[T any](records iter.Seq2[key, T], limit int, keep func(T) bool) (found []T, next Seq) {
	read := 0
	for k, record := range records {
		if len(found) == limit || read == pageReach {
			return found, k.seq() + 1
		}
		read++
		if keep(record) {
			found = append(found, record)
		}
	}
	return found, 0
}
