package store

import (
	"errors"
	"time"

	"roost/channels"
	"roost/config"
)

// Fate is what intake did with a message.
type Fate string

const (
	Queued    Fate = "queued"
	Commanded Fate = "command"
	Ignored   Fate = "ignored"
)

// Receipt says that a message arrived and what was decided. It holds none of its text.
type Receipt struct {
	ID      Seq                `json:"id"` // its inbox item's too, if it got one
	At      time.Time          `json:"at"`
	Address channels.Address   `json:"address"`
	Message channels.MessageID `json:"message"`
	Sender  Sender             `json:"sender"`
	Fate    Fate               `json:"fate"`
	Reason  string             `json:"reason"`
	Agent   config.AgentID     `json:"agent,omitempty"`
	Run     Seq                `json:"run,omitempty"`
}

func seenKey(at channels.Address, id channels.MessageID) key {
	return keyOf(string(ChatOf(at)), string(id))
}

// Seen reports whether a message has a receipt, or had one that was erased.
func (tx *Tx) Seen(at channels.Address, id channels.MessageID) bool {
	k := seenKey(at, id)
	return seenTable.has(tx, k) || erasedTable.has(tx, digestOf(k))
}

func (tx *Tx) AddReceipt(r Receipt) error {
	return errors.Join(seenTable.put(tx, seenKey(r.Address, r.Message), r.ID), receiptsTable.put(tx, idKey(r.ID), r))
}

func (tx *Tx) deleteReceipt(r Receipt) error {
	return errors.Join(receiptsTable.delete(tx, idKey(r.ID)), seenTable.delete(tx, seenKey(r.Address, r.Message)))
}

func (tx *Tx) Receipt(id Seq) (Receipt, bool, error) { return receiptsTable.get(tx, idKey(id)) }
