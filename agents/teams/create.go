package teams

import (
	"cmp"
	"slices"
	"strings"

	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// newTeam checks a draft, whose Members begin with the lead, and fills in the rest.
// It needs no store, so a team can be refused before its git branch is made.
func newTeam(c *config.Config, draft store.Team) (store.Team, error) {
	if err := config.CheckName(string(draft.Name)); err != nil {
		return store.Team{}, invalid.Wrap(err)
	}
	lead := draft.Members[0]
	team := draft
	team.State = store.Active
	team.Lead = cmp.Or(lead.Name, store.MemberName(lead.Agent))
	team.Limits = c.Agents.Entries[lead.Agent].Team.Limits
	team.Request.Origin.Team = team.Name
	team.Members = nil
	for _, m := range draft.Members {
		if _, err := enrol(c, &team, m); err != nil {
			return store.Team{}, err
		}
	}
	if err := checkTalk(&team); err != nil {
		return store.Team{}, err
	}
	return team, nil
}

func checkTalk(team *store.Team) error {
	for _, entry := range team.Talk {
		if entry == string(Everyone) {
			continue
		}
		a, b, _ := strings.Cut(entry, ":")
		if team.Member(store.MemberName(a)) == nil || team.Member(store.MemberName(b)) == nil {
			return invalid.Errorf(`%q in talk is neither "all" nor two members, like "a:b"`, entry)
		}
	}
	return nil
}

func checkNameIsFree(tx *store.Tx, name store.TeamName) error {
	_, exists, err := tx.Team(name)
	if err != nil {
		return err
	}
	if exists {
		return invalid.Errorf("there is already a team %q; `roost team cleanup %[1]s` removes it", name)
	}
	return nil
}

// create stores a team from newTeam, and calls start to put it to work.
func (s *Service) create(tx *store.Tx, team store.Team, start func(*Tx) error) error {
	if err := checkNameIsFree(tx, team.Name); err != nil {
		return err
	}
	team.Created = tx.Now()
	team.Members = slices.Clone(team.Members) // the transaction may run again
	return s.newTx(tx, team, team.Members[0].Session).run(func(t *Tx) error {
		if err := t.log("", strings.TrimSpace("The team was formed. "+t.Reason)); err != nil {
			return err
		}
		for _, m := range t.Members {
			if err := t.saveMembership(m); err != nil {
				return err
			}
		}
		return start(t)
	})
}
