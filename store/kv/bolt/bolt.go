// Package bolt is the kv backend that keeps everything in one bbolt file, which one process holds at a time.
package bolt

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"roost/store/kv"
)

// noWait is the shortest timeout for the file's lock. Zero would wait for ever.
const noWait = time.Nanosecond

// Options are for tests. The zero value is for real use.
type Options struct {
	// NoSync does not wait for the disk, so a power cut may damage the file.
	NoSync bool
	// MaxSize, if positive, is the size in bytes beyond which the file refuses to grow.
	MaxSize int
}

// DB implements kv.DB and kv.File.
type DB struct {
	bolt    *bbolt.DB
	path    string
	options Options
	size    atomic.Int64
}

// Open opens a file, or creates it. It returns kv.ErrLocked at once if another process has the file.
func Open(path string, options Options) (*DB, error) {
	bolt, err := openFile(path, options)
	if err != nil {
		return nil, err
	}
	return &DB{bolt: bolt, path: path, options: options}, nil
}

func openFile(path string, options Options) (*bbolt.DB, error) {
	before, _ := os.Stat(path)
	// The default list of free pages reuses the lowest first. The hash map scatters them, and the file never stops growing.
	bolt, err := bbolt.Open(path, 0o600, &bbolt.Options{
		Timeout: noWait, NoSync: options.NoSync, NoGrowSync: options.NoSync, MaxSize: options.MaxSize,
	})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, kv.ErrLocked
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	// The lock may be on a file that another process's Compact has just replaced.
	after, _ := os.Stat(path)
	if before != nil && !os.SameFile(before, after) {
		return nil, errors.Join(kv.ErrLocked, bolt.Close())
	}
	return bolt, nil
}

// Locked reports whether another process has a file open.
func Locked(path string) bool {
	bolt, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: noWait, ReadOnly: true})
	if err == nil {
		bolt.Close()
	}
	return errors.Is(err, bolterrors.ErrTimeout)
}

func (db *DB) BeginRead() (kv.Tx, error) { return db.begin(false) }

func (db *DB) BeginWrite() (kv.Tx, error) { return db.begin(true) }

func (db *DB) begin(writable bool) (kv.Tx, error) {
	bolt, err := db.bolt.Begin(writable)
	if err != nil {
		return nil, err
	}
	db.size.Store(bolt.Size())
	if writable {
		bolt.Cursor().Bucket().FillPercent = 1 // the list of buckets hardly grows, so it is packed into the fewest pages
	}
	return tx{bolt}, nil
}

func (db *DB) Close() error { return db.bolt.Close() }
