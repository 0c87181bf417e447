package store

import (
	"runtime/debug"
	"slices"

	"go.etcd.io/bbolt"
)

// Tx is one transaction. It must not outlive the function that it was given to.
type Tx struct {
	bolt    *bbolt.Tx
	watcher Watcher
	writes  int
	after   []func()
}

// AfterCommit runs f once the transaction is on disk, and never if it is not.
func (tx *Tx) AfterCommit(f func()) { tx.after = append(tx.after, f) }

type write struct {
	change func(*Tx) error
	after  []func()
	err    error
	done   chan struct{}
}

// Update applies change as a whole or not at all, and returns once it is on disk.
//
// Changes that arrive during a commit share the next one, so none waits on a timer.
// If one of them fails the others run again: change must be safe to repeat, and do no I/O.
func (s *Store) Update(change func(*Tx) error) error {
	w := &write{change: change, done: make(chan struct{})}
	s.mu.Lock()
	s.waiting = append(s.waiting, w)
	s.mu.Unlock()

	select {
	case <-w.done:
	case s.pen <- struct{}{}:
		select {
		case <-w.done: // the last holder took it along
		default:
			s.commitWaiting()
		}
		<-s.pen
	}
	if w.err == nil {
		for _, f := range w.after {
			f()
		}
	}
	return w.err
}

func (s *Store) commitWaiting() {
	s.mu.Lock()
	batch := s.waiting
	s.waiting = nil
	s.mu.Unlock()

	sound := slices.Clone(batch)
	spoiler, err := s.attempt(sound)
	for spoiler >= 0 {
		sound = slices.Delete(sound, spoiler, spoiler+1)
		spoiler, err = s.attempt(sound)
	}
	// Even a change that failed waits until now: its error may rest on what those before it wrote.
	for _, w := range batch {
		if err != nil {
			w.err = faultf("write to the store: %w", err)
		}
		close(w.done)
	}
}

// attempt commits the batch, unless one change fails halfway: then it returns that one's index.
func (s *Store) attempt(batch []*write) (spoiler int, err error) {
	bolt, err := s.db.Begin(true)
	if err != nil {
		return -1, err
	}
	defer func() { _ = bolt.Rollback() }() // does nothing after a commit
	writes := 0
	for i, w := range batch {
		tx := &Tx{bolt: bolt, watcher: s.watcher}
		if w.err = tx.apply(w.change); w.err != nil && tx.writes > 0 {
			return i, nil
		}
		w.after = tx.after
		writes += tx.writes
	}
	if writes == 0 {
		return -1, nil
	}
	defer s.Changed.Raise()
	return -1, bolt.Commit()
}

// apply keeps one change's panic from taking down the changes that share its commit.
func (tx *Tx) apply(change func(*Tx) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			tx.writes++
			err = faultf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return change(tx)
}
