package store

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// Nobody is the sender of ledger lines whose person has been erased.
const Nobody Sender = "(erased)"

// Erased counts what was removed of a person.
type Erased struct {
	Sessions int `json:"sessions"`
	Memories int `json:"memories"`
	Runs     int `json:"runs"`
	Receipts int `json:"receipts"`
	Pairings int `json:"pairings"`
	Contacts int `json:"contacts"`
	Remarks  int `json:"remarks"`
	// Pending counts items and replies, set aside or not.
	Pending int `json:"pending"`
	// Ledger counts the lines that are now Nobody's.
	Ledger int `json:"ledgerLines"`
	// Common are the memories that they had saved for a group or for everyone. Those stay, without their name.
	Common []Seq `json:"commonMemories,omitempty"`
	// Copies are the files of those replies, for the caller to delete.
	Copies []string `json:"-"`
}

// Erase removes a person's records, whose work must have been stopped. It can be repeated.
// A table that fails does not keep the others from being erased.
func (s *Store) Erase(ctx context.Context, p Person) (Erased, error) {
	if err := s.Update((*Tx).oweScrub); err != nil {
		return Erased{}, err
	}
	e := &erasure{Person: p, scopes: p.Scopes()}
	for _, d := range schema() {
		if err := ctx.Err(); err != nil {
			return e.Erased, err
		}
		e.err = errors.Join(e.err, d.erasure.run(ctx, s, e))
	}
	err := s.Update(func(tx *Tx) error {
		// Until the person's replies were gone, a node could report them again.
		if err := tx.Cluster().dropReportsNaming(p); err != nil {
			return err
		}
		return tx.oweScrub() // a Scrub for another erasure may have run meanwhile
	})
	return e.Erased, errors.Join(e.err, err)
}

func (tx *Tx) oweScrub() error { return metaTable.put(tx, key(scrubOwed), 1) }

// DropItemsOf deletes a person's items with their turns and tasks. It is for a store in which nothing will run.
func (tx *Tx) DropItemsOf(p Person) error {
	items, err := inboxTable.list(tx, under(nil), all, p.Owns)
	if err != nil {
		return err
	}
	for _, item := range items {
		if err := inboxTable.delete(tx, item.key()); err != nil {
			return err
		}
		if err := deleteUnder(tx, keyOf(item.Session), turnsTable.rows, subtasksTable.rows); err != nil {
			return err
		}
	}
	return nil
}

// erasure is the state of one call of Erase.
type erasure struct {
	Person
	Erased
	scopes []Scope
	// err is why the tables so far were not all erased.
	err error
}

// completeSoFar reports that no table has failed. Rows by which the person's others are found must outlast a failure.
func (e *erasure) completeSoFar() bool { return e.err == nil }

// count adds to one of Erased's counters, once the transaction is on disk.
func (e *erasure) count(tx *Tx, counter *int, n int) { tx.AfterCommit(func() { *counter += n }) }

// startsKey reports that the person is the first part of a key.
func (e *erasure) startsKey(k key) bool { return e.Is(Sender(k.parts()[0])) }

// namedIn reports that a topic's words name the person or a chat of theirs.
func (e *erasure) namedIn(topic key) bool {
	return slices.ContainsFunc(strings.Fields(string(topic)), func(word string) bool { return e.Is(Sender(word)) || e.hasChat(word) })
}

// dropRemarks takes the person's remarks out of some lists, and reports whether there were any.
func (e *erasure) dropRemarks(tx *Tx, lists ...*[]Remark) bool {
	dropped := 0
	for _, list := range lists {
		had := len(*list)
		*list = slices.DeleteFunc(*list, func(r Remark) bool { return e.Is(r.Sender) || e.Is(r.For) })
		dropped += had - len(*list)
	}
	e.count(tx, &e.Remarks, dropped)
	return dropped > 0
}
