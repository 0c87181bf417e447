package store

import "roost/channels"

var marksTable = table[string]{rows{name: "marks"}} // key: account, name

func markTables() []declaration {
	return []declaration{{
		table:     marksTable,
		retention: kept("an adapter deletes the notes that it no longer needs"),
		erasure:   notErased("a note is a position in a platform's events, and without it old messages would be read again"),
	}}
}

// Marks returns an adapter's notes.
func (tx *Tx) Marks(account channels.Account) (channels.Marks, error) {
	marks := channels.Marks{}
	prefix := keyOf(account.String())
	for k, value := range marksTable.records(tx, under(prefix)) {
		marks[string(k[len(prefix):])] = value
	}
	return marks, tx.err
}

// SetMarks stores an adapter's notes, and deletes those that are empty.
func (tx *Tx) SetMarks(account channels.Account, marks channels.Marks) error {
	for name, value := range marks {
		k := append(keyOf(account.String()), name...)
		var err error
		if value == "" {
			err = marksTable.delete(tx, k)
		} else {
			err = marksTable.put(tx, k, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
