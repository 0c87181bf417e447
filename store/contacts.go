package store

import "roost/channels"

// NoteContact remembers where a person can be reached.
func (tx *Tx) NoteContact(who Sender, at channels.Address) error {
	at.Thread = ""
	if known, _, err := tx.Contact(who); known == at || err != nil {
		return err
	}
	return contactsTable.put(tx, keyOf(who), at)
}

// Contact returns the direct chat in which a person last wrote.
func (tx *Tx) Contact(who Sender) (channels.Address, bool, error) {
	return contactsTable.get(tx, keyOf(who))
}
