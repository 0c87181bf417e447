package postgres

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"time"

	"roost/store/kv"
	"roost/store/kv/overlay"
)

const (
	// maxKeyBytes is what fits in an entry of PostgreSQL's index, however badly it compresses.
	maxKeyBytes = 2600
	// keepAlive is well below the silence after which endStalled takes the lock away.
	keepAlive = 500 * time.Millisecond
	// minLockWait gives endStalled its time, however short the patience is.
	minLockWait = 4 * time.Second
)

// writer is a write transaction. It holds the lock, and keeps its changes in memory until it commits.
type writer struct {
	reader
	db       *DB
	conn     *conn
	changes  *overlay.Overlay
	sequence uint64
	message  []byte
}

// BeginWrite implements kv.DB.
func (db *DB) BeginWrite() (kv.Tx, error) {
	db.writing.Lock()
	c, err := db.writers.await(db.takeLock)
	if err != nil {
		db.writing.Unlock()
		return nil, err
	}
	w := &writer{db: db, conn: c, changes: overlay.New()}
	w.state = db.replica.state.Load()
	w.sequence = w.state.head.sequence
	w.fetch = func(span kv.Range, size pageSize) (page, error) {
		p, err := w.fetchThrough(db.replica, c, span, size)
		return p, asRetry(err)
	}
	w.end = func() {
		w.releaseLock()
		db.writing.Unlock()
	}
	return w, nil
}

// takeLock begins a transaction that holds the lock, and brings the replica up to date.
func (db *DB) takeLock(c *conn) error {
	name := bigint(db.names.lock)
	for began := time.Now(); ; {
		_, err := db.replica.catchUp(c, call(begin), call(lock, name))
		if codeOf(err) != lockNotAvailable {
			return err
		}
		if time.Since(began) > max(time.Duration(db.server.patience.Load()), minLockWait) {
			return fmt.Errorf("another process keeps the store's lock: %w", err)
		}
		if err := c.rollBack(); err != nil {
			return err
		}
		if _, err := c.run(call(endStalled, name)); err != nil {
			return err
		}
	}
}

func (w *writer) releaseLock() {
	if w.conn != nil {
		w.db.writers.give(w.conn)
		w.conn = nil
	}
}

// showLife keeps a long transaction from being taken for a stalled one.
func (w *writer) showLife() error {
	if time.Since(w.conn.lastUsed) < keepAlive {
		return nil
	}
	_, err := w.conn.run(call(ping))
	return asRetry(err)
}

func (w *writer) Get(table kv.Table, key []byte) ([]byte, error) {
	if err := w.showLife(); err != nil {
		return nil, err
	}
	if value, found := w.changes.Get(table, key); found {
		return value, nil
	}
	return w.reader.Get(table, key)
}

func (w *writer) Scan(table kv.Table, span kv.Range) iter.Seq2[kv.Row, error] {
	return w.changes.Scan(table, span, w.reader.Scan(table, span))
}

func (w *writer) Put(table kv.Table, key, value []byte) error {
	switch {
	case len(key) == 0 || len(value) == 0:
		return errors.New("a key or a value is empty")
	case len(table.Name)+len(key) > maxKeyBytes:
		return fmt.Errorf("a name of %d bytes is too long for PostgreSQL, which takes %d", len(key), maxKeyBytes-len(table.Name))
	}
	w.changes.Set(table, kv.Row{Key: key, Value: value})
	return w.showLife()
}

func (w *writer) Delete(table kv.Table, key []byte) error {
	w.changes.Set(table, kv.Row{Key: key})
	return nil
}

func (w *writer) NextSeq() (uint64, error) {
	w.sequence++
	return w.sequence, nil
}

func (w *writer) LastSeq() (uint64, error) { return w.sequence, nil }

func (w *writer) SkipSeq(last uint64) error {
	w.sequence = max(w.sequence, last)
	return nil
}

func (w *writer) DropTable(table kv.Table) error {
	var keys [][]byte
	for row, err := range w.Scan(table, kv.Range{}) {
		if err != nil {
			return err
		}
		keys = append(keys, bytes.Clone(row.Key)) // so that the page's values can be freed
	}
	for _, key := range keys {
		w.changes.Set(table, kv.Row{Key: key})
	}
	return nil
}

// Announce implements kv.Announcer.
func (w *writer) Announce(message []byte) { w.message = message }
