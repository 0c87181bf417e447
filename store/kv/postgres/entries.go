package postgres

import (
	"bytes"
	"slices"
	"sync/atomic"

	"github.com/tidwall/btree"

	"roost/store/kv"
)

// entryOverhead is about what an entry takes besides its bytes.
const entryOverhead = 128

// entry is all that there is from key up to end: the row with that key if value is not nil, and nothing else.
// So the cache also knows which keys are absent, and any entry can be dropped without making the rest untrue.
type entry struct {
	key, value, end []byte
	used            atomic.Bool
}

// newEntry copies the bytes, so that an entry keeps nothing else in memory.
func newEntry(key, value, end []byte) *entry {
	all := slices.Concat(key, end, value)
	keyEnd, endEnd := len(key), len(key)+len(end)
	e := &entry{key: all[:keyEnd:keyEnd], end: all[keyEnd:endEnd:endEnd]}
	if value != nil {
		e.value = all[endEnd:]
	}
	e.used.Store(true)
	return e
}

// endingAt is the same row, with more or less of the gap that follows it.
func (e *entry) endingAt(end []byte) *entry {
	changed := &entry{key: e.key, value: e.value, end: bytes.Clone(end)}
	changed.used.Store(true)
	return changed
}

func (e *entry) size() int { return entryOverhead + len(e.key) + len(e.value) + len(e.end) }

func less(a, b []byte) bool { return bytes.Compare(a, b) < 0 }

// successor is the lowest key above key.
func successor(key []byte) []byte { return append(key[:len(key):len(key)], 0) }

// entries are what is known of one table at one version. They do not overlap.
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

// at returns the entry that covers a key, or nil.
func (c *entries) at(key []byte) *entry {
	var found *entry
	c.tree.Descend(&entry{key: key}, func(e *entry) bool {
		if less(key, e.end) {
			found = e
		}
		return false
	})
	return found
}

// below returns the entry that covers the keys just below a bound, or nil.
func (c *entries) below(bound []byte) *entry {
	var found *entry
	c.tree.Descend(&entry{key: bound}, func(e *entry) bool {
		if bytes.Equal(e.key, bound) {
			return true
		}
		if !less(e.end, bound) {
			found = e
		}
		return false
	})
	return found
}

func (c *entries) walk(r kv.Range, yield func(kv.Row) bool) (rest kv.Range, more bool) {
	more = true
	visit := func(e *entry) bool {
		e.used.Store(true)
		if e.value != nil && r.Contains(e.key) {
			more = yield(kv.Row{Key: e.key, Value: e.value})
		}
		if r.Reverse {
			r.To = e.key
		} else {
			r.From = e.end
		}
		more = more && less(r.From, r.To)
		return more
	}
	if r.Reverse {
		if first := c.below(r.To); first != nil {
			c.tree.Descend(first, func(e *entry) bool { return (e == first || bytes.Equal(e.end, r.To)) && visit(e) })
		}
	} else if first := c.at(r.From); first != nil {
		c.tree.Ascend(first, func(e *entry) bool { return (e == first || bytes.Equal(e.key, r.From)) && visit(e) })
	}
	return r, more
}

func (c *entries) apply(ch change) {
	if covering := c.at(ch.Key); covering != nil && ch.Value != nil { // the usual case, which needs no joining
		if less(covering.key, ch.Key) {
			c.set(covering.endingAt(ch.Key))
		}
		c.set(newEntry(ch.Key, ch.Value, covering.end))
		return
	}
	end := successor(ch.Key)
	c.forget(ch.Key, end)
	if !ch.omitted {
		c.insert(newEntry(ch.Key, ch.Value, end))
	}
}

func (c *entries) fill(p page) {
	c.forget(p.From, p.To)
	end := p.To
	for i := range p.rows {
		row := p.rows[i]
		if !p.Reverse {
			row = p.rows[len(p.rows)-1-i]
		}
		c.insert(newEntry(row.Key, row.Value, end))
		end = row.Key
	}
	if less(p.From, end) {
		c.insert(newEntry(p.From, nil, end))
	}
}

// forget drops what is known of the keys from one up to another.
func (c *entries) forget(from, to []byte) {
	if last := c.at(to); last != nil && less(last.key, to) {
		c.set(newEntry(to, nil, last.end))
	}
	if first := c.below(from); first != nil && less(from, first.end) {
		c.set(first.endingAt(from))
	}
	var within []*entry
	c.tree.Ascend(&entry{key: from}, func(e *entry) bool {
		if less(e.key, to) {
			within = append(within, e)
		}
		return less(e.key, to)
	})
	for _, e := range within {
		c.remove(e)
	}
}

// insert adds an entry where nothing is known. It joins gaps to the rows before them, so that a queue leaves no trail of entries.
func (c *entries) insert(e *entry) {
	if next := c.at(e.end); next != nil && next.value == nil {
		c.remove(next)
		e = e.endingAt(next.end)
	}
	if e.value == nil {
		if previous := c.below(e.key); previous != nil {
			e = previous.endingAt(e.end)
		}
	}
	c.set(e)
}

func (c *entries) set(e *entry) {
	c.bytes += e.size()
	if replaced, found := c.tree.Set(e); found {
		c.bytes -= replaced.size()
	}
}

func (c *entries) remove(e *entry) {
	c.tree.Delete(e)
	c.bytes -= e.size()
}

// sweep goes on from where it last stopped, and evicts entries until it has freed so many bytes, or has
// come to the end. It spares those that have been used since it last came by.
func (c *entries) sweep(excess int) (atEnd bool) {
	var victims []*entry
	from := &entry{key: c.hand}
	c.hand = nil
	c.tree.Ascend(from, func(e *entry) bool {
		if excess <= 0 {
			c.hand = e.key
			return false
		}
		if !e.used.Swap(false) {
			victims = append(victims, e)
			excess -= e.size()
		}
		return true
	})
	for _, e := range victims {
		c.remove(e)
	}
	return c.hand == nil
}
