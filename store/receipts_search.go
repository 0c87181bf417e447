package store

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"roost/store/kv"
)

// A search looks for any part of a name, which no ordered index can find. So housekeeping packs the names in each
// span of ids into one row, and a search decodes only the spans whose row has the text, or that have no row.
// A turn writes none of this.
var receiptNamesTable = table[packedNames]{rows{name: "receiptNames", ascending: true}} // key: the span's first id

// receiptSpan is how many ids a row covers, and spansPerCommit how many rows one transaction packs.
const (
	receiptSpan    = 128
	spansPerCommit = 8
)

// packedNames is the distinct names of some receipts, in lower case and one to a line.
type packedNames []byte

func (p *packedNames) marshalRecord() ([]byte, error) { return *p, nil }

// unmarshalRecord does not copy, so the names are valid only in their transaction.
func (p *packedNames) unmarshalRecord(data []byte) error {
	*p = data
	return nil
}

// spanOf is the first id of the span that has an id.
func spanOf(id Seq) Seq { return id - id%receiptSpan }

// names are what a receipt is found by, in lower case.
func (r Receipt) names() []string {
	names := []string{string(r.Sender), r.Address.String(), string(r.Message), string(r.Agent)}
	for i, name := range names {
		names[i] = strings.ToLower(name)
	}
	return names
}

// ReceiptFilter picks receipts. The zero one picks all.
type ReceiptFilter struct {
	// Text is looked for in the sender, the address, the message's id and the agent.
	Text string
	// Senders are picked whatever the text.
	Senders []Sender
	// Before, if set, keeps those with lower ids.
	Before Seq
}

// Receipts lists the latest receipts that pass a filter, newest first.
func (tx *Tx) Receipts(f ReceiptFilter, limit int) ([]Receipt, error) {
	f.Before = cmp.Or(f.Before, Latest)
	if f.Text == "" {
		return receiptsTable.list(tx, before(nil, f.Before), limit, nil)
	}
	text := strings.ToLower(f.Text)
	hasText := func(name string) bool { return strings.Contains(name, text) }
	picks := func(r Receipt) bool {
		return slices.ContainsFunc(r.names(), hasText) || slices.Contains(f.Senders, r.Sender)
	}
	sought := [][]byte{[]byte(text)}
	for _, sender := range f.Senders {
		sought = append(sought, []byte(strings.ToLower(string(sender))+"\n"))
	}
	receipts := []Receipt{}
	for from, to := range tx.idsToRead(f.Before, sought) {
		found, err := receiptsTable.list(tx, kv.Range{From: idKey(from), To: idKey(to), Reverse: true}, limit-len(receipts), picks)
		if err != nil {
			return nil, err
		}
		receipts = append(receipts, found...)
		if len(receipts) == limit {
			break
		}
	}
	return receipts, tx.err
}

// idsToRead yields, newest first, the ranges of ids below an end in which receipts may have one of some names.
// Without names, these are the ranges that are not packed. A failure is left in tx.err.
func (tx *Tx) idsToRead(end Seq, sought [][]byte) iter.Seq2[Seq, Seq] {
	return func(yield func(from, to Seq) bool) {
		to := end
		for k, names := range receiptNamesTable.scan(tx, before(nil, end)) {
			from := k.seq()
			if !slices.ContainsFunc(sought, func(name []byte) bool { return bytes.Contains(names, name) }) {
				from += receiptSpan
			}
			if from < to && !yield(from, to) {
				return
			}
			to = k.seq()
		}
		if to > 0 {
			yield(0, to)
		}
	}
}

// IndexReceipts packs the names of the spans that have no row, which spares searches the decoding of their receipts.
func (s *Store) IndexReceipts(ctx context.Context) error {
	spans, err := Read(s, (*Tx).unpackedSpans)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(spans, spansPerCommit) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.Update(func(tx *Tx) error { return tx.packNames(batch) }); err != nil {
			return err
		}
	}
	return nil
}

// unpackedSpans lists in order the spans that have receipts but no row. It leaves out the newest, which may still grow.
func (tx *Tx) unpackedSpans() ([]Seq, error) {
	var spans []Seq
	newest := lastSeq(tx, receiptsTable.rows, before(nil, Latest))
	for from, to := range tx.idsToRead(spanOf(newest), nil) {
		for k := range receiptsTable.scan(tx, kv.Range{From: idKey(from), To: idKey(to), Reverse: true}) {
			if span := spanOf(k.seq()); len(spans) == 0 || spans[len(spans)-1] != span {
				spans = append(spans, span)
			}
		}
	}
	slices.Reverse(spans)
	return spans, tx.err
}

func (tx *Tx) packNames(spans []Seq) error {
	for _, span := range spans {
		var names []string
		for _, r := range receiptsTable.records(tx, kv.Range{From: idKey(span), To: idKey(span + receiptSpan)}) {
			names = append(names, r.names()...)
		}
		if len(names) == 0 { // they have been deleted meanwhile
			continue
		}
		slices.Sort(names)
		packed := strings.Join(slices.Compact(names), "\n") + "\n"
		if err := receiptNamesTable.put(tx, idKey(span), packedNames(packed)); err != nil {
			return err
		}
	}
	return tx.err
}
