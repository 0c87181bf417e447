package teams

import (
	"fmt"
	"math"
	"slices"
	"time"

	"roost/agents/model"
	"roost/store"
)

// clockRuns reports that the team has begun on a request, against which the limits count.
func (t *Tx) clockRuns() bool { return !t.Request.Began.IsZero() }

// startClock starts the clock and the tallies, unless they are running.
func (t *Tx) startClock() error {
	if t.clockRuns() {
		return nil
	}
	spent, err := t.tx.TeamUsage(t.Name)
	if err != nil {
		return err
	}
	t.Request.Began = t.tx.Now()
	t.Request.Before = spent
	t.Request.Messages = 0
	t.Request.Rounds = nil
	return nil
}

func (t *Tx) stopClock() { t.Request.Began = time.Time{} }

// stopClockIfDone stops the clock of a standing team that has done its work without its lead.
func (t *Tx) stopClockIfDone() error {
	if t.OneOff || !t.clockRuns() || atWork(&t.Team) {
		return nil
	}
	quiet, err := t.quiet()
	if err != nil {
		return err
	}
	if quiet {
		t.stopClock()
	}
	return nil
}

// deadline is zero while the clock is stopped.
func (t *Tx) deadline() time.Time {
	if !t.clockRuns() {
		return time.Time{}
	}
	return t.Request.Began.Add(t.Limits.Time.Std())
}

// ExtendTime implements agents.Teams.
func (s *Service) ExtendTime(tx *store.Tx, item store.Item, waited time.Duration) error {
	membership, isMember, err := tx.Membership(item.Session)
	if err != nil || !isMember {
		return err
	}
	return s.update(tx, membership.Team, item.Session, func(t *Tx) error {
		if t.State != store.Active || !t.clockRuns() {
			return nil
		}
		awake := func(m *store.Member) bool { return m.State.Awake() }
		switch {
		case membership.Member != t.Lead:
			// A worker's own deadline has moved already. Taking that keeps workers who wait together from adding up.
			return t.postponeDeadline(item.Deadline.Sub(t.deadline()))
		case slices.ContainsFunc(t.workers(), awake): // either they are at work, or their waits count
			return nil
		default:
			return t.postponeDeadline(waited)
		}
	})
}

// postponeDeadline sets the team's clock back, at most to its start, and has a parked lead wait that much longer.
func (t *Tx) postponeDeadline(by time.Duration) error {
	if by <= 0 {
		return nil
	}
	used := t.tx.Now().Sub(t.Request.Began)
	t.Request.Began = t.Request.Began.Add(min(by, used))

	inbox, err := t.tx.Inbox(t.lead().Session)
	if err != nil {
		return err
	}
	turn, err := t.tx.OpenTurn(t.lead().Session, inbox)
	if err != nil || turn == nil {
		return err
	}
	i := slices.IndexFunc(turn.Calls, func(call store.Call) bool { return call.State == store.Waiting && call.Wait.Ticket == t.Ticket })
	if i < 0 {
		return nil
	}
	turn.Calls[i].Wait.Until = t.deadline()
	return t.tx.SaveTurn(turn)
}

// BudgetLeft implements agents.Teams.
func (s *Service) BudgetLeft(tx *store.Tx, name store.TeamName) (model.Budget, error) {
	team, found, err := tx.Team(name)
	if err != nil {
		return model.Budget{}, err
	}
	if !found || team.Request.Began.IsZero() {
		return model.Budget{Tokens: math.MaxInt, Dollars: math.Inf(1)}, nil
	}
	spent, err := tx.TeamUsage(name)
	if err != nil {
		return model.Budget{}, err
	}
	before := team.Request.Before
	return model.Budget{Tokens: team.Limits.Tokens + before.Tokens(), Dollars: team.Limits.Dollars + before.Dollars}.Less(spent), nil
}

// limitReached says why the team must stop, or is empty.
func (t *Tx) limitReached() (cause string, err error) {
	if !t.clockRuns() {
		return "", nil
	}
	spent, err := t.tx.TeamUsage(t.Name)
	if err != nil {
		return "", err
	}
	before := t.Request.Before
	switch {
	case formedByAgent(&t.Team) && !t.config.Agents.Entries[t.lead().Agent].Team.Enabled:
		return "teams were switched off", nil
	case spent.Tokens()-before.Tokens() >= t.Limits.Tokens:
		return fmt.Sprintf("it reached the limit of %d tokens", t.Limits.Tokens), nil
	case spent.Dollars-before.Dollars >= t.Limits.Dollars:
		return fmt.Sprintf("it reached the limit of $%g", t.Limits.Dollars), nil
	case !t.tx.Now().Before(t.deadline()):
		return fmt.Sprintf("it reached the time limit of %s", t.Limits.Time), nil
	}
	return "", nil
}

// enforceLimits closes an active team that has reached a limit.
func (t *Tx) enforceLimits() error {
	if t.State != store.Active {
		return nil
	}
	cause, err := t.limitReached()
	if err != nil || cause == "" {
		return err
	}
	return t.close(cause)
}

// countLetters adds letters to the team's tallies, and names the limit that they would pass, if any.
func (t *Tx) countLetters(from store.MemberName, receivers []store.MemberName) (cause string) {
	if t.Request.Rounds == nil {
		t.Request.Rounds = map[string]int{}
	}
	for _, to := range receivers {
		if t.Request.Rounds[pair(from, to)] >= t.Limits.Rounds {
			return fmt.Sprintf("%s and %s reached the limit of %d rounds", from, to, t.Limits.Rounds)
		}
		if t.Request.Messages >= t.Limits.Messages {
			return fmt.Sprintf("it reached the limit of %d messages", t.Limits.Messages)
		}
		t.Request.Rounds[pair(from, to)]++
		t.Request.Messages++
	}
	return ""
}
