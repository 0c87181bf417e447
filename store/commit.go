package store

import (
	"fmt"
	"slices"
	"time"
)

// write is one call of Update.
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
	if s.options.RunTwice {
		_ = s.runUncommitted(s.db.BeginWrite, change) // only the second run's result counts
	}
	w := &write{change: change, done: make(chan struct{})}
	s.mu.Lock()
	s.waiting = append(s.waiting, w)
	s.mu.Unlock()

	select {
	case <-w.done:
	case s.commitLock <- struct{}{}:
		select {
		case <-w.done: // the lock's last holder committed this change too
		default:
			s.commitWaiting()
		}
		<-s.commitLock
	}
	if w.err != nil {
		return w.err
	}
	for _, f := range w.after {
		f()
	}
	return nil
}

func (s *Store) commitWaiting() {
	s.mu.Lock()
	batch := s.waiting
	s.waiting = nil
	s.mu.Unlock()

	remaining := slices.Clone(batch)
	failed, err := s.attempt(remaining)
	for failed >= 0 {
		remaining = slices.Delete(remaining, failed, failed+1)
		failed, err = s.attempt(remaining)
	}
	// Even a change that failed waits until now: its error may rest on what those before it wrote.
	for _, w := range batch {
		if err != nil {
			w.err = fmt.Errorf("write to the store: %w", err)
		}
		close(w.done)
	}
}

// attempt commits a batch. If a change fails after a write, or poisons its transaction,
// attempt commits nothing and returns the index of that change. Otherwise the index is -1.
func (s *Store) attempt(batch []*write) (failed int, err error) {
	backend, err := s.db.BeginWrite()
	if err != nil {
		return -1, err
	}
	defer backend.Rollback()
	now := time.Now()
	writes := 0
	for i, w := range batch {
		tx := &Tx{store: s, kv: backend, now: now}
		w.err = tx.run(w.change)
		if tx.err != nil || w.err != nil && tx.writes > 0 {
			return i, nil
		}
		w.after = tx.after
		writes += tx.writes
	}
	if writes == 0 {
		return -1, nil
	}
	defer s.Changed.Raise()
	return -1, s.noteDamage(backend.Commit())
}
