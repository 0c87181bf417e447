package store

import (
	"slices"
	"strings"
)

// ReceiptFilter picks receipts. The zero one picks all.
type ReceiptFilter struct {
	// Text is looked for in the sender, the address, the message's id and the agent.
	Text string
	// Senders are picked whatever the text.
	Senders []Sender
}

// Receipts lists the latest receipts that pass a filter, newest first.
func (tx *Tx) Receipts(f ReceiptFilter, limit int) ([]Receipt, error) {
	text := strings.ToLower(f.Text)
	has := func(field string) bool { return strings.Contains(strings.ToLower(field), text) }
	return receiptsTable.list(tx, before(nil, Latest), limit, func(r Receipt) bool {
		return has(string(r.Sender)) || has(r.Address.String()) || has(string(r.Message)) || has(string(r.Agent)) || slices.Contains(f.Senders, r.Sender)
	})
}
