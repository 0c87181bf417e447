package postgres

import (
	"bytes"
	"slices"
	"sync/atomic"

	"github.com/tidwall/btree"

	"roost/store/kv"
)

// entryOverhead is about what an entry takes besides its bytes.
const entryOverhead = 96

// entry stands for the keys from its own up to the next entry's. If it is known, the only row
// among them is the one with its key, or there is none if value is nil. So the cache also knows which keys are absent.
type entry struct {
	key, value []byte
	known      bool
	used       atomic.Bool
}

// newEntry makes a known entry. It copies the bytes, so that an entry keeps nothing else in memory.
func newEntry(key, value []byte) *entry {
	both := slices.Concat(key, value)
	e := &entry{key: both[:len(key):len(key)], known: true}
	if value != nil {
		e.value = both[len(key):]
	}
	e.used.Store(true)
	return e
}

func (e *entry) size() int { return entryOverhead + len(e.key) + len(e.value) }

func less(a, b []byte) bool { return bytes.Compare(a, b) < 0 }

// successor is the lowest key above key.
func successor(key []byte) []byte { return append(key[:len(key):len(key)], 0) }

// entries are what is known of one table at one version. Nothing is known below the first, and the last is never a known one.
type entries struct {
	tree  *btree.BTreeG[*entry]
	bytes int
	// hand is the key at which eviction goes on.
	hand []byte
}

func newEntries() *entries {
	byKey := func(a, b *entry) bool { return less(a.key, b.key) }
	return &entries{tree: btree.NewBTreeGOptions(byKey, btree.Options{Degree: 8, NoLocks: true})}
}

// fork returns a copy, in a time that does not depend on the number of entries. Only the copy may be written afterwards.
func (c *entries) fork() *entries { return &entries{tree: c.tree.Copy(), bytes: c.bytes, hand: c.hand} }

// at returns the entry that stands for a key, or nil if the key is not known.
func (c *entries) at(key []byte) *entry {
	var found *entry
	c.tree.Descend(&entry{key: key}, func(e *entry) bool {
		if e.known {
			found = e
		}
		return false
	})
	return found
}

// below yields the entries whose keys are below a bound, the highest first.
func (c *entries) below(bound []byte, yield func(*entry) bool) {
	c.tree.Descend(&entry{key: bound}, func(e *entry) bool { return bytes.Equal(e.key, bound) || yield(e) })
}

// knowsBelow reports whether the keys just below a bound are known.
func (c *entries) knowsBelow(bound []byte) (known bool) {
	c.below(bound, func(e *entry) bool {
		known = e.known
		return false
	})
	return known
}

// walk yields the rows at the start of a range, as far as they are known. It returns the rest of the range, and whether to go on.
func (c *entries) walk(r kv.Range, yield func(kv.Row) bool) (rest kv.Range, more bool) {
	rest, more = r, true
	visit := func(e *entry) {
		e.used.Store(true)
		if e.value != nil && r.Contains(e.key) {
			more = yield(kv.Row{Key: e.key, Value: e.value})
		}
	}
	if r.Reverse {
		c.below(r.To, func(e *entry) bool {
			if e.known {
				visit(e)
				rest.To = e.key
				more = more && less(r.From, e.key)
			}
			return e.known && more
		})
	} else if first := c.at(r.From); first != nil {
		c.tree.Ascend(first, func(e *entry) bool {
			rest.From = e.key
			more = less(e.key, r.To)
			if e.known && more {
				visit(e)
			}
			return e.known && more
		})
	}
	return rest, more
}

// apply takes in a change to a key that is known.
func (c *entries) apply(ch change) {
	switch {
	case ch.omitted:
		c.replace(ch.Key, successor(ch.Key), false)
	case ch.Value == nil:
		c.mark(ch.Key, true)
	default:
		c.set(newEntry(ch.Key, ch.Value))
	}
}

func (c *entries) fill(p page) {
	c.replace(p.From, p.To, true)
	for _, row := range p.rows {
		c.set(newEntry(row.Key, row.Value))
	}
}

// replace makes the keys from one up to another all unknown, or all known to be absent.
func (c *entries) replace(from, to []byte, known bool) {
	next := c.at(to)
	var within []*entry
	c.tree.Ascend(&entry{key: from}, func(e *entry) bool {
		if less(e.key, to) {
			within = append(within, e)
		}
		return less(e.key, to)
	})
	for _, e := range within {
		c.remove(e.key)
	}
	c.mark(from, known)
	if startsWithRow := next != nil && next.value != nil && bytes.Equal(next.key, to); !startsWithRow {
		c.mark(to, next != nil)
	}
}

// mark has the keys from one up to the next entry be unknown, or known to be absent.
// That takes no entry if the keys before are alike, so a queue leaves no trail.
func (c *entries) mark(key []byte, known bool) {
	if c.knowsBelow(key) == known {
		c.remove(key)
		return
	}
	e := newEntry(key, nil)
	e.known = known
	c.set(e)
}

func (c *entries) set(e *entry) {
	c.bytes += e.size()
	if replaced, found := c.tree.Set(e); found {
		c.bytes -= replaced.size()
	}
}

func (c *entries) remove(key []byte) {
	if removed, found := c.tree.Delete(&entry{key: key}); found {
		c.bytes -= removed.size()
	}
}

// sweep goes on from where it last stopped, and evicts entries of about so many bytes, unless it
// comes to the end first. It spares those that have been used since it last came by.
func (c *entries) sweep(excess int) (atEnd bool) {
	var victims []kv.Range
	var start []byte // of the victims that lead up to the entry in hand, if any do
	from := &entry{key: c.hand}
	c.hand = nil
	c.tree.Ascend(from, func(e *entry) bool {
		if excess > 0 && e.known && !e.used.Swap(false) {
			if start == nil {
				start = e.key
			}
			excess -= e.size()
			return true
		}
		if start != nil {
			victims = append(victims, kv.Range{From: start, To: e.key})
			start = nil
		}
		if excess <= 0 {
			c.hand = e.key
		}
		return excess > 0
	})
	for _, r := range victims {
		c.replace(r.From, r.To, false)
	}
	return c.hand == nil
}
