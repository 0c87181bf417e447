package store

import (
	"cmp"
	"maps"
	"slices"

	"roost/store/kv"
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
func (q LedgerQuery) ByDayAndAgent() bool {
	return !slices.ContainsFunc(q.By, func(column LedgerColumn) bool { return column != DayColumn && column != AgentColumn })
}

// group is the key of the sum that a line belongs to: the line's own, with the columns that are not in By left empty.
func (q LedgerQuery) group(columns []string) string {
	var kept [JobColumn + 1]string
	for _, column := range q.By {
		kept[column] = columns[column]
	}
	return string(keyOf(kept[:]...))
}

// Breakdown is the answer to a LedgerQuery.
type Breakdown struct {
	// Sums are in the order of their fields, or if there are Others, the costliest first.
	Sums []Spending
	// Others counts the sums beyond the limit, and Rest is what they come to.
	Others int
	Rest   Usage
}

// CostliestFirst orders by dollars, and then by tokens.
func CostliestFirst(a, b Usage) int {
	return cmp.Or(cmp.Compare(b.Dollars, a.Dollars), cmp.Compare(b.Tokens(), a.Tokens()))
}

// SumLedger breaks spending down.
func (tx *Tx) SumLedger(q LedgerQuery) (Breakdown, error) {
	sums := map[string]Usage{}
	err := tx.readLedger(q, func(columns []string, spent Usage) {
		group := q.group(columns)
		sum := sums[group]
		sum.Add(spent)
		sums[group] = sum
	})
	if err != nil {
		return Breakdown{}, err
	}
	lines := make([]Spending, 0, len(sums))
	for _, group := range slices.Sorted(maps.Keys(sums)) {
		lines = append(lines, lineOf(key(group), sums[group]))
	}
	if q.Limit <= 0 || len(lines) <= q.Limit {
		return Breakdown{Sums: lines}, nil
	}
	slices.SortStableFunc(lines, func(a, b Spending) int { return CostliestFirst(a.Usage, b.Usage) })
	breakdown := Breakdown{Sums: lines[:q.Limit], Others: len(lines) - q.Limit}
	for _, line := range lines[q.Limit:] {
		breakdown.Rest.Add(line.Usage)
	}
	return breakdown, nil
}

// readLedger passes a query's lines to add. An agent's total for a day stands in for its lines if the query cannot tell them apart.
func (tx *Tx) readLedger(q LedgerQuery, add func(columns []string, spent Usage)) error {
	addLines := func(span kv.Range) {
		for k, spent := range ledgerTable.records(tx, span) {
			add(k.parts(), spent)
		}
	}
	senders := slices.Compact(slices.Sorted(slices.Values(q.Senders)))
	for _, day := range totalsTable.firstParts(tx) {
		if Day(day) < q.Since {
			continue
		}
		for k, total := range totalsTable.records(tx, under(keyOf(day, ofAgent))) {
			agent := k.parts()[2]
			switch {
			case len(senders) > 0:
				for _, sender := range senders {
					addLines(under(keyOf(day, agent, string(sender))))
				}
			case q.ByDayAndAgent():
				add([]string{day, agent}, total)
			default:
				addLines(under(keyOf(day, agent)))
			}
		}
	}
	return tx.err
}
