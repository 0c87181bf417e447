package store

import "iter"

// Seq numbers everything in the store that needs an id, in the order it was made.
type Seq uint64

// table is a bucket of JSON records of one type.
type table[T any] struct{ bucket }

// NextSeq returns an id that was never used.
func (tx *Tx) NextSeq() (Seq, error) {
	tx.writes++
	n, err := metaTable.in(tx).NextSequence()
	return Seq(n), err
}

func (t table[T]) get(tx *Tx, k key) (record T, found bool, err error) {
	data := t.in(tx).Get(k)
	if data == nil {
		return record, false, nil
	}
	record, err = t.decode(data)
	return record, true, err
}

func (t table[T]) decode(data []byte) (record T, err error) {
	err = t.decodeInto(&record, data)
	return record, err
}

func (t table[T]) put(tx *Tx, k key, record T) error { return t.encode(tx, k, &record) }

// edit changes a record if it exists.
func (t table[T]) edit(tx *Tx, k key, change func(*T)) error {
	record, found, err := t.get(tx, k)
	if !found || err != nil {
		return err
	}
	change(&record)
	return t.put(tx, k, record)
}

// Latest is above every id.
const Latest = ^Seq(0)

// all stands for no limit.
const all = -1

// list decodes up to limit of the rows that keep accepts. A nil keep accepts all.
func (t table[T]) list(rows iter.Seq2[key, []byte], limit int, keep func(T) bool) ([]T, error) {
	records := []T{}
	for _, data := range rows {
		if len(records) == limit {
			break
		}
		record, err := t.decode(data)
		if err != nil {
			return nil, err
		}
		if keep == nil || keep(record) {
			records = append(records, record)
		}
	}
	return records, nil
}

// first decodes the first record under prefix.
func (t table[T]) first(tx *Tx, prefix key) (record T, found bool, err error) {
	for _, data := range t.under(tx, prefix) {
		record, err = t.decode(data)
		return record, true, err
	}
	return record, false, nil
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
	return records, nil
}

// atMost cuts a list to a limit, unless that is negative.
func atMost[T any](list []T, limit int) []T {
	if limit < 0 {
		return list
	}
	return list[:min(len(list), limit)]
}
