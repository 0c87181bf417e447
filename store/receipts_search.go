package store

import (
	"cmp"
	"slices"
	"strings"
)

// ReceiptFilter picks receipts. The zero one picks all.
type ReceiptFilter struct {
	// Text is looked for in the sender, the address, the message's id and the agent.
	Text string
	// Senders are picked whatever the text.
	Senders []Sender
	// Before, if set, keeps those with lower ids.
	Before Seq
}

func (f ReceiptFilter) picks(r Receipt) bool {
	text := strings.ToLower(f.Text)
	has := func(field string) bool { return strings.Contains(strings.ToLower(field), text) }
	return has(string(r.Sender)) || has(r.Address.String()) || has(string(r.Message)) || has(string(r.Agent)) ||
		slices.Contains(f.Senders, r.Sender)
}

// Receipts lists the latest receipts that pass a filter, newest first. It may read every receipt.
func (tx *Tx) Receipts(f ReceiptFilter, limit int) ([]Receipt, error) {
	return receiptsTable.list(tx, before(nil, cmp.Or(f.Before, Latest)), limit, f.picks)
}

// SearchReceipts is Receipts for a caller that cannot wait. It reads a bounded number
// of receipts, and returns the Before with which to go on, or zero if none is left.
func (tx *Tx) SearchReceipts(f ReceiptFilter, limit int) (receipts []Receipt, next Seq, err error) {
	receipts, next = page(receiptsTable.records(tx, before(nil, cmp.Or(f.Before, Latest))), limit, f.picks)
	return receipts, next, tx.err
}
