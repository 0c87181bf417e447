package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"
	"time"

	"roost/channels"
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
	// Copies are the files of those replies, for the caller to delete. One may be named twice.
	Copies []string `json:"-"`
}

// erasure is one person's, on its way through the tables.
type erasure struct {
	Person
	Erased
	scopes []Scope
}

// Erase removes a person's records, whose work must have been stopped. It can be repeated,
// and their aliases go last, so that an attempt that was cut short leaves them to be found.
func (s *Store) Erase(ctx context.Context, p Person) (Erased, error) {
	if err := s.Update(func(tx *Tx) error { return metaTable.put(tx, key(scrubOwed), 1) }); err != nil {
		return Erased{}, err
	}
	e := &erasure{Person: p, scopes: p.Scopes()}
	keyed := func(k key) bool { return p.Is(Sender(k.parts()[0])) }
	paired := func(_ key, pairing Pairing) bool { return p.IsAt(pairing.Address) }
	err := errors.Join(
		pairedTable.purge(ctx, s, &e.Pairings, paired), pairingRequestsTable.purge(ctx, s, &e.Pairings, paired),
		runsTable.sweep(ctx, s.Update, e.run),
		sessionsTable.sweep(ctx, s.Update, e.session),
		memoriesTable.sweep(ctx, s.Update, e.memory),
		receiptsTable.sweep(ctx, s.Update, e.receipt),
		postsTable.purge(ctx, s, nil, func(_ key, post Post) bool { return p.IsAt(post.Address) }),
		chatterTable.sweep(ctx, s.Update, e.chatter),
		ledgerTable.sweep(ctx, s.Update, e.spending),
		totalsTable.purge(ctx, s, nil, func(k key, _ Usage) bool { return k.parts()[1] == ofSender && p.Is(Sender(k.parts()[2])) }),
		outboxTable.purge(ctx, s, &e.Pending, e.reply), asideRepliesTable.purge(ctx, s, &e.Pending, e.reply),
		asideItemsTable.purge(ctx, s, &e.Pending, func(_ key, i AsideItem) bool { return p.Owns(i.Item) }),
		asksTable.purge(ctx, s, nil, func(_ key, a Ask) bool { return p.Is(a.For) }),
		ratesTable.purge(ctx, s, nil, func(k key, _ minuteCount) bool { return keyed(k) }),
		noticesTable.purge(ctx, s, nil, func(k key, _ time.Time) bool { return e.about(k) }),
		incidentsTable.purge(ctx, s, nil, func(k key, _ Incident) bool { return e.about(k) }),
		contactsTable.purge(ctx, s, &e.Contacts, func(k key, at channels.Address) bool { return keyed(k) || p.IsAt(at) }),
	)
	if err == nil {
		err = aliasesTable.purge(ctx, s, nil, func(k key, a Alias) bool { return keyed(k) || slices.Contains(p.IDs, a.ID) })
	}
	return e.Erased, err
}

// about reports that a topic's words name the person or a chat of theirs.
func (e *erasure) about(topic key) bool {
	return slices.ContainsFunc(strings.Fields(string(topic)), func(word string) bool { return e.Is(Sender(word)) || e.hasChat(word) })
}

func (e *erasure) run(tx *Tx, _ key, r Run) error {
	if !e.Is(r.Sender) && !e.Has(r.Session) {
		return nil
	}
	runs, err := tx.WholeTree(r.ID)
	for _, run := range runs {
		if tx.count(&e.Runs); run.Session.throwaway() {
			err = errors.Join(err, e.deleteSession(tx, run.Session))
		}
		err = errors.Join(err, tx.DropPreview(run.ID))
	}
	return errors.Join(err, tx.deleteTree(r.ID), branchesTable.delete(tx, idKey(r.Root).at(r.ID)))
}

func (e *erasure) session(tx *Tx, _ key, s Session) error {
	if !e.Has(s.Key) && !e.Is(s.For) {
		return nil
	}
	return e.deleteSession(tx, s.Key)
}

func (e *erasure) deleteSession(tx *Tx, session SessionKey) error {
	if sessionsTable.has(tx, keyOf(session)) {
		tx.count(&e.Sessions)
	}
	return tx.DeleteSession(session)
}

func (e *erasure) memory(tx *Tx, k key, m Memory) error {
	switch {
	case slices.Contains(e.scopes, m.Scope):
		tx.count(&e.Memories)
		return tx.ForgetMemory(m)
	case e.Is(m.By):
		tx.AfterCommit(func() { e.Common = append(e.Common, m.ID) })
		m.By = ""
		return memoriesTable.put(tx, k, m)
	}
	return nil
}

// receipt leaves a digest in its place, or a platform that delivered the message again would bring the person back.
func (e *erasure) receipt(tx *Tx, _ key, r Receipt) error {
	if !e.Is(r.Sender) && !e.IsAt(r.Address) {
		return nil
	}
	tx.count(&e.Receipts)
	return errors.Join(tx.deleteReceipt(r), erasedTable.put(tx, digestOf(r.ref().key()), r.At))
}

func digestOf(k key) key {
	digest := sha256.Sum256(k)
	return digest[:16]
}

func (e *erasure) chatter(tx *Tx, k key, said []Remark) error {
	others := slices.DeleteFunc(slices.Clone(said), func(r Remark) bool { return e.Is(r.Sender) })
	tx.AfterCommit(func() { e.Remarks += len(said) - len(others) })
	switch len(others) {
	case len(said):
		return nil
	case 0:
		return chatterTable.delete(tx, k)
	default:
		return chatterTable.put(tx, k, others)
	}
}

// spending keeps the sums true. A job's name may say what it was about, so that goes too.
func (e *erasure) spending(tx *Tx, k key, spent Usage) error {
	s := lineOf(k, spent)
	if !e.Is(s.Sender) {
		return nil
	}
	tx.count(&e.Ledger)
	s.Sender, s.Job = Nobody, ""
	return errors.Join(ledgerTable.delete(tx, k), tx.book(s))
}

func (e *erasure) reply(_ key, r Reply) bool {
	if e.IsAt(r.To) && r.File != nil {
		e.Copies = append(e.Copies, r.File.Copy)
	}
	return e.IsAt(r.To)
}
