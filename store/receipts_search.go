package store

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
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
	clues := f.clues()
	promising := func(yield func(key, []byte) bool) {
		for k, data := range receiptsTable.before(tx, nil, Latest) {
			if slices.ContainsFunc(clues, func(clue []byte) bool { return bytes.Contains(data, clue) }) && !yield(k, data) {
				return
			}
		}
	}
	text := strings.ToLower(f.Text)
	has := func(field string) bool { return strings.Contains(strings.ToLower(field), text) }
	return receiptsTable.list(promising, limit, func(r Receipt) bool {
		return has(string(r.Sender)) || has(r.Address.String()) || has(string(r.Message)) || has(string(r.Agent)) || slices.Contains(f.Senders, r.Sender)
	})
}

// clues are texts of which a passing record holds one, so that the others need not be decoded.
// Ids are in one case or the other, and only the words that spell a peer's kind are not in the record.
func (f ReceiptFilter) clues() (clues [][]byte) {
	var last string
	for word := range strings.FieldsFuncSeq(f.Text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if !strings.Contains("direct group topic thread", strings.ToLower(word)) {
			last = word
		}
	}
	for _, spelling := range slices.Compact([]string{strings.ToLower(last), last, strings.ToUpper(last)}) {
		clues = append(clues, []byte(spelling))
	}
	for _, sender := range f.Senders {
		clues = append(clues, []byte(sender))
	}
	return clues
}
