package bot

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"roost/agents/teams"
	"roost/channels"
	"roost/config"
	"roost/store"
)

// trialPrefix starts the name of a trial, which is also that of its terminal session and its folder.
const trialPrefix = "compare-trial-"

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
func (g *Gateway) clearTrial(name string) error {
	c := g.Config()
	err := g.store.Update(func(tx *store.Tx) (err error) {
		for id := range c.Agents.Entries {
			err = errors.Join(err, g.halt(tx, trialSession(id, name)))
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

// clearTrials clears the trials that the last process left unfinished. Nobody waits for their results.
func (g *Gateway) clearTrials() {
	left, err := os.ReadDir(g.Config().Home.TrialDir(""))
	for _, trial := range left {
		if strings.HasPrefix(trial.Name(), trialPrefix) {
			err = errors.Join(err, g.clearTrial(trial.Name()))
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		g.log.Warn("could not clear what roost compare left behind", "error", err)
	}
}
