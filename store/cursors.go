package store

import "roost/channels"

var cursorsTable = table[string]{rows{name: "marks"}} // key: account, name

func cursorTables() []declaration {
	return []declaration{{
		table:     cursorsTable,
		retention: kept("an adapter deletes the notes that it no longer needs"),
		erasure:   notErased("a note is a position in a platform's events, and without it old messages would be read again"),
	}}
}

// Cursors returns an adapter's notes.
func (tx *Tx) Cursors(account channels.Account) (channels.Cursors, error) {
	cursors := channels.Cursors{}
	prefix := keyOf(account.String())
	for k, value := range cursorsTable.records(tx, under(prefix)) {
		cursors[string(k[len(prefix):])] = value
	}
	return cursors, tx.err
}

// SetCursors stores an adapter's notes, and deletes those that are empty.
func (tx *Tx) SetCursors(account channels.Account, cursors channels.Cursors) error {
	for name, value := range cursors {
		k := append(keyOf(account.String()), name...)
		var err error
		if value == "" {
			err = cursorsTable.delete(tx, k)
		} else {
			err = cursorsTable.put(tx, k, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
