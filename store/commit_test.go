package store

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"roost/internal/invalid"
	"roost/store/kv"
	"roost/store/kv/bolt"
)

// together runs changes, in order, as one batch.
func together(s *Store, changes ...func(*Tx) error) []error {
	errs := make([]error, len(changes))
	var writers sync.WaitGroup
	s.commitLock <- struct{}{}
	for i, change := range changes {
		writers.Go(func() { errs[i] = s.Update(change) })
		synctest.Wait()
	}
	<-s.commitLock
	writers.Wait()
	return errs
}

// countingDB counts the commits that are tried.
type countingDB struct {
	kv.DB
	commits int
}

type countingTx struct {
	kv.Tx
	db *countingDB
}

func (db *countingDB) BeginWrite() (kv.Tx, error) {
	tx, err := db.DB.BeginWrite()
	return countingTx{tx, db}, err
}

func (tx countingTx) Commit() error {
	tx.db.commits++
	return tx.Tx.Commit()
}

func counting(t *testing.T, file string, options bolt.Options) (*Store, *countingDB) {
	backend, err := bolt.Open(file, options)
	must(t, err)
	t.Cleanup(func() { must(t, backend.Close()) })
	db := &countingDB{DB: backend}
	s, err := New(db, Options{})
	must(t, err)
	return s, db
}

func TestAFailingChangeSpoilsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file := tempFile(t)
		s, db := counting(t, file, bolt.Options{})
		must(t, s.Update(func(tx *Tx) error { return sessionsTable.putRaw(tx, keyOf("a/damaged"), []byte("{")) }))
		refusal := errors.New("no")
		announced := make(chan string, 20)
		enqueue := func(text string, then func() error) func(*Tx) error {
			return func(tx *Tx) error {
				tx.AfterCommit(func() {
					same(t, inbox(t, s, "a/1"), "first second third")
					announced <- text
				})
				return errors.Join(tx.Enqueue(Item{Agent: "a", Session: "a/1", Text: text}), then())
			}
		}
		succeed := func() error { return nil }
		before := db.commits
		errs := together(s,
			enqueue("first", succeed),
			enqueue("fails", func() error { return refusal }),
			enqueue("second", succeed),
			func(tx *Tx) error { tx.AfterCommit(func() { announced <- "refused" }); return refusal },
			enqueue("panics", func() error { panic("boom") }),
			enqueue("third", succeed),
			func(tx *Tx) error {
				_, _ = tx.Session("a/damaged")
				_ = enqueue("ignores damage", succeed)(tx)
				return nil
			},
		)
		must(t, errors.Join(errs[0], errs[2], errs[5]))
		if !errors.Is(errs[1], refusal) || !errors.Is(errs[3], refusal) || !strings.Contains(fmt.Sprint(errs[4]), "boom") {
			t.Errorf("got %v", errs)
		}
		same(t, ourFault(errs[6]), true)
		same(t, len(announced), 3)
		same(t, db.commits, before+1)
		same(t, inbox(t, reopen(t, s, file), "a/1"), "first second third")
	})
}

func TestAFailedCommitFailsEveryChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := counting(t, tempFile(t), bolt.Options{MaxSize: 1 << 17}) // stands in for a full disk
		enqueue := func(size int) func(*Tx) error {
			return func(tx *Tx) error {
				tx.AfterCommit(func() { t.Error("announced what was not stored") })
				return tx.Enqueue(Item{Agent: "a", Session: "a/1", Text: strings.Repeat("x", size)})
			}
		}
		sawIt := func(tx *Tx) error {
			return errors.Join(tx.Retire("a/1", Item{Agent: "a", Session: "a/1", ID: 1}), ErrTurnOver)
		}
		for i, err := range together(s, enqueue(1), sawIt, enqueue(1<<20)) {
			if !strings.Contains(fmt.Sprint(err), "write to the store") {
				t.Errorf("change %d gave %v", i, err)
			}
		}
		must(t, s.Update(func(tx *Tx) error { return tx.Enqueue(Item{Agent: "a", Session: "a/1", Text: "later"}) }))
		same(t, inbox(t, s, "a/1"), "later")
	})
}

func TestConcurrentWritersKeepTheirOrder(t *testing.T) {
	s := fresh(t)
	var writers sync.WaitGroup
	for writer := range 50 {
		writers.Go(func() {
			session := SessionOf("a", fmt.Sprint(writer))
			for n := range 6 {
				fails := n%3 == 1
				err := s.Update(func(tx *Tx) error {
					if err := tx.Enqueue(Item{Agent: "a", Session: session, Text: fmt.Sprint(n)}); !fails {
						return err
					}
					return ErrTurnOver
				})
				same(t, err != nil, fails)
			}
			same(t, inbox(t, s, session), "0 2 3 5")
		})
	}
	writers.Wait()
}

func TestWhatChangesNothingCostsNoCommit(t *testing.T) {
	file := tempFile(t)
	must(t, openAt(t, file).Close())
	s, db := counting(t, file, bolt.Options{})
	must(t, s.Update((*Tx).Resume))
	must(t, s.Update((*Tx).Suspend))
	same(t, db.commits, 0)
}

// ourFault reports an error that is not marked as the caller's.
func ourFault(err error) bool { return err != nil && !invalid.Is(err) }
