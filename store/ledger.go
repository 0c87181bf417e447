package store

import (
	"bytes"
	"iter"
	"slices"

	"go.etcd.io/bbolt"
)

// LedgerColumn is a part of the ledger's key.
type LedgerColumn int

// The columns, in the key's order.
const (
	DayColumn LedgerColumn = iota
	AgentColumn
	SenderColumn
	ModelColumn
	JobColumn
)

// LedgerQuery picks lines of the ledger, and says how to sum them.
type LedgerQuery struct {
	Since Day
	// Senders, if there are any, keeps only their lines.
	Senders []Sender
	// By are the columns that tell sums apart.
	By []LedgerColumn
	// Limit, if positive, is the most sums that are given one by one.
	Limit int
}

// ByDayAndAgent reports that no other column tells the sums apart, so that they are few.
func (q LedgerQuery) ByDayAndAgent() bool { return q.byDayAnd(AgentColumn) }

func (q LedgerQuery) byDayAnd(only LedgerColumn) bool {
	return !slices.ContainsFunc(q.By, func(column LedgerColumn) bool { return column != DayColumn && column != only })
}

// Breakdown is the answer to a LedgerQuery.
type Breakdown struct {
	// Sums are in the order of their fields, or if there are Others, the costliest first.
	Sums []Spending
	// Others counts the sums beyond the limit, and Rest is what they come to.
	Others int
	Rest   Usage
}

// SumLedger breaks spending down. With a limit, its memory does not grow with the number of people.
func (tx *Tx) SumLedger(q LedgerQuery) (Breakdown, error) {
	r, by := ranking{limit: q.Limit}, func(column LedgerColumn) bool { return slices.Contains(q.By, column) }
	var err error
	switch {
	case q.ByDayAndAgent() && len(q.Senders) == 0:
		err = r.addScattered(tx.agentTotals(q))
	case by(SenderColumn) && (by(ModelColumn) || !by(JobColumn)): // then grouping keeps each stretch in order
		err = r.addOrdered(merged(tx.stretches(q)))
	case len(q.Senders) > 0:
		err = r.addScattered(merged(tx.stretches(q)))
	default:
		err = r.addScattered(tx.lines(q))
	}
	return r.breakdown(), err
}

// group writes over buffer the key of a line's sum: its own, with the columns that are not in By left empty.
func (q LedgerQuery) group(buffer, line key) key {
	buffer = buffer[:0]
	for column := range JobColumn + 1 {
		var part []byte
		if part, line, _ = bytes.Cut(line, []byte{0}); slices.Contains(q.By, column) {
			buffer = append(buffer, part...)
		}
		buffer = append(buffer, 0)
	}
	return buffer
}

// agentTotals yields a group and a record for each day and agent, however many people there are.
func (tx *Tx) agentTotals(q LedgerQuery) iter.Seq2[key, []byte] {
	return func(yield func(key, []byte) bool) {
		var line, group key
		for _, day := range totalsTable.owners(tx) {
			if Day(day) < q.Since {
				continue
			}
			date, prefix := keyOf(day), keyOf(day, ofAgent)
			for k, record := range totalsTable.under(tx, prefix) {
				line = append(append(line[:0], date...), k[len(prefix):]...)
				if group = q.group(group, line); !yield(group, record) {
					return
				}
			}
		}
	}
}

// lines yields a group and a record for each line since the query's day.
func (tx *Tx) lines(q LedgerQuery) iter.Seq2[key, []byte] {
	return func(yield func(key, []byte) bool) {
		var group key
		for k, record := range ledgerTable.from(tx, nil, keyOf(q.Since)) {
			if group = q.group(group, k); !yield(group, record) {
				return
			}
		}
	}
}

// stretch is a place in the lines whose keys have one prefix.
type stretch struct {
	query  *LedgerQuery
	prefix key
	cursor *bbolt.Cursor

	group  key
	record []byte
}

func (s *stretch) stand(k, record []byte) (within bool) {
	if within = bytes.HasPrefix(k, s.prefix); within {
		s.group, s.record = s.query.group(s.group, k), record
	}
	return within
}

func (s *stretch) advance() (more bool) { return s.stand(s.cursor.Next()) }

// stretches divides the query's lines by day and agent, and by sender if it names any. Each is at its first line.
func (tx *Tx) stretches(q LedgerQuery) (all []*stretch) {
	// The senders' totals are keyed like the lines of one agent named "sender", so they make few stretches.
	ledger, fromTotals := ledgerTable.in(tx), q.byDayAnd(SenderColumn)
	if fromTotals {
		ledger = totalsTable.in(tx)
	}
	begin := func(prefix key) {
		if s := (&stretch{query: &q, prefix: prefix, cursor: ledger.Cursor()}); s.stand(s.cursor.Seek(prefix)) {
			all = append(all, s)
		}
	}
	c := ledger.Cursor()
	for k, _ := c.Seek(keyOf(q.Since)); k != nil; {
		parts := key(k).parts()
		day, agent := parts[DayColumn], parts[AgentColumn]
		if k, _ = c.Seek(keyOf(day, agent+"\x01")); fromTotals && agent != ofSender {
			continue
		}
		if len(q.Senders) == 0 {
			begin(keyOf(day, agent))
		}
		for _, sender := range q.Senders {
			begin(keyOf(day, agent, string(sender)))
		}
	}
	return all
}

// merged yields in the order of their groups the records of stretches that are each in that order.
func merged(stretches []*stretch) iter.Seq2[key, []byte] {
	order := func(a, b *stretch) int { return bytes.Compare(a.group, b.group) }
	return func(yield func(key, []byte) bool) {
		slices.SortFunc(stretches, order)
		for len(stretches) > 0 && yield(stretches[0].group, stretches[0].record) {
			first, rest := stretches[0], stretches[1:]
			if !first.advance() {
				stretches = rest
			} else if len(rest) > 0 && order(first, rest[0]) > 0 {
				place, _ := slices.BinarySearchFunc(rest, first, order)
				copy(stretches, rest[:place])
				stretches[place] = first
			}
		}
	}
}
