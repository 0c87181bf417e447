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

// clearTrial stops what is left of a trial's work, and erases its histories, memories and files.
func (s *Service) clearTrial(name string) error {
	c := s.Current.Config()
	if err := s.Store.Update(func(tx *store.Tx) error { return s.eraseRecords(tx, c, name) }); err != nil {
		return err
	}
	if err := os.RemoveAll(c.Home.TrialDir(name)); err != nil {
		return err
	}
	return s.Store.Update(func(tx *store.Tx) error { return tx.Claims().Release(store.TrialResource(name)) })
}

func (s *Service) eraseRecords(tx *store.Tx, c *config.Config, name string) error {
	for _, agent := range c.Agents.IDs() {
		if err := s.Tasks.Halt(tx, c, trialSession(agent, name)); err != nil {
			return err
		}
		if err := forgetMemories(tx, agent, store.TrialScope(name)); err != nil {
			return err
		}
	}
	runs, err := tx.TrialRuns(name)
	if err != nil {
		return err
	}
	for _, run := range runs {
		if err := teams.Forget(tx, c.Home, run.ID); err != nil {
			return err
		}
		if err := tx.DeleteSession(run.Session); err != nil {
			return err
		}
	}
	return nil
}

func forgetMemories(tx *store.Tx, agent config.AgentID, scope store.Scope) error {
	memories, err := tx.Memories(agent, []store.Scope{scope}, -1)
	if err != nil {
		return err
	}
	for _, memory := range memories {
		if err := tx.ForgetMemory(memory); err != nil {
			return err
		}
	}
	return nil
}

// ClearTrials clears the trials that a process has left unfinished. Nobody waits for their results.
func (s *Service) ClearTrials() {
	const warning = "could not clear what roost compare left behind"
	left, err := os.ReadDir(s.Current.Config().Home.TrialDir(""))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.Log.Warn(warning, "error", err)
	}
	for _, trial := range left {
		if !strings.HasPrefix(trial.Name(), access.TrialPrefix) || s.underWay(trial.Name()) {
			continue
		}
		if err := s.clearTrial(trial.Name()); err != nil {
			s.Log.Warn(warning, "error", err)
		}
	}
}

// underWay reports that a node may still be running a trial. The claim was made before the folder, but perhaps not yet heard of.
func (s *Service) underWay(name string) bool {
	if s.Store.CatchUp() != nil {
		return true
	}
	claimed, err := store.Read(s.Store, func(tx *store.Tx) (bool, error) { return tx.Claims().Claimed(store.TrialResource(name)), nil })
	return claimed || err != nil
}
