package teams

import (
	"cmp"
	"os"

	"roost/agents/exposure"
	"roost/agents/workspace"
	"roost/config"
	"roost/store"
)

const causeOperator = "its operator stopped it"

// stop ends a team for the operator, with no further model call. Whoever waits for the lead gets what the board holds.
func (s *Service) stop(tx *store.Tx, name store.TeamName) error {
	team, err := Find(tx, name)
	if err != nil || team.State == store.Ended {
		return err
	}
	if lead := team.Members[0]; lead.State.Awake() {
		team.Cause = causeOperator
		if err := tx.SaveTeam(team); err != nil {
			return err
		}
		// The end of the lead's turn ends the team. Messages that are queued behind that turn stay.
		ofTeam := func(item store.Item, begun bool) bool { return begun || item.Kind == store.Teamwork }
		if _, err := s.Runner.Stop(tx, lead.Session, ofTeam); err != nil {
			return err
		}
	}
	return s.Abort(tx, name)
}

// Abort ends a team now, its lead's turn included.
func (t *Tx) Abort() error {
	if t.State == store.Ended {
		return nil
	}
	t.Cause = cmp.Or(t.Cause, causeOperator)
	if err := t.halt(t.lead(), interrupted, "was stopped"); err != nil {
		return err
	}
	return t.end()
}

// close stops the members, and leaves the lead one last turn.
func (t *Tx) close(cause string) error {
	t.State = store.Closing
	t.Cause = cause
	if err := t.haltWorkers(); err != nil {
		return err
	}
	return t.log("", "The team is stopping: "+cause+".")
}

// end ends a team whose lead has no turn any more.
func (t *Tx) end() error {
	t.State = store.Ended
	t.Ended = t.tx.Now()
	t.Ticket = 0
	if err := t.haltWorkers(); err != nil {
		return err
	}
	if formedByAgent(t.Team) {
		if err := t.tx.RemoveMembership(t.lead().Session); err != nil {
			return err
		}
	}
	team := *t.Team
	if exposure.OfTeam(&team) {
		if err := t.tx.MarkOutside(t.config.Home, deliverablesDir(t.config.Home, team)); err != nil {
			return err
		}
	}
	t.tx.AfterCommit(func() { t.service.keepFiles(t.config.Home, team) })
	return t.log("", "The team has ended.")
}

func (t *Tx) haltWorkers() error {
	for _, m := range t.workers() {
		if err := t.halt(m, interrupted, "was stopped"); err != nil {
			return err
		}
	}
	return nil
}

// halt ends whatever a member is doing: its turn, its questions and its hold on a task.
// why completes a sentence that begins with the member's name.
func (t *Tx) halt(m *store.Member, e event, why string) error {
	if m.State.Awake() && m.Session != t.caller {
		t.halted = append(t.halted, m.Session)
	}
	apply(m, e)
	if err := t.cancelWaits(m, why); err != nil {
		return err
	}
	return t.release(m, why)
}

// erase deletes an ended team and its members' conversations.
func erase(tx *store.Tx, name store.TeamName) error {
	team, err := Find(tx, name)
	if err != nil {
		return err
	}
	for _, m := range team.Members {
		if m.Name == team.Lead && formedByAgent(&team) {
			continue
		}
		if err := tx.RemoveMembership(m.Session); err != nil {
			return err
		}
		if err := tx.DeleteSession(m.Session); err != nil {
			return err
		}
	}
	return tx.DeleteTeam(name)
}

// Forget erases the team that an ended run formed, if any. A coding team stays, since its work may not be merged.
func Forget(tx *store.Tx, home config.Home, run store.Seq) error {
	team, found, err := tx.Team(nameOfTeamFormedIn(run))
	if err != nil {
		return err
	}
	if !found || !formedByAgent(&team) || team.Repo != nil {
		return nil
	}
	// Remove fails, and the folder stays, unless the team's files have been moved out.
	tx.AfterCommit(func() { _ = os.Remove(workspace.TeamDir(home, team.Name)) })
	return erase(tx, team.Name)
}
