package teams

import (
	"cmp"
	"errors"
	"os"

	"roost/agents/workspace"
	"roost/config"
	"roost/store"
)

// close stops the members, and leaves the lead one last turn.
func (s *Tx) close(cause string) error {
	s.State, s.Cause = store.Closing, cause
	return errors.Join(s.haltMembers(), s.log("", "The team is stopping: "+cause+"."))
}

func (s *Tx) haltMembers() (err error) {
	for _, m := range s.present()[1:] {
		err = errors.Join(err, s.halt(m, "was stopped"))
	}
	return err
}

// Stop ends a team now. A lead that someone is waiting on still gets to tell them, unless the team is stopping already.
func (s *Tx) Stop() error {
	if s.State == store.Active && s.Member(s.Lead).Awake && s.Request.ReplyTo.Platform != "" {
		return s.close("its operator stopped it")
	}
	return s.Abort()
}

// Abort ends a team now, its lead's turn included.
func (s *Tx) Abort() error {
	if s.State == store.Ended {
		return nil
	}
	s.Cause = cmp.Or(s.Cause, "its operator stopped it")
	return errors.Join(s.halt(s.Member(s.Lead), "was stopped"), s.end())
}

func (s *Tx) end() error {
	s.State, s.Ended, s.Ticket = store.Ended, s.now, 0
	err := s.haltMembers()
	lead := s.Member(s.Lead)
	if lead.Awake = false; s.Reason != "" { // its session is a chat, which goes on without the team
		err = errors.Join(err, s.tx.LeaveSeat(lead.Session))
	}
	team := s.Team
	s.tx.AfterCommit(func() {
		if _, err := KeepDeliverables(s.desk.Config().Home, team); err != nil {
			s.desk.Log.Warn("could not move a team's files; `roost team cleanup` tries again", "team", team.Name, "error", err)
		}
	})
	return errors.Join(err, s.log("", "The team has ended."))
}

// Erase deletes an ended team and its members' conversations.
func Erase(tx *store.Tx, name store.TeamName) error {
	team, err := Find(tx, name)
	for _, m := range team.Members {
		if m.Name != team.Lead || team.Reason == "" { // a lead that formed its team sits in a chat
			err = errors.Join(err, tx.LeaveSeat(m.Session), tx.DeleteSession(m.Session))
		}
	}
	return errors.Join(err, tx.DeleteTeam(name))
}

// Forget erases the team that an ended run formed, if any. A coding team stays, since its work may not be merged.
func Forget(tx *store.Tx, home config.Home, run store.Seq) error {
	team, found, err := tx.Team(formedIn(run))
	if !found || team.Reason == "" || team.Repo != nil {
		return err
	}
	tx.AfterCommit(func() { _ = os.Remove(workspace.TeamDir(home, team.Name)) }) // only if its files have been moved out
	return Erase(tx, team.Name)
}

// Abort ends a team now, its lead's turn included.
func (d *Service) Abort(tx *store.Tx, name store.TeamName) error {
	return d.With(tx, name, (*Tx).Abort)
}
