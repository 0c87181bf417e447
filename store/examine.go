package store

import (
	"encoding/json"
	"runtime/debug"
)

// Size is the size of the store in bytes, with the room that it has yet to reuse.
func (tx *Tx) Size() int64 { return tx.bolt.Size() }

// Examine reads every record, and returns how many there are.
func (tx *Tx) Examine() (records int, err error) {
	// A damaged page makes the database panic, or read outside its file.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = faultf("a page is damaged: %v", cause)
		}
	}()
	for _, name := range buckets() {
		for _, data := range name.under(tx, nil) {
			if records++; name != postingsTable.bucket && !json.Valid(data) {
				return records, faultf("a record in %s is damaged", name)
			}
		}
	}
	return records, nil
}
