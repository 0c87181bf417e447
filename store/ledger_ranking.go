package store

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
)

// CostliestFirst orders by dollars, and then by tokens.
func CostliestFirst(a, b Usage) int {
	return cmp.Or(cmp.Compare(b.Dollars, a.Dollars), cmp.Compare(b.Tokens(), a.Tokens()))
}

// sum is what was spent in a group.
type sum struct {
	group key
	Usage
}

func byGroup(a, b sum) int { return bytes.Compare(a.group, b.group) }

func byCost(a, b sum) int { return cmp.Or(CostliestFirst(a.Usage, b.Usage), byGroup(a, b)) }

// ranking keeps the costliest sums, and adds up the rest.
type ranking struct {
	limit   int
	top     []sum
	others  int
	rest    Usage
	scratch Usage // spares each record an allocation
}

func (r *ranking) offer(s sum) {
	if r.limit <= 0 || len(r.top) < r.limit {
		r.top = append(r.top, sum{bytes.Clone(s.group), s.Usage})
		return
	}
	if r.others++; r.others == 1 {
		slices.SortFunc(r.top, byCost)
	}
	if last := r.top[r.limit-1]; byCost(s, last) < 0 {
		rank, _ := slices.BinarySearchFunc(r.top, s, byCost)
		r.top = slices.Insert(r.top[:r.limit-1], rank, sum{append(last.group[:0], s.group...), s.Usage})
		s = last
	}
	r.rest.Add(s.Usage)
}

// addOrdered takes records that come group by group.
func (r *ranking) addOrdered(records iter.Seq2[key, []byte]) error {
	var open sum
	for group, record := range records {
		if !bytes.Equal(group, open.group) {
			if open.group != nil {
				r.offer(open)
			}
			open = sum{group: append(open.group[:0], group...)}
		}
		if err := r.addTo(&open.Usage, record); err != nil {
			return err
		}
	}
	if open.group != nil {
		r.offer(open)
	}
	return nil
}

// addScattered takes records in any order.
func (r *ranking) addScattered(records iter.Seq2[key, []byte]) error {
	var sums []sum
	places := map[string]int{}
	for group, record := range records {
		place, known := places[string(group)]
		if !known {
			place, places[string(group)], sums = len(sums), len(sums), append(sums, sum{group: bytes.Clone(group)})
		}
		if err := r.addTo(&sums[place].Usage, record); err != nil {
			return err
		}
	}
	for _, s := range sums {
		r.offer(s)
	}
	return nil
}

func (r *ranking) breakdown() Breakdown {
	if r.others == 0 {
		slices.SortFunc(r.top, byGroup)
	}
	b := Breakdown{Sums: make([]Spending, len(r.top)), Others: r.others, Rest: r.rest}
	for i, s := range r.top {
		b.Sums[i] = lineOf(s.group, s.Usage)
	}
	return b
}

func (r *ranking) addTo(total *Usage, record []byte) error {
	r.scratch = Usage{}
	err := ledgerTable.decodeInto(&r.scratch, record)
	total.Add(r.scratch)
	return err
}
