package postgres

import (
	"fmt"
	"time"

	"roost/store/kv"
)

const (
	// keepAlive is well below the silence after which endStalled takes the lock away.
	keepAlive = 500 * time.Millisecond
	// minLockWait gives endStalled its time, however short the patience is.
	minLockWait = 4 * time.Second
)

// writer is a write transaction: a buffer that holds the lock, and so can commit.
type writer struct {
	*buffer
	db      *DB
	conn    *conn
	message []byte
}

// BeginWrite implements kv.DB.
func (db *DB) BeginWrite() (kv.Tx, error) {
	db.writing.Lock()
	c, err := db.writers.await(db.takeLock)
	if err != nil {
		db.writing.Unlock()
		return nil, err
	}
	w := &writer{buffer: newBuffer(&reader{state: db.replica.state.Load()}), db: db, conn: c}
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
	return w.buffer.Get(table, key)
}

func (w *writer) Put(table kv.Table, key, value []byte) error {
	if err := w.buffer.Put(table, key, value); err != nil {
		return err
	}
	return w.showLife()
}

// Announce implements kv.Announcer.
func (w *writer) Announce(message []byte) { w.message = message }
