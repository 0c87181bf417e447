// Package store keeps everything that must survive a crash, and offers it as the
// domain's operations. It is the only package that knows the database.
package store

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// ErrLocked reports that another process has the store open.
var ErrLocked = errors.New("the store is in use by another roost process")

// Store is an open database. It is safe for concurrent use.
type Store struct {
	// Changed is raised by every commit that wrote anything.
	Changed Signal

	db      *bbolt.DB
	file    string
	watcher Watcher

	mu      sync.Mutex
	waiting []*write
	pen     chan struct{} // held by whoever is committing
}

// Watcher hears of new work once it is on disk. Its methods must not block.
type Watcher interface {
	// InboxReady reports that a session has something to do for a sender.
	InboxReady(SessionKey, Sender)
	// OutboxReady reports that a chat has a reply to deliver.
	OutboxReady(ChatKey)
}

// Open opens the file, or creates it. It does not wait for another process to let go.
func Open(file string) (*Store, error) {
	db, err := openFile(file)
	if err != nil {
		return nil, err
	}
	s := &Store{db: db, file: file, pen: make(chan struct{}, 1)}
	if err := s.Update((*Tx).prepare); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", file, err), db.Close())
	}
	return s, nil
}

func openFile(file string) (*bbolt.DB, error) {
	before, _ := os.Stat(file)
	// The default list of free pages reuses the lowest first. The hash map scatters them, and the file never stops growing.
	db, err := bbolt.Open(file, 0o600, &bbolt.Options{Timeout: time.Nanosecond})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, ErrLocked
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", file, err)
	}
	// What was locked may be the file that another process's Scrub has just replaced.
	if after, _ := os.Stat(file); before != nil && !os.SameFile(before, after) {
		return nil, errors.Join(ErrLocked, db.Close())
	}
	return db, nil
}

// Watch sets the one Watcher. Call it before the store is shared.
func (s *Store) Watch(w Watcher) { s.watcher = w }

// Close waits for open transactions and releases the file.
func (s *Store) Close() error { return s.db.Close() }

// View runs read on a consistent snapshot.
func (s *Store) View(read func(*Tx) error) error {
	return s.db.View(func(bolt *bbolt.Tx) error { return read(&Tx{bolt: bolt}) })
}

// Read is View for a function with a result.
func Read[T any](s *Store, read func(*Tx) (T, error)) (result T, err error) {
	err = s.View(func(tx *Tx) error {
		result, err = read(tx)
		return err
	})
	return result, err
}

// Write is Update for a function with a result.
func Write[T any](s *Store, change func(*Tx) (T, error)) (result T, err error) {
	err = s.Update(func(tx *Tx) error {
		var err error
		result, err = change(tx)
		return err
	})
	return result, err
}

// Locked reports whether another process has the store open.
func Locked(file string) bool {
	db, err := bbolt.Open(file, 0o600, &bbolt.Options{Timeout: time.Nanosecond, ReadOnly: true})
	if err == nil {
		db.Close()
	}
	return errors.Is(err, bolterrors.ErrTimeout)
}
