package store

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"roost/store/kv"
)

var (
	// ErrReplaced refuses the writes of a node that the others have taken for dead, until it joins again.
	ErrReplaced = errors.New("this node was out of touch for too long, and other nodes have taken over its work")
	// ErrAway reports that the database cannot be reached.
	ErrAway = kv.ErrAway
)

// sharing is what a store needs if other processes have it open too.
type sharing struct {
	db   kv.Shared
	self NodeID
	// fenced is set once the process is a node: it then writes only while the store lists it.
	fenced atomic.Bool
	// inDoubt is set after a commit of unknown outcome. To go on could do its work twice, so the node must start over as after a crash.
	inDoubt atomic.Bool
	// missed is set when commits of other processes have passed unheard, and their wake-ups with them.
	missed atomic.Bool

	leaseEnd atomic.Pointer[time.Time]
	renewed  Signal
}

// Self is this process's name among those that share the store, or "" if the store is not shared.
func (s *Store) Self() NodeID {
	if s.sharing == nil {
		return ""
	}
	return s.sharing.self
}

func (tx *Tx) self() NodeID { return tx.store.Self() }

// alone reports that the store is not shared.
func (tx *Tx) alone() bool { return tx.store.sharing == nil }

// CatchUp has later reads see all that any process has written so far. Without it, they may lag by a moment.
func (s *Store) CatchUp() error {
	if s.sharing == nil {
		return nil
	}
	return s.sharing.db.CatchUp()
}

// RaiseChanged raises Changed in every process, for a change that is not in the store. The others miss it if the database is away.
func (s *Store) RaiseChanged() {
	s.Changed.Raise()
	if s.sharing != nil {
		_ = s.Update(func(tx *Tx) error {
			tx.writes++
			return nil
		})
	}
}

// SetPatience sets for how long transactions on a shared store wait for a database that is away.
func (s *Store) SetPatience(patience time.Duration) { s.sharing.db.SetPatience(patience) }

// Missed reports whether wake-ups from other processes have been lost since it was last called.
func (s *Store) Missed() bool { return s.sharing.missed.Swap(false) }

// Join is Update for the change that adds this process to the nodes. None of its earlier work may still be going on.
func (s *Store) Join(change func(*Tx) error) error {
	if err := s.write(&write{change: change, joins: true}); err != nil {
		return err
	}
	s.sharing.fenced.Store(true)
	s.sharing.inDoubt.Store(false)
	return nil
}

// checkFence refuses the writes of a node that has been replaced. It runs with the
// lock that an eviction also needs, so no other change has to check for itself.
func (tx *Tx) checkFence(joining bool) error {
	sh := tx.store.sharing
	if sh == nil {
		return nil
	}
	if _, err := tx.knownFormat(); err != nil {
		return err
	}
	if !joining && sh.fenced.Load() && (sh.inDoubt.Load() || !tx.Cluster().Has(sh.self)) {
		return ErrReplaced
	}
	return nil
}

// SetLease says until when no other node will take over this one's work.
func (s *Store) SetLease(end time.Time) {
	s.sharing.leaseEnd.Store(&end)
	s.sharing.renewed.Raise()
}

// AwaitLease returns nil at once if this process may act on the outside world, and otherwise when it may again.
// Call it just before each act: a process that was frozen goes on where it was, before any timer can stop it.
func (s *Store) AwaitLease(ctx context.Context) error {
	for !s.leased() {
		renewed := s.sharing.renewed.Next()
		if s.leased() {
			break
		}
		select {
		case <-renewed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (s *Store) leased() bool {
	if s.sharing == nil {
		return true
	}
	end := s.sharing.leaseEnd.Load()
	if end == nil { // it is no node, and acts only on what it is told to
		return true
	}
	// Both clocks count: the monotonic one stands still while the machine sleeps, and the other can be set back.
	now := time.Now()
	return now.Before(*end) && now.Round(0).Before(end.Round(0))
}
