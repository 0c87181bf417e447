package local

import (
	"errors"
	"os"
	"path"
	"slices"

	"roost/agents/workspace"
	"roost/channels"
	"roost/channels/terminal"
	"roost/config"
	"roost/store"
)

// completionPlace is where an agent's sessions for completions are: AGENT/api/NAME.
const completionPlace = "api"

func completionAddress(name string) channels.Address {
	return terminal.AddressOf(terminal.Programs, channels.UserID(name))
}

// clearCompletion stops what is left of a completion's work, and erases its words and files. What it cost stays on record.
func (s *Service) clearCompletion(session store.SessionKey) error {
	c := s.Current.Config()
	runs, err := store.Write(s.Store, func(tx *store.Tx) ([]store.Run, error) { return s.eraseRecords(tx, c, session) })
	errs := []error{err} // the files go even if the records could not
	agents := []config.AgentID{session.Agent()}
	for _, run := range runs {
		s.Runner.Await(run.Session, run.ID) // a tool may still be writing
		agents = append(agents, run.Agent)
	}
	scope := store.ExchangeScope(path.Base(string(session)))
	for _, agent := range agents {
		errs = append(errs, os.RemoveAll(workspace.PrivateDir(c.Home, agent, scope)))
	}
	return errors.Join(errs...)
}

// eraseRecords returns the runs that worked on the completion.
func (s *Service) eraseRecords(tx *store.Tx, c *config.Config, key store.SessionKey) ([]store.Run, error) {
	session, err := tx.Session(key)
	if err != nil {
		return nil, err
	}
	request := session.Epoch // the id of its only turn
	if err := s.Tasks.Halt(tx, c, key); err != nil {
		return nil, err
	}
	runs, err := tx.WholeTree(request)
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		if err := tx.DropDeadLetter(run.ID); err != nil {
			return nil, err
		}
	}
	if err := tx.EraseTasks(request); err != nil {
		return nil, err
	}
	return runs, tx.DeleteSession(key)
}

// ClearCompletions clears the completions that a process has left unfinished. Their programs have gone.
func (s *Service) ClearCompletions() {
	for agent := range s.Current.Config().Agents.Entries {
		if err := s.clearCompletionsOf(agent); err != nil {
			s.Log.Warn("could not clear what /v1 left behind", "error", err)
		}
	}
}

func (s *Service) clearCompletionsOf(agent config.AgentID) error {
	left, err := store.Read(s.Store, func(tx *store.Tx) ([]store.Session, error) {
		sessions, err := tx.Sessions(string(store.SessionOf(agent, completionPlace, "")), -1)
		return slices.DeleteFunc(sessions, func(session store.Session) bool {
			return tx.Claims().Claimed(store.LineResource(completionAddress(path.Base(string(session.Key)))))
		}), err
	})
	if err != nil {
		return err
	}
	var errs []error
	for _, session := range left {
		errs = append(errs, s.clearCompletion(session.Key))
	}
	return errors.Join(errs...)
}
