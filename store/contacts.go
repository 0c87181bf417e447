package store

import (
	"time"

	"roost/channels"
)

// contact is the direct chat in which someone last wrote.
type contact = channels.Address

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

// FirstNotice reports that a topic is not being kept quiet, and then keeps it quiet for a while.
func (tx *Tx) FirstNotice(topic string, now time.Time, quietFor time.Duration) (bool, error) {
	until, _, err := noticesTable.get(tx, key(topic))
	if err != nil || now.Before(until) {
		return false, err
	}
	return true, noticesTable.put(tx, key(topic), now.Add(quietFor))
}
