package store

import (
	"context"
	"errors"
	"time"

	"roost/config"
)

// Prune deletes what has outlived its retention and is needed by no open work and no live conversation.
// A table that fails does not keep the others from being pruned.
func (s *Store) Prune(ctx context.Context, keep config.Retention, now time.Time) error {
	p := &pruning{keep: keep, now: now}
	var errs []error
	for _, d := range schema() {
		if err := ctx.Err(); err != nil {
			return err
		}
		errs = append(errs, d.retention.run(ctx, s, p))
	}
	return errors.Join(errs...)
}

// pruning is the state of one call of Prune.
type pruning struct {
	keep config.Retention
	now  time.Time

	// open is read once in each transaction that has anything to delete, and openIn is that transaction.
	open   openWork
	openIn *Tx
}

// expired reports that a time is longer ago than a retention.
func (p *pruning) expired(t time.Time, retention config.Duration) bool {
	return t.Before(p.now.Add(-retention.Std()))
}

// openWork is what unfinished work still needs.
type openWork struct {
	ids      map[Seq]bool // of items, and of the requests that they stem from
	sessions map[SessionKey]bool
}

func (p *pruning) openWork(tx *Tx) (openWork, error) {
	if p.openIn == tx {
		return p.open, nil
	}
	items, err := tx.OpenItems()
	if err != nil {
		return openWork{}, err
	}
	teams, err := tx.LatestTeams(0)
	if err != nil {
		return openWork{}, err
	}
	open := openWork{ids: map[Seq]bool{}, sessions: map[SessionKey]bool{}}
	for _, item := range items {
		open.ids[item.ID] = true
		open.ids[item.Origin.Run] = true
		open.sessions[item.Session] = true
		open.sessions[item.Origin.Session] = true
	}
	for _, team := range teams {
		open.ids[team.Request.Origin.Run] = true
	}
	p.open = open
	p.openIn = tx
	return open, nil
}
