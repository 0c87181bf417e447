package teams

import (
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// Tx is one transaction on a team. Its exported methods are the moves that members and the operator can make.
type Tx struct {
	view

	service *Service
	config  *config.Config
	// caller is the session whose turn runs this transaction. That turn is never stopped from here: it ends by itself.
	caller store.SessionKey
	// halted lists the sessions whose turns are to be stopped before anyone is woken.
	halted []store.SessionKey
}

func (s *Service) newTx(tx *store.Tx, team store.Team, caller store.SessionKey) *Tx {
	return &Tx{view: view{Team: &team, tx: tx}, service: s, config: s.Config(), caller: caller}
}

// run makes a change, wakes whoever has work, and stores the team.
func (t *Tx) run(change func(*Tx) error) error {
	if err := change(t); err != nil {
		return err
	}
	if err := (dispatcher{t}).dispatch(); err != nil {
		return err
	}
	t.tx.Raise(store.TeamsChanged)
	return t.tx.SaveTeam(*t.Team)
}

func (t *Tx) checkActive() error {
	if t.State != store.Active {
		return invalid.Errorf("the team %s has ended", t.Name)
	}
	return nil
}

// formedByAgent reports that a team's lead formed it from a chat or a job, whose session outlives the team.
func formedByAgent(team *store.Team) bool { return team.Reason != "" }
