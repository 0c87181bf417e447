package postgres

import (
	"bytes"
	"maps"
	"slices"

	"roost/store/kv"
)

// cache is what is known of the rows at one version. Each table has a tree of its own, since most reads go to small ones.
//
// Any number of goroutines may read a cache that is no longer written, while one at a time forks it.
type cache struct {
	tables map[string]*entries
	// own are the tables that this cache no longer shares with the one that it was forked from.
	own map[string]bool
	// hand is the table in which eviction goes on.
	hand string
}

func newCache() *cache { return &cache{tables: map[string]*entries{}, own: map[string]bool{}} }

// fork returns a copy, in a time that does not depend on the number of rows. Only the copy may be written afterwards.
func (c *cache) fork() *cache {
	return &cache{tables: maps.Clone(c.tables), own: map[string]bool{}, hand: c.hand}
}

// tableOf is the name of the table that a rowKey is in.
func tableOf(key []byte) []byte { return key[:bytes.IndexByte(key, 0)] }

// at returns the entry that stands for a key, or nil if the key is not known.
func (c *cache) at(key []byte) *entry {
	if table := c.tables[string(tableOf(key))]; table != nil {
		return table.at(key)
	}
	return nil
}

// walk yields the rows at the start of a range in one table, as far as they are known. It returns the rest of the range, and whether to go on.
func (c *cache) walk(r kv.Range, yield func(kv.Row) bool) (rest kv.Range, more bool) {
	if table := c.tables[string(tableOf(r.From))]; table != nil {
		return table.walk(r, yield)
	}
	return r, true
}

// apply takes in a commit's change, if its key is known. Most of the rest this process will never read.
func (c *cache) apply(ch change) {
	if c.at(ch.Key) != nil {
		c.writable(tableOf(ch.Key)).apply(ch)
	}
}

// fill takes in a page of the cache's own version.
func (c *cache) fill(p page) { c.writable(tableOf(p.From)).fill(p) }

func (c *cache) writable(name []byte) *entries {
	table := c.tables[string(name)]
	switch {
	case c.own[string(name)]:
		return table
	case table == nil:
		table = newEntries()
	default:
		table = table.fork()
	}
	c.tables[string(name)] = table
	c.own[string(name)] = true
	return table
}

func (c *cache) bytes() (sum int) {
	for _, table := range c.tables {
		sum += table.bytes
	}
	return sum
}

// shrink evicts entries until the rest fit. It goes round the tables as a clock's hand does.
func (c *cache) shrink(limit int) {
	for excess := c.bytes() - limit; excess > 0; excess = c.bytes() - limit {
		if c.tables[c.hand] == nil || c.writable([]byte(c.hand)).sweep(excess) {
			names := slices.Sorted(maps.Keys(c.tables))
			c.hand = names[(slices.Index(names, c.hand)+1)%len(names)]
		}
	}
}
