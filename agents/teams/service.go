// Package teams lets agents share a board and write to each other, within limits.
//
// A team is a roster, a board and mail, all in the store. It has no goroutine of its own:
// every change is one transaction, which ends by putting an item in the inbox of each
// member who now has something to do. Nobody polls, and an idle member costs nothing.
//
//   - [Tx] is that transaction, and holds the moves: board.go, tasks.go, mail.go, roster.go and plans.go.
//     A view reads the team, a clock measures it against its limits, and a dispatcher wakes its members.
//     member.go is a member's state machine.
//   - [Service] is the runtime's side: the hooks in a member's turn (turns.go, lead.go), and the tool. A briefing
//     is what a member reads, an action what it does with the tool, and a conclusion what comes of its answer.
//   - [Operations] is the side of the operator and of outside commands: operations*.go.
//
// A request that breaks a rule fails with an invalid error before anything is written.
package teams

import (
	"context"
	"log/slog"

	"roost/agents/tools"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// Runner is what teams need of the runner of their members' turns.
type Runner interface {
	// Window is the size of the context of a caller's model, in tokens.
	Window(c *tools.Caller) int
	// Stop ends the turns of a session on the items that pick accepts.
	Stop(tx *store.Tx, session store.SessionKey, pick func(item store.Item, begun bool) bool) ([]store.Item, error)
}

// Service runs all teams.
type Service struct {
	Store  *store.Store
	Runner Runner
	Log    *slog.Logger
	Config func() *config.Config
	// URL is where outside commands reach the gateway.
	URL func() string
}

// Find reads a team that must exist.
func Find(tx *store.Tx, name store.TeamName) (store.Team, error) {
	team, found, err := tx.Team(name)
	if err != nil {
		return store.Team{}, err
	}
	if !found {
		return store.Team{}, invalid.Errorf("there is no team %q; `roost team list` shows them", name)
	}
	return team, nil
}

// ReviewAll applies a changed config to the teams that agents have formed.
func (s *Service) ReviewAll(tx *store.Tx) error {
	open, err := tx.LatestTeams(0)
	if err != nil {
		return err
	}
	for _, team := range open {
		if team.State != store.Active || !formedByAgent(&team) {
			continue
		}
		if err := s.update(tx, team.Name, "", noChange); err != nil {
			return err
		}
	}
	return nil
}

// Abort ends a team now, its lead's turn included.
func (s *Service) Abort(tx *store.Tx, name store.TeamName) error {
	return s.update(tx, name, "", (*Tx).Abort)
}

// update changes a team, and then wakes whoever has work.
// caller is the session whose turn makes the change, or empty.
func (s *Service) update(tx *store.Tx, name store.TeamName, caller store.SessionKey, change func(*Tx) error) error {
	team, err := Find(tx, name)
	if err != nil {
		return err
	}
	return s.newTx(tx, team, caller).run(change)
}

// updateAsCaller is update within the transaction of a member's turn.
func (s *Service) updateAsCaller(tx *store.Tx, c *tools.Caller, change func(*Tx, *store.Member) error) error {
	return s.update(tx, c.Team.Name, c.Item.Session, func(t *Tx) error {
		return change(t, t.Member(c.Member.Name))
	})
}

// commitAsCaller is updateAsCaller in a transaction of its own. It fails if the caller's turn has been stopped.
func (s *Service) commitAsCaller(c *tools.Caller, change func(*Tx, *store.Member) error) error {
	return s.Store.Update(func(tx *store.Tx) error {
		if !tx.Pending(c.Item) {
			return store.ErrTurnOver
		}
		return s.updateAsCaller(tx, c, change)
	})
}

// noChange is for an update whose purpose is to apply the limits.
func noChange(*Tx) error { return nil }

// await calls done now, and again after each change to any team, until done returns true.
func (s *Service) await(ctx context.Context, done func() (bool, error)) error {
	for {
		changed := s.Store.Signal(store.TeamsChanged).Next()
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
