package agents

import (
	"slices"
	"time"

	"roost/store"
)

// This file keeps a model's outage from using up the time of sub-agents and teams.

// extendDeadline gives back the time that the turn has waited for its model: to the turn, to the tasks above it, and to its team.
func (t *turn) extendDeadline() error {
	if t.Delay == nil {
		return nil
	}
	if timed, err := hasClock(t.runner.store, t.Turn); !timed || err != nil {
		return err
	}
	now := time.Now()
	waited := now.Sub(t.Delay.Counted)
	t.Delay.Counted = now
	item := &t.Items[0]
	if !item.Deadline.IsZero() {
		item.Deadline = item.Deadline.Add(waited)
	}
	return t.saveWait(func(tx *store.Tx) error {
		if err := tx.UpdateItem(*item); err != nil {
			return err
		}
		top, err := extendCallers(tx, *item)
		if err != nil {
			return err
		}
		return t.runner.parts.Teams.ExtendTime(tx, top, waited)
	})
}

// hasClock reports that the turn is bound by a time limit which counts waiting: its own, or its team's.
func hasClock(s *store.Store, turn *store.Turn) (bool, error) {
	if !turn.Items[0].Deadline.IsZero() {
		return true, nil
	}
	return inTeam(s, turn.Run.Session)
}

func inTeam(s *store.Store, session store.SessionKey) (bool, error) {
	return store.Read(s, func(tx *store.Tx) (bool, error) {
		_, isMember, err := tx.Membership(session)
		return isMember, err
	})
}

// extendCallers makes the turns above a task last as long as the task, and returns the item of the topmost.
// A caller takes the task's deadline and not its wait, so that tasks which wait together do not add up.
func extendCallers(tx *store.Tx, task store.Item) (store.Item, error) {
	for task.Spec != nil {
		caller, found, err := callerOf(tx, task)
		if err != nil {
			return store.Item{}, err
		}
		if !found {
			break
		}
		if !caller.Deadline.IsZero() && caller.Deadline.Before(task.Deadline) {
			caller.Deadline = task.Deadline
			if err := extendCaller(tx, caller); err != nil {
				return store.Item{}, err
			}
		}
		task = caller
	}
	return task, nil
}

// callerOf finds the item whose turn handed out a task. The caller of a background task may have ended its turn.
func callerOf(tx *store.Tx, task store.Item) (caller store.Item, found bool, err error) {
	inbox, err := tx.Inbox(task.Spec.Parent)
	if err != nil {
		return store.Item{}, false, err
	}
	i := slices.IndexFunc(inbox, func(item store.Item) bool { return item.ID == task.Spec.ParentRun })
	if i < 0 {
		return store.Item{}, false, nil
	}
	return inbox[i], true, nil
}

// extendCaller stores a caller's new deadline, and passes it on to the caller's tasks that have not started.
func extendCaller(tx *store.Tx, caller store.Item) error {
	subtasks, err := tx.Subtasks(caller.Session)
	if err != nil {
		return err
	}
	for _, subtask := range subtasks {
		if subtask.Running {
			continue
		}
		subtask.Item.Deadline = caller.Deadline
		if err := tx.SaveSubtask(subtask); err != nil {
			return err
		}
	}
	return tx.UpdateItem(caller)
}
