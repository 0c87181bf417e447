// Package bolt is the kv backend that keeps everything in a bbolt file, which one process holds at a time.
//
// A commit of bbolt's own rewrites a page for each level of each table that it touches, and waits for the disk twice.
// So a commit goes to a write-ahead log instead, with one write and one wait, and to an overlay in memory.
// A checkpoint moves the overlay into the bbolt file: when the log is full, soon after a commit, and on Close.
package bolt

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"go.etcd.io/bbolt"

	"roost/store/kv"
	"roost/store/kv/overlay"
)

// noWait is the shortest timeout for the file's lock. Zero would wait for ever.
const noWait = time.Nanosecond

// Options say how a file is opened. The zero value is for a gateway.
type Options struct {
	// ReadOnly needs no right to write, and refuses write transactions.
	ReadOnly bool
	// NoSync does not wait for the disk, so a power cut may damage the file.
	NoSync bool
	// NoLog commits straight to the bbolt file, which suits one that is being filled.
	NoLog bool
	// MaxSize, if positive, is the size in bytes beyond which the file refuses to grow.
	MaxSize int
}

// checkpointDelay is the longest that the bbolt file lags behind the log.
const checkpointDelay = 10 * time.Second

// DB implements kv.DB and kv.File.
type DB struct {
	path    string
	options Options
	state   atomic.Pointer[state]
	size    atomic.Int64
	// wholeFile is held to copy, replace or close the file.
	wholeFile sync.Mutex

	// writing is held by the write transaction, and guards the fields below.
	writing sync.Mutex
	log     logWriter
	spare   record      // the last commit's, until the next scheduled checkpoint
	due     *time.Timer // for the next checkpoint, if one is scheduled
}

// state is the database after one commit. It never changes.
type state struct {
	file *bbolt.DB
	// version is that of the file to which the logged changes apply.
	version int
	epoch   epoch
	logged
}

// Open opens a file, or creates it. It returns kv.ErrLocked at once if another process has the file.
func Open(path string, options Options) (*DB, error) {
	file, err := openOrCreate(path, options)
	if err != nil {
		return nil, err
	}
	db := &DB{path: path, options: options, log: logWriter{path: LogFile(path), noSync: options.NoSync}}
	if err := db.load(file); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), file.Close())
	}
	return db, nil
}

// load makes a file the database's own, with the commits that a crash has left in the log.
func (db *DB) load(file *bbolt.DB) error {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	return file.View(func(tx *bbolt.Tx) error {
		current, err := buckets{tx}.counter(epochBucket)
		if err != nil {
			return err
		}
		log, gaps, err := readLog(db.log.path, epoch(current))
		if err != nil {
			return err
		}
		if gaps > 0 {
			return fmt.Errorf("%w: a record in %s cannot be read", kv.ErrDamaged, db.log.path)
		}
		db.state.Store(&state{file: file, version: buckets{tx}.version(), epoch: epoch(current), logged: log})
		return nil
	})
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

func (db *DB) BeginRead() (kv.Tx, error) {
	file, log, err := db.beginRead()
	if err != nil {
		return nil, err
	}
	return &reader{file: file, changes: log.changes, sequence: log.sequence}, nil
}

// beginRead returns a transaction on the bbolt file, with the changes that belong over it.
func (db *DB) beginRead() (buckets, logged, error) {
	for {
		file := db.state.Load().file
		tx, err := file.Begin(false)
		current := db.state.Load()
		switch {
		case err != nil && current.file == file:
			return buckets{}, logged{}, err
		case err != nil: // Compact has replaced the file
		case current.file != file || tx.ID() < current.version: // or a checkpoint has just ended
			buckets{tx}.Rollback()
		default:
			db.size.Store(tx.Size())
			return buckets{tx}, current.over(buckets{tx}).logged, nil
		}
	}
}

// over returns the state as it applies to a transaction on its file. The file is ahead of the state, and has
// all its changes, while a checkpoint waits for the disk or after that wait has failed.
func (s *state) over(file buckets) *state {
	if file.version() == s.version {
		return s
	}
	return &state{file: s.file, version: file.version(), logged: logged{changes: overlay.New()}}
}

func (db *DB) BeginWrite() (kv.Tx, error) {
	w, err := db.beginWrite()
	if err != nil {
		return nil, err
	}
	return w, nil
}

func (db *DB) beginWrite() (*writer, error) {
	db.writing.Lock()
	current := db.state.Load()
	tx, err := current.file.Begin(true)
	if err != nil {
		db.writing.Unlock()
		return nil, err
	}
	db.size.Store(tx.Size())
	current = current.over(buckets{tx})
	w := &writer{reader: reader{file: buckets{tx}, changes: current.changes.Fork(), sequence: current.sequence}, db: db, before: current}
	if current.epoch != 0 && current.end < logBytes && !db.options.NoLog {
		w.record = db.spare.emptied()
	}
	return w, nil
}

// scheduleCheckpoint is called by the write transaction.
func (db *DB) scheduleCheckpoint() {
	if db.due == nil {
		// After a failure the commits are still in the log, and the one that fills the log reports the cause.
		db.due = time.AfterFunc(checkpointDelay, func() { _ = db.checkpoint() })
	}
}

// checkpoint empties the log into the bbolt file.
func (db *DB) checkpoint() error {
	w, err := db.beginWrite()
	if err != nil {
		return err
	}
	defer w.Rollback()
	db.spare = nil
	if db.due != nil {
		db.due.Stop()
		db.due = nil
	}
	if w.before.end == 0 {
		return nil
	}
	return w.checkpoint()
}

// Close leaves everything in the bbolt file. If there is no room for that, the next Open reads the log.
func (db *DB) Close() error {
	db.wholeFile.Lock()
	defer db.wholeFile.Unlock()
	_ = db.checkpoint() // which also fails if the file is read-only or closed
	db.writing.Lock()
	defer db.writing.Unlock()
	return errors.Join(db.log.close(), db.state.Load().file.Close())
}
