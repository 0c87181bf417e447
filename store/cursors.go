package store

import (
	"context"
	"slices"
	"strings"

	"roost/channels"
)

var cursorsTable = table[string]{rows{name: "marks"}} // key: account, name

// cursorTables lists all that adapters keep.
func cursorTables() []declaration {
	return []declaration{vaultDeclaration(), {
		table:     cursorsTable,
		retention: kept("an adapter deletes the notes that it no longer needs"),
		erasure:   rule[*erasure]{apply: eraseCursors},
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

// eraseCursors deletes the notes about a person's direct chats. Adapters name those by the
// chat's id, which only the person's receipts and contact tell, so this runs before those are erased.
func eraseCursors(ctx context.Context, s *Store, e *erasure) error {
	chats := map[string]bool{} // by account and chat
	note := func(at channels.Address) {
		if e.IsAt(at) {
			chats[string(keyOf(at.Account.String(), string(at.Chat)))] = true
		}
	}
	err := sourcesTable.sweepRecords(ctx, s.View, func(_ *Tx, _ key, source source) error {
		note(source.Address)
		return nil
	})
	if err != nil {
		return err
	}
	err = contactsTable.sweepRecords(ctx, s.View, func(_ *Tx, _ key, at channels.Address) error {
		note(at)
		return nil
	})
	if err != nil {
		return err
	}
	return cursorsTable.sweep(ctx, s.Update, func(tx *Tx, k key, _ []byte) error {
		account, name, _ := strings.Cut(string(k), "\x00")
		words := strings.FieldsFunc(name, func(r rune) bool { return r == ':' || r == '/' })
		if !slices.ContainsFunc(words, func(word string) bool { return chats[string(keyOf(account, word))] }) {
			return nil
		}
		return cursorsTable.delete(tx, k)
	})
}
