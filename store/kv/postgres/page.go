package postgres

import (
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"roost/store/kv"
)

// pageSize bounds one read from the database.
type pageSize struct{ rows, bytes int }

// firstPage reads a little past what was asked for. That shows which of the following keys are absent, and new keys are looked up there.
func firstPage() pageSize { return pageSize{rows: 16, bytes: 8 << 10} }

// maxCachedRows keeps a scan of a whole table from pushing all else out of the cache.
const maxCachedRows = 1024

// next is the size with which a scan goes on.
func (s pageSize) next() pageSize {
	return pageSize{rows: min(8*s.rows, 4096), bytes: min(16*s.bytes, 4<<20)}
}

// page is all the rows in a bounded range, in the range's direction.
type page struct {
	kv.Range
	rows []kv.Row
}

func (s pageSize) query(r kv.Range) invocation {
	if r.Reverse {
		return call(readDown, r.From, r.To, bigint(s.rows), bigint(s.bytes))
	}
	return call(readUp, r.From, r.To, bigint(s.rows), bigint(s.bytes))
}

// pageOf reads the result of query. If that met a limit, the page has only the start of the range.
func (s pageSize) pageOf(r kv.Range, result *pgconn.Result) page {
	p := page{Range: r, rows: make([]kv.Row, len(result.Rows))}
	size := 0
	for i, fields := range result.Rows {
		p.rows[i] = kv.Row{Key: fields[0], Value: fields[1]}
		size += len(fields[1])
	}
	if len(p.rows) < s.rows && size < s.bytes {
		return p
	}
	if last := p.rows[len(p.rows)-1].Key; r.Reverse {
		p.From = last
	} else {
		p.To = successor(last)
	}
	return p
}

// stopBefore cuts the page short of a key, if that is in it.
func (p *page) stopBefore(key []byte) {
	if !p.Contains(key) {
		return
	}
	if p.Reverse {
		p.From = successor(key)
	} else {
		p.To = key
	}
	p.rows = slices.DeleteFunc(p.rows, func(row kv.Row) bool { return !p.Contains(row.Key) })
}

func (p page) empty() bool { return !less(p.From, p.To) }
