package local

import (
	"errors"
	"os"
	"path"

	"roost/agents/workspace"
	"roost/store"
)

// exchangePlace is where an agent's sessions for exchanges are: AGENT/api/NAME.
const exchangePlace = "api"

// forgetExchange stops what is left of an exchange's work, and erases its words and files. What it cost stays on record.
func (g *Service) forgetExchange(session store.SessionKey) error {
	runs, err := store.Write(g.Store, func(tx *store.Tx) ([]store.Run, error) {
		state, err := tx.Session(session)
		err = errors.Join(err, g.Tasks.Halt(tx, g.Current.Config(), session))
		runs, unread := tx.WholeTree(state.Epoch) // the id of its only turn
		for _, run := range runs {
			err = errors.Join(err, tx.DropAside(run.ID))
		}
		return runs, errors.Join(err, unread, tx.EraseTasks(state.Epoch), tx.DeleteSession(session))
	})
	for _, run := range runs {
		g.Runner.Await(run.Session, run.ID) // a tool may still be writing
	}
	scope := store.ExchangeScope(path.Base(string(session)))
	for _, run := range append(runs, store.Run{Agent: session.Agent()}) {
		err = errors.Join(err, os.RemoveAll(workspace.PrivateDir(g.Current.Config().Home, run.Agent, scope)))
	}
	return err
}

// ForgetExchanges clears the exchanges that the last process left unfinished. Their programs have gone.
func (g *Service) ForgetExchanges() {
	for id := range g.Current.Config().Agents.Entries {
		left, err := store.Read(g.Store, func(tx *store.Tx) ([]store.Session, error) {
			return tx.Sessions(string(store.SessionOf(id, exchangePlace, "")), -1)
		})
		for _, session := range left {
			err = errors.Join(err, g.forgetExchange(session.Key))
		}
		if err != nil {
			g.Log.Warn("could not clear what /v1 left behind", "error", err)
		}
	}
}
