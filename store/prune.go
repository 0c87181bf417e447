package store

import (
	"context"
	"errors"
	"time"

	"roost/config"
)

// Prune deletes what has outlived its retention and is needed by no open work and no live conversation.
func (s *Store) Prune(ctx context.Context, keep config.Retention, now time.Time) error {
	before := func(d config.Duration) time.Time { return now.Add(-d.Std()) }
	runs, receipts, aside := before(keep.Runs), before(keep.Receipts), before(keep.SetAside)
	// A day early, so as to be safe in every zone.
	firstDay := before(keep.Usage).AddDate(0, 0, -1).UTC().Format(time.DateOnly)
	p := &pruning{}
	return errors.Join(
		receiptsTable.sweep(ctx, s.Update, func(tx *Tx, _ key, r Receipt) error { return p.receipt(tx, r, receipts) }),
		runsTable.sweep(ctx, s.Update, func(tx *Tx, _ key, r Run) error { return p.run(tx, r, runs) }),
		jobLogTable.sweep(ctx, s.Update, func(tx *Tx, k key, e LogEntry) error { return p.logEntry(tx, k, e, runs) }),
		sessionsTable.sweep(ctx, s.Update, func(tx *Tx, _ key, session Session) error {
			return p.session(tx, session, runs, before(keep.Threads))
		}),
		floorsTable.sweep(ctx, s.Update, func(tx *Tx, k key, f floor) error { return tx.pruneBehind(k, f, before(keep.History)) }),
		purgeDays(ctx, s, ledgerTable, firstDay), purgeDays(ctx, s, totalsTable, firstDay),

		asideRepliesTable.purge(ctx, s, nil, func(_ key, r Reply) bool { return r.Queued.Before(aside) }),
		asideItemsTable.purge(ctx, s, nil, func(_ key, i AsideItem) bool { return i.Since.Before(aside) }),
		// Trouble that goes on is reported afresh.
		incidentsTable.purge(ctx, s, nil, func(_ key, i Incident) bool { return i.Since.Before(aside) }),
		teamLogTable.purge(ctx, s, nil, func(_ key, m Mail) bool { return m.At.Before(runs) }),
		postsTable.purge(ctx, s, nil, func(_ key, p Post) bool { return p.At.Before(runs) }),
		threadlessTable.purge(ctx, s, nil, func(_ key, since time.Time) bool { return since.Before(before(keep.Threads)) }),
		previewsTable.purge(ctx, s, nil, func(_ key, p Preview) bool { return p.At.Before(runs) }),
		chatterTable.purge(ctx, s, nil, func(_ key, said []Remark) bool { return said[len(said)-1].At.Before(receipts) }),
		erasedTable.purge(ctx, s, nil, func(_ key, at time.Time) bool { return at.Before(receipts) }),
		noticesTable.purge(ctx, s, nil, func(_ key, until time.Time) bool { return !now.Before(until) }),
		ratesTable.purge(ctx, s, nil, func(_ key, c minuteCount) bool { return c.Minute < now.Unix()/60-60 }),
		pairingRequestsTable.purge(ctx, s, nil, func(_ key, p Pairing) bool { return !now.Before(p.Expires) }),
	)
}

func purgeDays[T any](ctx context.Context, s *Store, t table[T], firstKept string) error {
	return t.sweep(ctx, s.Update, func(tx *Tx, k key, _ T) error {
		if k.parts()[0] >= firstKept {
			return errEnough
		}
		return t.delete(tx, k)
	})
}

// pruning knows what open work needs. It looks once in each transaction that has anything to delete.
type pruning struct {
	seenIn   *Tx
	requests map[Seq]bool // and items
	sessions map[SessionKey]bool
}

func (p *pruning) look(tx *Tx) error {
	if p.seenIn == tx {
		return nil
	}
	p.seenIn, p.requests, p.sessions = tx, map[Seq]bool{}, map[SessionKey]bool{}
	items, err := tx.OpenItems()
	for _, item := range items {
		p.requests[item.ID], p.requests[item.Origin.Run] = true, true
		p.sessions[item.Session], p.sessions[item.Origin.Session] = true, true
	}
	teams, unread := tx.Teams()
	for _, team := range teams {
		if team.State != Ended {
			p.requests[team.Request.Origin.Run] = true
		}
	}
	return errors.Join(err, unread)
}

func (p *pruning) receipt(tx *Tx, r Receipt, before time.Time) error {
	if !r.At.Before(before) {
		return errEnough
	}
	if err := p.look(tx); p.requests[r.ID] || err != nil {
		return err
	}
	return tx.deleteReceipt(r)
}

// run deletes a request with all that stems from it, so that no timeline is left in part.
func (p *pruning) run(tx *Tx, r Run, before time.Time) error {
	if !r.Started.Before(before) {
		if runsTable.has(tx, idKey(r.Root)) { // a task may start long after it was numbered
			return nil
		}
		return errEnough
	}
	if err := p.look(tx); p.requests[r.Request()] || runsTable.has(tx, idKey(r.Root)) || err != nil {
		return err
	}
	return tx.deleteTree(r.Request())
}

func (p *pruning) logEntry(tx *Tx, k key, e LogEntry, before time.Time) error {
	if !e.Due.Before(before) || runsTable.has(tx, idKey(e.Run)) {
		return nil
	}
	if err := p.look(tx); e.Run != 0 && p.requests[e.Run] || err != nil {
		return err
	}
	return jobLogTable.delete(tx, k)
}

func (p *pruning) session(tx *Tx, s Session, throwaways, threads time.Time) error {
	spent := s.Key.throwaway() && s.Updated.Before(throwaways)
	silent := s.inThread() && s.Updated.Before(threads) && s.Called.Before(threads)
	if !spent && !silent {
		return nil
	}
	if err := p.look(tx); p.sessions[s.Key] || err != nil {
		return err
	}
	return tx.DeleteSession(s.Key)
}

// floor records when a session's model stopped seeing the messages below a position.
type floor struct {
	Session  SessionKey `json:"session"`
	Position Seq        `json:"position"`
	At       time.Time  `json:"at"`
}

func (tx *Tx) pruneBehind(k key, f floor, cutoff time.Time) error {
	if !f.At.Before(cutoff) {
		return nil
	}
	session, err := tx.Session(f.Session)
	if err != nil {
		return err
	}
	behind := before(keyOf(f.Session), min(f.Position, session.Floor))
	return errors.Join(historyTable.deleteRange(tx, behind), floorsTable.delete(tx, k))
}
