package store

import (
	"bytes"
	"errors"

	"roost/channels"
)

// Marks returns an adapter's notes.
func (tx *Tx) Marks(account channels.Account) (channels.Marks, error) {
	marks, prefix := channels.Marks{}, keyOf(account.String())
	for k, data := range marksTable.scan(tx, under(prefix)) {
		value, err := marksTable.decode(tx, data)
		if err != nil {
			return nil, err
		}
		marks[string(bytes.TrimPrefix(k, prefix))] = value
	}
	return marks, nil
}

// SetMarks stores an adapter's notes, and deletes those that are empty.
func (tx *Tx) SetMarks(account channels.Account, marks channels.Marks) (err error) {
	for name, value := range marks {
		if k := append(keyOf(account.String()), name...); value == "" {
			err = errors.Join(err, marksTable.delete(tx, k))
		} else {
			err = errors.Join(err, marksTable.put(tx, k, value))
		}
	}
	return err
}
