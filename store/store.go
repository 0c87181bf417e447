// Package store keeps everything that must survive a crash, and offers it as the
// domain's operations. Package kv is the database beneath it.
package store

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"roost/store/kv"
	"roost/store/kv/bolt"
)

// ErrLocked reports that another process has the store open.
var ErrLocked = kv.ErrLocked

// Store is an open database. It is safe for concurrent use.
type Store struct {
	// Changed is raised by every commit that wrote anything.
	Changed Signal

	db      kv.DB
	options Options
	watcher atomic.Pointer[Watcher]
	topics  [topicCount]Signal
	damage  damageReport
	sharing *sharing // nil unless other processes can have the store open too
	unlock  func()   // nil unless it holds a share of its home's useLock

	mu         sync.Mutex
	waiting    []*write
	commitLock chan struct{} // a channel, so that a writer can wait for the lock or for its result
}

// Options are for tests. The zero value is for real use.
type Options struct {
	// RunTwice runs the function of every Update and View an extra time first, and drops what that run did.
	RunTwice bool
}

// Watcher hears of new work once it is on disk. Its methods must not block.
type Watcher interface {
	// InboxReady reports that a session has something to do for a sender.
	InboxReady(SessionKey, Sender)
	// OutboxReady reports that a chat has a reply to deliver.
	OutboxReady(ChatKey)
}

// DraftWatcher is a Watcher that also shows the drafts of other nodes' turns.
type DraftWatcher interface{ DraftReady(Draft) }

// Open opens the file, or creates it. It does not wait for another process to let go.
func Open(file string) (*Store, error) {
	db, err := bolt.Open(file, bolt.Options{})
	if err != nil {
		return nil, withRemedy(err)
	}
	s, err := New(db, Options{RunTwice: alwaysTwice})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", file, err), db.Close())
	}
	return s, nil
}

// New makes a store of a database, which it brings to the present format.
func New(db kv.DB, options Options) (*Store, error) {
	s := &Store{db: db, options: options, commitLock: make(chan struct{}, 1)}
	s.damage.found = make(chan struct{})
	if shared, isShared := db.(kv.Shared); isShared {
		s.sharing = &sharing{db: shared, self: newNodeID()}
		shared.Follow(follower{s})
	}
	if err := s.Update((*Tx).prepare); err != nil {
		return nil, err
	}
	return s, nil
}

// Watch sets the one Watcher.
func (s *Store) Watch(w Watcher) { s.watcher.Store(&w) }

// Close waits for open transactions and releases the database.
func (s *Store) Close() error {
	if s.unlock != nil {
		defer s.unlock()
	}
	return s.db.Close()
}

// View runs read on a consistent snapshot. Like the function given to Update, read must be safe to repeat.
func (s *Store) View(read func(*Tx) error) error {
	if s.options.RunTwice {
		_ = s.runUncommitted(s.db.BeginRead, read) // only the second run's result counts
	}
	err := s.runUncommitted(s.db.BeginRead, read)
	// Another process has changed a row that read went on to need, or the connection broke.
	for restarts := 0; errors.Is(err, kv.ErrRetry) && restarts < maxRestarts; restarts++ {
		err = s.runUncommitted(s.sharing.db.BeginPinnedRead, read)
	}
	return err
}

// Read is View for a function with a result.
func Read[T any](s *Store, read func(*Tx) (T, error)) (result T, err error) {
	err = s.View(func(tx *Tx) (err error) {
		result, err = read(tx)
		return err
	})
	return result, err
}

// Write is Update for a function with a result.
func Write[T any](s *Store, change func(*Tx) (T, error)) (result T, err error) {
	err = s.Update(func(tx *Tx) (err error) {
		result, err = change(tx)
		return err
	})
	return result, err
}
