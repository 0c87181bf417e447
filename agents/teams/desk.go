// Package teams lets agents share a board and write to each other, within limits.
//
// A team is a roster, a board and mail, all in the store. It has no runtime of its own:
// every change to it is a Tx, one transaction that ends by putting an item in the
// inbox of each member who now has something to do. Nobody polls, and nobody idle spends.
package teams

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"roost/agents"
	"roost/config"
	"roost/store"
)

// Refusal is an error that whoever asked can do something about. Nothing was changed.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// Service runs all teams.
type Service struct {
	Store  *store.Store
	Runner *agents.Runner
	Log    *slog.Logger
	Config func() *config.Config
	// URL is where outside commands reach the gateway.
	URL func() string

	changed store.Signal
}

// Tx is a team within one transaction.
type Tx struct {
	store.Team
	desk *Service
	tx   *store.Tx
	now  time.Time
	// current is the session whose transaction this is. It is never stopped from here: it ends by itself.
	current store.SessionKey
	halted  []store.SessionKey
}

// With changes a team, and then wakes whoever has work. If change fails with a Refusal, it has written nothing.
func (d *Service) With(tx *store.Tx, name store.TeamName, change func(*Tx) error) error {
	return d.within(tx, name, "", change)
}

func (d *Service) within(tx *store.Tx, name store.TeamName, current store.SessionKey, change func(*Tx) error) error {
	team, err := Find(tx, name)
	if err != nil {
		return err
	}
	return d.sit(tx, team, current, change)
}

func (d *Service) sit(tx *store.Tx, team store.Team, current store.SessionKey, change func(*Tx) error) error {
	s := &Tx{Team: team, desk: d, tx: tx, now: time.Now(), current: current}
	if err := change(s); err != nil {
		return err
	}
	tx.AfterCommit(d.changed.Raise)
	return errors.Join(s.wake(), tx.SaveTeam(s.Team))
}

// stopHalted ends the turns of halted members. It comes before anyone is woken, or it would end their next turns too.
func (s *Tx) stopHalted() error {
	if len(s.halted) == 0 {
		return nil
	}
	err := s.tx.SaveTeam(s.Team) // ending a turn comes back to Conclude, which must find its member asleep
	for _, session := range s.halted {
		if session != s.current && err == nil {
			_, err = s.desk.Runner.Stop(s.tx, session, func(store.Item, bool) bool { return true })
		}
	}
	s.halted = nil
	return err
}

// ReviewAll holds the teams that agents have formed to a changed config.
func (d *Service) ReviewAll(tx *store.Tx) error {
	open, err := tx.LatestTeams(0)
	for _, team := range open {
		if team.State == store.Active && team.Reason != "" {
			err = errors.Join(err, d.sit(tx, team, "", func(*Tx) error { return nil }))
		}
	}
	return err
}

// Find reads a team that must exist.
func Find(tx *store.Tx, name store.TeamName) (store.Team, error) {
	team, found, err := tx.Team(name)
	if !found && err == nil {
		err = refuse("there is no team %q; `roost team list` shows them", name)
	}
	return team, err
}

// Await asks done now, and again after each change to any team, until it holds.
func (d *Service) Await(ctx context.Context, done func() (bool, error)) error {
	for {
		changed := d.changed.Next()
		if finished, err := done(); finished || err != nil {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Tx) mustBeActive() error {
	if s.State != store.Active {
		return refuse("the team %s has ended", s.Name)
	}
	return nil
}

// commands reports whether someone may do what only the lead and the operator may.
func (s *Tx) commands(who store.MemberName) bool { return who == s.Lead || who == store.Operator }

func isRefusal(err error) bool {
	_, refused := errors.AsType[Refusal](err)
	return refused
}
