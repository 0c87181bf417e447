package store

import (
	"crypto/sha256"
	"time"

	"roost/channels"
	"roost/config"
)

var (
	receiptsTable = table[Receipt]{rows{name: "receipts", ascending: true}} // key: id
	seenTable     = table[Seq]{rows{name: "seen"}}                          // key: chat, message, and the bot if it numbers messages
	erasedTable   = table[time.Time]{rows{name: "erased"}}                  // key: digest of a key of seenTable
)

func receiptTables() []declaration {
	return []declaration{{
		table:     receiptsTable,
		retention: eachRow(receiptsTable, pruneReceipt),
		erasure:   eachRow(receiptsTable, eraseReceipt),
	}, {
		table:     seenTable,
		retention: kept("a row goes with its receipt"),
		erasure:   notErased("a row goes with its receipt"),
	}, {
		table:     receiptNamesTable,
		retention: kept("a row goes with any of its receipts"),
		erasure:   notErased("a row goes with any of its receipts"),
	}, {
		table:     erasedTable,
		retention: deleteIf(erasedTable, func(p *pruning, _ key, at time.Time) bool { return p.expired(at, p.keep.Receipts) }),
		erasure:   notErased("it holds only digests, which keep erased messages from being taken in again"),
	}}
}

// Disposition is what intake did with a message.
type Disposition string

const (
	Queued    Disposition = "queued"
	Commanded Disposition = "command"
	// Noted is for an edit or a reaction, which the agent learns of without a turn.
	Noted   Disposition = "noted"
	Ignored Disposition = "ignored"
	// Abandoned is for a message that failed each time intake tried it.
	Abandoned Disposition = "set aside"
)

// Receipt says that a message arrived and what was decided. It holds none of its text.
type Receipt struct {
	ID      Seq                `json:"id"` // its inbox item's too, if it got one
	At      time.Time          `json:"at"`
	Address channels.Address   `json:"address"`
	Message channels.MessageID `json:"message"`
	// Bot is the bot whose numbering Message follows, where each bot has its own.
	Bot         channels.UserID `json:"bot,omitempty"`
	Sender      Sender          `json:"sender"`
	Disposition Disposition     `json:"fate"`
	Reason      string          `json:"reason"`
	Agent       config.AgentID  `json:"agent,omitempty"`
	// Session is the conversation that the message was queued in.
	Session SessionKey `json:"session,omitempty"`
	Run     Seq        `json:"run,omitempty"`
}

// MessageRef is how a platform names a message.
type MessageRef struct {
	Address channels.Address
	ID      channels.MessageID
	Bot     channels.UserID
}

func (r Receipt) ref() MessageRef { return MessageRef{r.Address, r.Message, r.Bot} }

func (m MessageRef) key() key {
	if m.Bot == "" {
		return keyOf(string(ChatOf(m.Address)), string(m.ID))
	}
	return keyOf(string(ChatOf(m.Address)), string(m.ID), string(m.Bot))
}

// clockSkew is how far a platform's clock may be ahead of the gateway's.
const clockSkew = time.Minute

// Seen reports whether a message has a receipt, or had one that was erased.
func (tx *Tx) Seen(m MessageRef, sent time.Time) (bool, error) {
	if seenTable.has(tx, m.key()) || erasedTable.has(tx, digestOf(m.key())) {
		return true, nil
	}
	if m.Bot == "" {
		return false, tx.err
	}
	// Receipts of format 1 name no bot. One that is older than the message is for another bot's message.
	m.Bot = ""
	received, found, err := tx.receivedAt(m)
	if err != nil {
		return false, err
	}
	return found && sent.Before(received.Add(clockSkew)), nil
}

func (tx *Tx) receivedAt(m MessageRef) (time.Time, bool, error) {
	receipt, found, err := tx.ReceiptOf(m)
	if found || err != nil {
		return receipt.At, found, err
	}
	return erasedTable.get(tx, digestOf(m.key()))
}

// ReceiptOf finds the receipt of a platform's message.
func (tx *Tx) ReceiptOf(m MessageRef) (Receipt, bool, error) {
	id, found, err := seenTable.get(tx, m.key())
	if !found || err != nil {
		return Receipt{}, false, err
	}
	return tx.Receipt(id)
}

func (tx *Tx) AddReceipt(r Receipt) error {
	if err := tx.noteSource(r); err != nil {
		return err
	}
	if err := seenTable.put(tx, r.ref().key(), r.ID); err != nil {
		return err
	}
	return receiptsTable.put(tx, idKey(r.ID), r)
}

func (tx *Tx) deleteReceipt(r Receipt) error {
	if err := seenTable.delete(tx, r.ref().key()); err != nil {
		return err
	}
	if err := receiptNamesTable.delete(tx, idKey(spanOf(r.ID))); err != nil {
		return err
	}
	return receiptsTable.delete(tx, idKey(r.ID))
}

func (tx *Tx) Receipt(id Seq) (Receipt, bool, error) { return receiptsTable.get(tx, idKey(id)) }

func pruneReceipt(p *pruning, tx *Tx, _ key, r Receipt) error {
	if !p.expired(r.At, p.keep.Receipts) {
		return errEndOfSweep
	}
	open, err := p.openWork(tx)
	if err != nil || open.ids[r.ID] {
		return err
	}
	return tx.deleteReceipt(r)
}

// eraseReceipt leaves a digest in a receipt's place, or a platform that delivered the message again would bring the person back.
func eraseReceipt(e *erasure, tx *Tx, _ key, r Receipt) error {
	if !e.Is(r.Sender) && !e.IsAt(r.Address) {
		return nil
	}
	e.count(tx, &e.Receipts, 1)
	if err := tx.deleteReceipt(r); err != nil {
		return err
	}
	return erasedTable.put(tx, digestOf(r.ref().key()), r.At)
}

func digestOf(k key) key {
	digest := sha256.Sum256(k)
	return digest[:16]
}
