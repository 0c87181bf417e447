package delivery

import (
	"maps"
	"slices"
	"time"

	"roost/channels"
	"roost/store"
)

// Retry is a chat whose next reply has failed, and will be sent again.
type Retry struct {
	To      channels.Address `json:"to"`
	Problem string           `json:"problem"`
	Since   time.Time        `json:"since"`
}

// StillQueued leaves out the chats that no longer have a reply. A worker learns that their person has been erased only at its next attempt.
// A failure is left in the transaction.
func StillQueued(tx *store.Tx, retries []Retry) []Retry {
	return slices.DeleteFunc(slices.Clone(retries), func(r Retry) bool {
		_, queued, _ := tx.NextReply(store.ChatOf(r.To))
		return !queued
	})
}

// Retries lists the chats whose replies are held up, the longest first.
func (d *Dispatcher) Retries() []Retry {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.SortedFunc(maps.Values(d.retries), func(a, b Retry) int { return a.Since.Compare(b.Since) })
}

func (d *Dispatcher) noteRetry(chat store.ChatKey, retry Retry) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.retries[chat] = retry
	d.options.Store.Changed.Raise()
}

func (d *Dispatcher) endRetry(chat store.ChatKey) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, retried := d.retries[chat]; retried {
		delete(d.retries, chat)
		d.options.Store.Changed.Raise()
	}
}
