package postgres

import (
	"bytes"
	"errors"
	"fmt"
	"iter"

	"roost/store/kv"
)

var errReadOnly = errors.New("the transaction may only read")

// rowKey is the key of a row in the database, where all tables share one.
func rowKey(table kv.Table, key []byte) []byte {
	full := make([]byte, 0, len(table.Name)+1+len(key))
	full = append(full, table.Name...)
	full = append(full, 0)
	return append(full, key...)
}

// tableEnd is above all of a table's keys in the database.
func tableEnd(table kv.Table) []byte { return append([]byte(table.Name), 1) }

// toTheEnd extends a range as far as its table goes in the range's direction.
func toTheEnd(table kv.Table, r kv.Range) kv.Range {
	if r.Reverse {
		r.From = rowKey(table, nil)
	} else {
		r.To = tableEnd(table)
	}
	return r
}

// reader reads the rows of one version: from its state's cache, and otherwise through fetch.
type reader struct {
	state *state
	// fetch reads the start of a range, and may add it to the state.
	fetch func(kv.Range, pageSize) (page, error)
	end   func()
}

// BeginRead implements kv.DB. It makes no round trip.
func (db *DB) BeginRead() (kv.Tx, error) {
	r, err := db.newReader()
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (db *DB) newReader() (*reader, error) {
	if db.server.closed.Load() {
		return nil, errClosed
	}
	r := &reader{state: db.replica.state.Load()}
	r.fetch = func(span kv.Range, size pageSize) (p page, err error) {
		var overtaken error
		c, err := db.readers.await(func(c *conn) (err error) {
			p, err = r.fetchThrough(db.replica, c, span, size)
			if errors.Is(err, kv.ErrRetry) { // the connection is sound
				overtaken = err
				return nil
			}
			return err
		})
		if err != nil {
			return page{}, err
		}
		db.readers.give(c)
		return p, overtaken
	}
	return r, nil
}

func (r *reader) fetchThrough(replica *replica, c *conn, span kv.Range, size pageSize) (page, error) {
	p, filled, err := replica.fetch(c, r.state, span, size)
	if err == nil {
		r.state = filled
	}
	return p, err
}

// BeginPinnedRead implements kv.Shared. It holds a connection, and has a cache of its own.
func (db *DB) BeginPinnedRead() (kv.Tx, error) {
	var pinned header
	c, err := db.readers.await(func(c *conn) (err error) {
		pinned, err = db.replica.pin(c)
		return err
	})
	if err != nil {
		return nil, err
	}
	r := &reader{state: &state{head: &link{header: pinned}, cache: newCache()}, end: func() { db.readers.give(c) }}
	r.fetch = func(span kv.Range, size pageSize) (page, error) {
		results, err := c.run(size.query(span))
		if err != nil {
			return page{}, asRetry(err)
		}
		p := size.pageOf(span, results[0])
		if size.rows <= maxCachedRows {
			r.state = db.replica.withPage(r.state, p)
		}
		return p, nil
	}
	return r, nil
}

// asRetry is for the errors of a transaction that is lost with its connection.
func asRetry(err error) error {
	if errors.Is(err, kv.ErrAway) {
		return fmt.Errorf("%w: %w", kv.ErrRetry, err)
	}
	return err
}

func (r *reader) Get(table kv.Table, key []byte) ([]byte, error) {
	full := rowKey(table, key)
	if known := r.state.cache.at(full); known != nil {
		known.used.Store(true)
		if bytes.Equal(known.key, full) {
			return known.value, nil
		}
		return nil, nil
	}
	p, err := r.fetch(kv.Range{From: full, To: tableEnd(table)}, firstPage())
	if err != nil || len(p.rows) == 0 || !bytes.Equal(p.rows[0].Key, full) {
		return nil, err
	}
	return p.rows[0].Value, nil
}

func (r *reader) Scan(table kv.Table, span kv.Range) iter.Seq2[kv.Row, error] {
	return func(yield func(kv.Row, error) bool) {
		rest := kv.Range{From: rowKey(table, span.From), To: tableEnd(table), Reverse: span.Reverse}
		if span.To != nil {
			rest.To = rowKey(table, span.To)
		}
		yieldRow := func(row kv.Row) bool { return yield(kv.Row{Key: row.Key[len(table.Name)+1:], Value: row.Value}, nil) }
		for size := firstPage(); less(rest.From, rest.To); size = size.next() {
			var more bool
			if rest, more = r.state.cache.walk(rest, yieldRow); !more {
				return
			}
			wanted := rest
			if size == firstPage() {
				wanted = toTheEnd(table, rest)
			}
			p, err := r.fetch(wanted, size)
			if err != nil {
				yield(kv.Row{}, err)
				return
			}
			for _, row := range p.rows {
				if !rest.Contains(row.Key) || !yieldRow(row) {
					return
				}
			}
			if rest.Reverse {
				rest.To = p.From
			} else {
				rest.From = p.To
			}
		}
	}
}

func (r *reader) LastSeq() (uint64, error) { return r.state.head.sequence, nil }

func (r *reader) Put(kv.Table, []byte, []byte) error { return errReadOnly }
func (r *reader) Delete(kv.Table, []byte) error      { return errReadOnly }
func (r *reader) NextSeq() (uint64, error)           { return 0, errReadOnly }
func (r *reader) SkipSeq(uint64) error               { return errReadOnly }
func (r *reader) DropTable(kv.Table) error           { return errReadOnly }
func (r *reader) Commit() error                      { return errReadOnly }

func (r *reader) Rollback() {
	if r.end != nil {
		r.end()
		r.end = nil
	}
}
