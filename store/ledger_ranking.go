package store

import (
	"bytes"
	"iter"
	"slices"

	"roost/store/kv"
)

// ranking keeps the costliest of the sums that it is given, and adds up the rest. It never holds more than twice its limit.
type ranking struct {
	limit int // it keeps all unless this is positive
	kept  []keyedSum
	// bar is the cheapest sum that survived the last trim. A cheaper one cannot be among the costliest.
	bar    *keyedSum
	others int
	rest   Usage
}

// keyedSum is a sum under a key of the ledger.
type keyedSum struct {
	key   key
	spent Usage
}

func costliestSumFirst(a, b keyedSum) int {
	if order := CostliestFirst(a.spent, b.spent); order != 0 {
		return order
	}
	return bytes.Compare(a.key, b.key)
}

// add copies the key if it keeps the sum.
func (r *ranking) add(k key, spent Usage) {
	if r.bar != nil && costliestSumFirst(*r.bar, keyedSum{k, spent}) < 0 {
		r.drop(spent)
		return
	}
	r.kept = append(r.kept, keyedSum{bytes.Clone(k), spent})
	if r.limit > 0 && len(r.kept) == 2*r.limit {
		r.trim()
	}
}

func (r *ranking) drop(spent Usage) {
	r.others++
	r.rest.Add(spent)
}

func (r *ranking) trim() {
	slices.SortFunc(r.kept, costliestSumFirst)
	for _, sum := range r.kept[r.limit:] {
		r.drop(sum.spent)
	}
	r.kept = r.kept[:r.limit]
	r.bar = new(r.kept[r.limit-1])
}

func (r *ranking) breakdown() Breakdown {
	if r.others > 0 || r.limit > 0 && len(r.kept) > r.limit {
		r.trim()
	} else {
		slices.SortFunc(r.kept, func(a, b keyedSum) int { return bytes.Compare(a.key, b.key) })
	}
	breakdown := Breakdown{Sums: make([]Spending, len(r.kept)), Others: r.others, Rest: r.rest}
	for i, sum := range r.kept {
		breakdown.Sums[i] = lineOf(sum.key, sum.spent)
	}
	return breakdown
}

// senderCursor is a position in one day's totals by sender. It reads ahead, since a scan cannot be put aside and resumed cheaply.
type senderCursor struct {
	unread    kv.Range
	prefixLen int
	// ahead has the rows from the position on, keyed by the sender with its final zero. It is empty at the end.
	ahead, buffer []kv.Row
}

func (c *senderCursor) readAhead(tx *Tx) {
	const rowsAhead = 256
	c.buffer = c.buffer[:0]
	for k, total := range totalsTable.scan(tx, c.unread) {
		c.buffer = append(c.buffer, kv.Row{Key: k[c.prefixLen:], Value: total})
		c.unread.From = k
		if len(c.buffer) == rowsAhead {
			break
		}
	}
	c.unread.From = append(bytes.Clone(c.unread.From), 0) // the first key after the last one read
	c.ahead = c.buffer
}

func bySender(a, b *senderCursor) int { return bytes.Compare(a.ahead[0].Key, b.ahead[0].Key) }

// totalsBySender merges some days' totals, each of which is in the order of the senders. A failure is left in tx.err.
func totalsBySender(tx *Tx, days []string) iter.Seq2[key, []byte] {
	return func(yield func(key, []byte) bool) {
		var cursors []*senderCursor
		for _, day := range days {
			prefix := keyOf(day, ofSender)
			c := &senderCursor{unread: under(prefix), prefixLen: len(prefix)}
			c.readAhead(tx)
			if len(c.ahead) > 0 {
				cursors = append(cursors, c)
			}
		}
		slices.SortStableFunc(cursors, bySender)
		for len(cursors) > 0 {
			c := cursors[0]
			if !yield(c.ahead[0].Key, c.ahead[0].Value) {
				return
			}
			c.ahead = c.ahead[1:]
			if len(c.ahead) == 0 {
				c.readAhead(tx)
			}
			if len(c.ahead) == 0 {
				cursors = cursors[1:]
				continue
			}
			for i := 1; i < len(cursors) && bySender(c, cursors[i]) > 0; i++ {
				cursors[i-1], cursors[i] = cursors[i], c
			}
		}
	}
}

// rankSenders never holds all the senders in memory.
func rankSenders(tx *Tx, days []string, into *ranking) {
	var sender, line key
	var sum, spent Usage
	finish := func() {
		if sender != nil {
			line = append(append(append(line[:0], 0, 0), sender...), 0, 0) // with no day, agent, model or job
			into.add(line, sum)
		}
	}
	for next, total := range totalsBySender(tx, days) {
		if !next.equal(sender) {
			finish()
			sender = next
			sum = Usage{}
		}
		if totalsTable.decodeInto(tx, total, &spent) != nil {
			return
		}
		sum.Add(spent)
	}
	finish()
}
