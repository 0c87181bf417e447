package agents

import (
	"slices"
	"time"

	"roost/store"
)

// This file keeps a wait for people from using up a team's time. The wait may be a member's own, or that of its sub-agents.

// pauseTeamClock tells the team of a parked turn, if it has one, whether the turn's member now only waits for people.
func (t *turn) pauseTeamClock() error {
	if t.ClockPaused || slices.ContainsFunc(t.Calls, func(call store.Call) bool { return call.Wait.ForTeam }) {
		return nil
	}
	if t.Items[0].Origin.Team == "" {
		if isMember, err := inTeam(t.runner.store, t.Run.Session); !isMember || err != nil {
			return err
		}
	}
	deadline := postponed(t.Items[0].Deadline, longestWait(t.Calls))
	return t.save(func(tx *store.Tx) error { return t.setClockPaused(tx, true, deadline) })
}

// longestWait is how long the calls may yet wait for people. A wait for a task has no end of its own.
func longestWait(calls []store.Call) time.Duration {
	var longest time.Duration
	for _, call := range calls {
		if !call.Wait.Until.IsZero() {
			longest = max(longest, time.Until(call.Wait.Until))
		}
	}
	return longest
}

func postponed(deadline time.Time, by time.Duration) time.Time {
	if deadline.IsZero() {
		return deadline
	}
	return deadline.Add(by)
}

// setClockPaused records that the turn has parked or resumed. A member's deadline is up to its team.
// A sub-agent's becomes the one given: it is put off by the longest wait, and then brought forward by what is left of that.
func (t *turn) setClockPaused(tx *store.Tx, paused bool, deadline time.Time) error {
	t.ClockPaused = paused
	item := &t.Items[0]
	line, err := lineToMember(tx, *item)
	if err != nil || len(line) == 0 {
		return err
	}
	if tasks := line[:len(line)-1]; len(tasks) > 0 {
		item.Deadline = deadline
		if err := moveDeadlines(tx, tasks, deadline); err != nil {
			return err
		}
	}
	member := line[len(line)-1]
	waiting := false
	if paused {
		if waiting, err = awaitsOnlyPeople(tx, member.Session); err != nil {
			return err
		}
	}
	hadNoDeadline := member.Deadline.IsZero()
	member.Deadline, err = t.runner.parts.Teams.AwaitApproval(tx, member, waiting)
	if err != nil || !tx.Pending(member) { // the team may have just reached a limit, and stopped the member
		return err
	}
	if member.ID == item.ID {
		item.Deadline = member.Deadline
	} else if hadNoDeadline && !member.Deadline.IsZero() {
		if err := tx.Wake(member.Session); err != nil { // to set its alarm
			return err
		}
	}
	return extendCaller(tx, member)
}

// lineToMember lists an item and those that wait for it, up to a team member's. It is empty if no member waits.
func lineToMember(tx *store.Tx, item store.Item) ([]store.Item, error) {
	line := []store.Item{item}
	for {
		if _, isMember, err := tx.Membership(item.Session); isMember || err != nil {
			return line, err
		}
		if item.Spec == nil || item.Spec.Background {
			return nil, nil
		}
		caller, found, err := callerOf(tx, item)
		if !found || err != nil {
			return nil, err
		}
		item = caller
		line = append(line, item)
	}
}

// moveDeadlines gives the first of some tasks a deadline, and makes the others, which wait for it, last as long.
func moveDeadlines(tx *store.Tx, tasks []store.Item, deadline time.Time) error {
	for i, task := range tasks {
		if i > 0 && !task.Deadline.Before(deadline) {
			continue
		}
		task.Deadline = deadline
		if err := extendCaller(tx, task); err != nil {
			return err
		}
	}
	return nil
}

// awaitsOnlyPeople reports that a session's turn can do nothing until a person answers, and neither can its sub-agents.
func awaitsOnlyPeople(tx *store.Tx, session store.SessionKey) (bool, error) {
	inbox, err := tx.Inbox(session)
	if err != nil {
		return false, err
	}
	turn, err := tx.OpenTurn(session, inbox)
	if err != nil || turn == nil || !turn.Parked() {
		return false, err
	}
	subtasks, err := tx.Subtasks(session)
	if err != nil {
		return false, err
	}
	for _, call := range turn.Calls {
		if call.State != store.Waiting || tx.HasAsk(call.Wait.Ticket) {
			continue
		}
		i := slices.IndexFunc(subtasks, func(s store.Subtask) bool { return s.Item.ID == call.Wait.Ticket })
		if i < 0 { // it waits for its team, or its answer has come
			return false, nil
		}
		if !subtasks[i].Running { // it waits for a sibling's place
			continue
		}
		if waits, err := awaitsOnlyPeople(tx, subtasks[i].Item.Session); !waits || err != nil {
			return false, err
		}
	}
	return true, nil
}
