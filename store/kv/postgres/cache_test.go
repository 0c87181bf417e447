package postgres

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"roost/store/kv"
)

func TestTheCacheKnowsOnlyWhatIsTrue(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	randomKey := func() []byte {
		key := make([]byte, 1+random.IntN(3))
		for i := range key {
			key[i] = "\x00\x01a\xff"[random.IntN(4)]
		}
		return rowKey(rowsTable(), key)
	}
	truth := map[string]string{}
	pageOf := func(r kv.Range) page {
		p := page{Range: r}
		for _, key := range slices.Sorted(maps.Keys(truth)) {
			if r.Contains([]byte(key)) {
				p.rows = append(p.rows, kv.Row{Key: []byte(key), Value: []byte(truth[key])})
			}
		}
		if r.Reverse {
			slices.Reverse(p.rows)
		}
		return p
	}
	c := newCache()
	answered := 0
	for step := range 5000 {
		key := randomKey()
		span := kv.Range{From: randomKey(), To: randomKey(), Reverse: step%2 == 0}
		if !less(span.From, span.To) {
			continue
		}
		c = c.fork()
		switch choice := random.IntN(10); {
		case choice < 3:
			truth[string(key)] = fmt.Sprint(step)
			c.apply(change{Row: kv.Row{Key: key, Value: []byte(truth[string(key)])}})
		case choice < 4:
			truth[string(key)] = fmt.Sprint(step)
			c.apply(change{Row: kv.Row{Key: key}, omitted: true})
		case choice < 7:
			delete(truth, string(key))
			c.apply(change{Row: kv.Row{Key: key}})
		case choice < 9:
			c.fill(pageOf(span))
		default:
			limit := c.bytes() * 9 / 10
			if c.shrink(limit); c.bytes() > limit {
				t.Fatalf("step %d: %d bytes are left, with a limit of %d", step, c.bytes(), limit)
			}
		}

		var got []kv.Row
		rest, more := c.walk(span, func(row kv.Row) bool {
			got = append(got, row)
			return true
		})
		if more {
			got = append(got, pageOf(rest).rows...)
		} else {
			answered++
		}
		if want := pageOf(span).rows; fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("step %d: %q gave %q, want %q", step, []string{string(span.From), string(span.To)}, got, want)
		}
	}
	if answered < 500 {
		t.Errorf("the cache answered only %d scans by itself", answered)
	}
}

func TestAQueueLeavesNoTrailInTheCache(t *testing.T) {
	t.Parallel()
	c := newCache()
	c.fill(page{Range: kv.Range{From: rowKey(rowsTable(), nil), To: tableEnd(rowsTable())}})
	empty := c.bytes()
	for i := range 100 {
		key := rowKey(rowsTable(), fmt.Append(nil, i))
		c.apply(change{Row: kv.Row{Key: key, Value: []byte("item")}})
		c.apply(change{Row: kv.Row{Key: key}})
	}
	if c.bytes() != empty {
		t.Errorf("the cache has grown from %d bytes to %d", empty, c.bytes())
	}
}

func TestTheCacheTakesInOnlyWhatLiesWhereItHasRead(t *testing.T) {
	t.Parallel()
	key := func(name string) []byte { return rowKey(rowsTable(), []byte(name)) }
	c := newCache()
	c.fill(page{Range: kv.Range{From: key("b"), To: key("d")}})
	for name, wanted := range map[string]bool{"a": false, "b": true, "c": true, "d": false} {
		c.apply(change{Row: kv.Row{Key: key(name), Value: []byte("value")}})
		if cached := c.at(key(name)) != nil; cached != wanted {
			t.Errorf("%s is cached: %v", name, cached)
		}
	}
}
