package store

import "roost/channels"

var contactsTable = table[channels.Address]{rows{name: "contacts"}} // key: sender

func contactTables() []declaration {
	return []declaration{{
		table:     contactsTable,
		retention: kept("an owner must be reachable however long ago they wrote, and there is one row for a person"),
		erasure:   eachRow(contactsTable, eraseContact),
	}}
}

// NoteContact remembers where a person can be reached.
func (tx *Tx) NoteContact(who Sender, at channels.Address) error {
	at.Thread = ""
	known, _, err := tx.Contact(who)
	if err != nil || known == at {
		return err
	}
	return contactsTable.put(tx, keyOf(who), at)
}

// Contact returns the direct chat in which a person last wrote.
func (tx *Tx) Contact(who Sender) (channels.Address, bool, error) {
	return contactsTable.get(tx, keyOf(who))
}

func eraseContact(e *erasure, tx *Tx, k key, at channels.Address) error {
	if !e.startsKey(k) && !e.IsAt(at) {
		return nil
	}
	e.count(tx, &e.Contacts, 1)
	return contactsTable.delete(tx, k)
}
