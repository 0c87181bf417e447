package teams

import (
	"fmt"
	"time"

	"roost/store"
)

// deadline is zero until the team has started work.
func deadline(team *store.Team) time.Time {
	if team.Request.Began.IsZero() {
		return time.Time{}
	}
	return team.Request.Began.Add(team.Limits.Time.Std())
}

func (s *Tx) overLimit() (string, error) {
	if s.Request.Began.IsZero() {
		return "", nil
	}
	spent, err := s.tx.TeamUsage(s.Name)
	switch before := s.Request.Before; {
	case s.Reason != "" && !s.desk.Config().Agents.Entries[s.Members[0].Agent].Team.Enabled:
		return "teams were switched off", err
	case spent.Tokens()-before.Tokens() >= s.Limits.Tokens:
		return fmt.Sprintf("it reached the limit of %d tokens", s.Limits.Tokens), err
	case spent.Dollars-before.Dollars >= s.Limits.Dollars:
		return fmt.Sprintf("it reached the limit of $%g", s.Limits.Dollars), err
	case !s.now.Before(deadline(&s.Team)):
		return fmt.Sprintf("it reached the time limit of %s", s.Limits.Time), err
	}
	return "", err
}

// begin starts the clock and the tallies, unless they are running.
func (s *Tx) begin() (err error) {
	if s.Request.Began.IsZero() {
		s.Request.Began, s.Request.Messages, s.Request.Rounds = s.now, 0, nil
		s.Request.Before, err = s.tx.TeamUsage(s.Name)
	}
	return err
}

// rest stops the clock of a standing team that has done what it was woken for without its lead.
func (s *Tx) rest() error {
	if s.OneOff || s.Request.Began.IsZero() || AtWork(s.Team) {
		return nil
	}
	quiet, err := s.quiet()
	if quiet {
		s.Request.Began = time.Time{}
	}
	return err
}

// count adds letters to the team's tallies, and names the limit that they would pass.
func (s *Tx) count(from store.MemberName, receivers []store.MemberName) (over string) {
	if s.Request.Rounds == nil {
		s.Request.Rounds = map[string]int{}
	}
	for _, to := range receivers {
		pair := string(from) + ":" + string(to)
		if s.Request.Rounds[pair] >= s.Limits.Rounds {
			return fmt.Sprintf("%s and %s reached the limit of %d rounds", from, to, s.Limits.Rounds)
		}
		if s.Request.Messages >= s.Limits.Messages {
			return fmt.Sprintf("it reached the limit of %d messages", s.Limits.Messages)
		}
		s.Request.Rounds[pair]++
		s.Request.Messages++
	}
	return ""
}
