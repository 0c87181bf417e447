package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"roost/store/kv"
)

// maxRestarts is how often a transaction starts again because of other processes or lost connections, before that counts as a failure.
const maxRestarts = 20

// write is one call of Update.
type write struct {
	change func(*Tx) error
	// joins lets the change pass the fence.
	joins bool
	after []func()
	err   error
	done  chan struct{}
}

// Update applies change as a whole or not at all, and returns once it is on disk.
//
// Changes that arrive during a commit share the next one, so none waits on a timer.
// If one of them fails the others run again: change must be safe to repeat, and do no I/O.
func (s *Store) Update(change func(*Tx) error) error { return s.write(&write{change: change}) }

func (s *Store) write(w *write) error {
	if s.options.RunTwice {
		_ = s.runUncommitted(s.db.BeginWrite, w.change) // only the second run's result counts
	}
	w.done = make(chan struct{})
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

func (s *Store) takeWaiting() []*write {
	s.mu.Lock()
	defer s.mu.Unlock()
	waiting := s.waiting
	s.waiting = nil
	return waiting
}

func (s *Store) commitWaiting() {
	// The batch is taken once the database is ready for it, so that it includes all who came while another process wrote.
	backend, err := s.db.BeginWrite()
	batch := s.takeWaiting()
	if err == nil {
		err = s.commitBatch(backend, slices.Clone(batch))
	}
	if s.sharing != nil && errors.Is(err, kv.ErrOutcomeUnknown) {
		s.sharing.inDoubt.Store(true)
	}
	// Even a change that failed waits until now: its error may rest on what those before it wrote.
	for _, w := range batch {
		if err != nil {
			w.err = fmt.Errorf("write to the store: %w", err)
		}
		close(w.done)
	}
}

// commitBatch commits those changes that succeed. It begins again after each that must be undone.
func (s *Store) commitBatch(backend kv.Tx, batch []*write) error {
	for restarts := 0; ; {
		failed, err := s.attempt(backend, batch)
		switch {
		case errors.Is(err, kv.ErrRetry) && restarts < maxRestarts:
			restarts++
		case failed >= 0:
			batch = slices.Delete(batch, failed, failed+1)
		default:
			return err
		}
		if backend, err = s.db.BeginWrite(); err != nil {
			return err
		}
	}
}

// attempt commits a batch. If a change fails after a write, or poisons its transaction,
// attempt commits nothing and returns the index of that change. Otherwise the index is -1.
func (s *Store) attempt(backend kv.Tx, batch []*write) (failed int, err error) {
	defer backend.Rollback()
	now := time.Now()
	var news announcement
	writes := 0
	for i, w := range batch {
		tx := &Tx{store: s, kv: backend, now: now}
		if w.err = tx.checkFence(w.joins); w.err == nil {
			w.err = tx.run(w.change)
		}
		if errors.Is(tx.err, kv.ErrRetry) {
			return -1, tx.err
		}
		if tx.err != nil {
			w.err = tx.err
		}
		if tx.err != nil || w.err != nil && tx.writes > 0 {
			return i, nil
		}
		w.after = tx.after
		writes += tx.writes
		news.Changed = news.Changed || tx.writes > tx.quietWrites
		if w.err == nil {
			news.Notices = append(news.Notices, tx.notices...)
		}
	}
	if writes == 0 && len(news.Notices) == 0 {
		return -1, nil
	}
	return -1, s.commit(backend, news)
}

func (s *Store) commit(backend kv.Tx, news announcement) error {
	if news.Changed {
		defer s.Changed.Raise()
	}
	if announcer, shared := backend.(kv.Announcer); shared && (news.Changed || len(news.Notices) > 0) {
		message, err := json.Marshal(news)
		if err != nil {
			return err
		}
		announcer.Announce(message)
	}
	return s.noteDamage(backend.Commit())
}
