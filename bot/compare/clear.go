package compare

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"roost/agents/teams"
	"roost/bot/access"
	"roost/channels"
	"roost/config"
	"roost/store"
)

func trialSession(agent config.AgentID, name string) store.SessionKey {
	return store.SessionOf(agent, channels.Account{Platform: channels.Terminal, ID: channels.AccountID(name)}.String())
}

// trialRuns lists a trial's request and then all that stems from it, or nothing if it has left no record.
func trialRuns(tx *store.Tx, name string) ([]store.Run, error) {
	runs, err := tx.Runs(1, func(run store.Run) bool { return run.Root == 0 && run.Session == trialSession(run.Agent, name) })
	if len(runs) == 0 {
		return nil, err
	}
	return tx.WholeTree(runs[0].ID)
}

// clearTrial stops what is left of a trial's work, and erases its histories, memories and files.
func (g *Service) clearTrial(name string) error {
	c := g.Current.Config()
	err := g.Store.Update(func(tx *store.Tx) (err error) {
		for id := range c.Agents.Entries {
			err = errors.Join(err, g.Tasks.Halt(tx, c, trialSession(id, name)))
			memories, unread := tx.Memories(id, []store.Scope{store.TrialScope(name)}, -1)
			err = errors.Join(err, unread)
			for _, memory := range memories {
				err = errors.Join(err, tx.ForgetMemory(memory))
			}
		}
		runs, unread := trialRuns(tx, name)
		for _, run := range runs {
			err = errors.Join(err, teams.Forget(tx, c.Home, run.ID), tx.DeleteSession(run.Session))
		}
		return errors.Join(err, unread)
	})
	if err != nil {
		return err
	}
	return os.RemoveAll(c.Home.TrialDir(name))
}

// ClearTrials clears the trials that the last process left unfinished. Nobody waits for their results.
func (g *Service) ClearTrials() {
	left, err := os.ReadDir(g.Current.Config().Home.TrialDir(""))
	for _, trial := range left {
		if strings.HasPrefix(trial.Name(), access.TrialPrefix) {
			err = errors.Join(err, g.clearTrial(trial.Name()))
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		g.Log.Warn("could not clear what roost compare left behind", "error", err)
	}
}
