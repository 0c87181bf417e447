// Package bolt is the kv backend that keeps everything in one bbolt file, which one process holds at a time.
package bolt

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"go.etcd.io/bbolt"

	"roost/store/kv"
)

// noWait is the shortest timeout for the file's lock. Zero would wait for ever.
const noWait = time.Nanosecond

// Options say how a file is opened. The zero value is for a gateway.
type Options struct {
	// ReadOnly needs no right to write, and refuses write transactions.
	ReadOnly bool
	// NoSync does not wait for the disk, so a power cut may damage the file.
	NoSync bool
	// MaxSize, if positive, is the size in bytes beyond which the file refuses to grow.
	MaxSize int
}

// DB implements kv.DB and kv.File.
type DB struct {
	bolt    atomic.Pointer[bbolt.DB]
	path    string
	options Options
	size    atomic.Int64
	// wholeFile is held to copy, replace or close the file.
	wholeFile sync.Mutex
}

// Open opens a file, or creates it. It returns kv.ErrLocked at once if another process has the file.
func Open(path string, options Options) (*DB, error) {
	bolt, err := openOrCreate(path, options)
	if err != nil {
		return nil, err
	}
	db := &DB{path: path, options: options}
	db.bolt.Store(bolt)
	return db, nil
}

// Lock keeps other processes from opening a file, whatever it holds, or returns kv.ErrLocked.
func Lock(path string) (unlock func(), err error) { return lock(path, syscall.LOCK_EX) }

func lock(path string, how int) (unlock func(), err error) {
	file, err := os.Open(path)
	if os.IsNotExist(err) {
		return func() {}, nil
	}
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = kv.ErrLocked
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return func() { file.Close() }, nil
}

// Locked reports whether another process has a file open.
func Locked(path string) bool {
	unlock, err := lock(path, syscall.LOCK_SH)
	if err == nil {
		unlock()
	}
	return errors.Is(err, kv.ErrLocked)
}

func (db *DB) BeginRead() (kv.Tx, error) { return db.begin(false) }

func (db *DB) BeginWrite() (kv.Tx, error) { return db.begin(true) }

// begin starts again if Compact has replaced the file while it waited.
func (db *DB) begin(writable bool) (kv.Tx, error) {
	for {
		file := db.bolt.Load()
		bolt, err := file.Begin(writable)
		replaced := db.bolt.Load() != file
		switch {
		case err == nil && replaced:
			tx{bolt}.Rollback()
		case err == nil:
			db.size.Store(bolt.Size())
			return tx{bolt}, nil
		case !replaced:
			return nil, err
		}
	}
}

func (db *DB) Close() error {
	db.wholeFile.Lock()
	defer db.wholeFile.Unlock()
	return db.bolt.Load().Close()
}
