// Package postgres keeps the store in PostgreSQL, where several processes can share it.
//
// One table holds the rows, and one lock lets one process write at a time. Each commit also adds a record
// of what it changed to a log. Every process follows that log to keep a cache of the rows up to date,
// so most reads need no round trip, and most commits need two: one to take the lock, and one to write.
package postgres

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"roost/store/kv"
)

// defaultCacheBytes holds the recent history of several thousand conversations.
const defaultCacheBytes = 32 << 20

// Options are how a database is opened. The zero value will do.
type Options struct {
	// CacheBytes bounds the rows that are kept in memory.
	CacheBytes int
	Log        *slog.Logger
}

// DB is a kv.DB and a kv.Shared.
type DB struct {
	server  *server
	readers *pool
	replica *replica
	names   names
	// id tells this process's records in the log from those of others.
	id uint64

	// writing is held for the length of a write transaction, and guards the two fields below.
	writing sync.Mutex
	writers *pool
	trimmed trimMark

	stopFollowing context.CancelFunc
	following     sync.WaitGroup
}

// Open connects to a database, and makes or upgrades its tables. The address is a URL or a list of keywords, as for psql.
func Open(address string, options Options) (*DB, error) {
	if options.CacheBytes == 0 {
		options.CacheBytes = defaultCacheBytes
	}
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	server, err := newServer(address, options.Log)
	if err != nil {
		return nil, err
	}
	const maxReaders = 8
	db := &DB{server: server, readers: newPool(server, maxReaders), writers: newPool(server, 1), id: rand.Uint64(), stopFollowing: func() {}}
	db.replica = newReplica(db.id, options.CacheBytes)
	if db.names, err = prepareDatabase(server); err != nil {
		return nil, fmt.Errorf("open the database at %s: %w", server, err)
	}
	if err := db.CatchUp(); err != nil {
		return nil, err
	}
	return db, nil
}

// Close implements kv.DB.
func (db *DB) Close() error {
	db.server.closed.Store(true)
	db.stopFollowing()
	db.following.Wait()
	db.writers.close()
	db.readers.close()
	return nil
}

// CatchUp implements kv.Shared.
func (db *DB) CatchUp() error {
	return db.readers.try(func(c *conn) error {
		_, err := db.replica.catchUp(c)
		return err
	})
}

// SetPatience implements kv.Shared.
func (db *DB) SetPatience(patience time.Duration) { db.server.patience.Store(int64(patience)) }

// Size implements kv.Shared.
func (db *DB) Size() (size int64, err error) {
	err = db.readers.try(func(c *conn) error {
		results, err := c.run(call(measure))
		if err == nil {
			size = int64(number(results[0].Rows[0][0]))
		}
		return err
	})
	return size, err
}

var _ interface {
	kv.DB
	kv.Shared
	kv.Rehearser
} = (*DB)(nil)
