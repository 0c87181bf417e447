package teams

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"roost/internal/excerpt"
	"roost/store"
)

const (
	maxTasks = 10_000
	// maxText bounds a task, a result and a letter. Larger material goes in the team's folder.
	maxText = 64 << 10
)

// Task reads a task that must exist.
func Task(tx *store.Tx, team store.TeamName, id store.TaskID) (store.BoardTask, error) {
	task, found, err := tx.BoardTask(team, id)
	if !found && err == nil {
		err = refuse("%s has no task %d", team, id)
	}
	return task, err
}

func checkText(what, text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return refuse("%s is empty", what)
	case len(text) > maxText:
		return refuse("%s is larger than 64 KiB: put it in a file in the team's folder", what)
	}
	return nil
}

// AddTask puts a task on the board, from its Subject, Owner, Priority and BlockedBy.
func (s *Tx) AddTask(by store.MemberName, task store.BoardTask) (store.BoardTask, error) {
	blockers := task.BlockedBy
	task.ID, task.Team, task.Created, task.Status, task.BlockedBy = s.LastTask+1, s.Name, s.now, store.Pending, nil
	if task.ID > maxTasks {
		return task, refuse("a board holds at most %d tasks", maxTasks)
	}
	if err := cmp.Or(s.mustBeActive(), checkText("the task", task.Subject), s.assign(&task, task.Owner)); err != nil {
		return task, err
	}
	if err := s.block(&task, blockers); err != nil {
		return task, err
	}
	s.LastTask = task.ID
	return task, errors.Join(s.tx.SaveBoardTask(task), s.log(by, fmt.Sprintf("Task %d was added: %s", task.ID, excerpt.Headline(task.Subject))))
}

func (s *Tx) assign(task *store.BoardTask, owner store.MemberName) error {
	if owner == "" {
		return nil
	}
	m, err := s.find(owner)
	if err == nil {
		task.Owner = m.Name
	}
	return err
}

// block replaces what a task waits for. It writes only once all of it has been checked.
func (s *Tx) block(task *store.BoardTask, ids []store.TaskID) error {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	var blockers []store.BoardTask
	for _, id := range ids {
		blocker, err := Task(s.tx, s.Name, id)
		if err != nil {
			return err
		}
		if cycle := s.path(*task, id, map[store.TaskID]bool{}); cycle != nil {
			return refuse("that would be a cycle: %s", strings.ReplaceAll(strings.Trim(fmt.Sprint(append(cycle, id)), "[]"), " ", " → "))
		}
		blockers = append(blockers, blocker)
	}
	task.BlockedBy, task.Status = ids, store.Pending
	for _, blocker := range blockers {
		if blocker.Status != store.Completed {
			task.Status = store.Blocked
		}
		if !slices.Contains(blocker.Blocks, task.ID) {
			blocker.Blocks = append(blocker.Blocks, task.ID)
			if err := s.tx.SaveBoardTask(blocker); err != nil {
				return err
			}
		}
	}
	return nil
}

// path finds the tasks by which one comes to wait for another, from the one that waits back to it.
func (s *Tx) path(from store.BoardTask, waiter store.TaskID, seen map[store.TaskID]bool) []store.TaskID {
	if from.ID == waiter {
		return []store.TaskID{waiter}
	}
	for _, id := range from.Blocks {
		if next, _, _ := s.tx.BoardTask(s.Name, id); !seen[id] && slices.Contains(next.BlockedBy, from.ID) {
			seen[id] = true
			if rest := s.path(next, waiter, seen); rest != nil {
				return append(rest, from.ID)
			}
		}
	}
	return nil
}

// Change is an update to a task. What is left out stays as it is.
type Change struct {
	Status    store.TaskStatus `json:"status,omitempty"`
	Result    string           `json:"result,omitempty"`
	Owner     store.MemberName `json:"owner,omitempty"`
	Priority  *int             `json:"priority,omitempty"`
	BlockedBy []store.TaskID   `json:"blockedBy,omitzero"`
}

// Update applies a change that by is allowed to make.
func (s *Tx) Update(by store.MemberName, id store.TaskID, change Change) (store.BoardTask, error) {
	task, err := Task(s.tx, s.Name, id)
	if err == nil {
		err = s.checkUpdate(by, task, change)
	}
	if err = cmp.Or(err, s.assign(&task, change.Owner)); err != nil {
		return task, err
	}
	task.Result, task.Priority = cmp.Or(change.Result, task.Result), *cmp.Or(change.Priority, &task.Priority)
	switch {
	case change.Status == store.InProgress:
		err = s.claim(&task, by)
	case change.Status.Over():
		err = s.finish(&task, by, change.Status)
	case change.Status == store.Pending || change.BlockedBy != nil:
		blockers := task.BlockedBy
		if change.BlockedBy != nil {
			blockers = change.BlockedBy
		}
		if task.Status.Over() {
			task.Attempts = 0
		}
		if err = s.block(&task, blockers); err == nil {
			err = s.letGo(&task, by)
			task.Holder = ""
		}
	}
	if err != nil {
		return task, err
	}
	return task, s.tx.SaveBoardTask(task)
}

func (s *Tx) checkUpdate(by store.MemberName, task store.BoardTask, change Change) error {
	holds, operator := task.Status == store.InProgress && task.Holder == by, by == store.Operator
	finishing := change.Status == store.Completed || change.Status == store.TaskFailed
	if len(change.Result) > maxText {
		return checkText("the result", change.Result)
	}
	switch {
	case s.State != store.Active && !operator:
		return s.mustBeActive()
	case task.Status == store.Completed && (change.Status != "" && change.Status != store.Completed || change.BlockedBy != nil || !operator):
		return refuse("task %d is completed, and others may have built on it: add a new task instead", task.ID)
	case change.Status == store.Blocked:
		return refuse("a task is blocked by naming what it waits for")
	case change.BlockedBy != nil && change.Status != "" && change.Status != store.Pending:
		return refuse("change what a task waits for and its status one at a time")
	case task.Status == store.Blocked && (finishing || change.Status == store.InProgress):
		return refuse("task %d is blocked: it waits for %s", task.ID, strings.Trim(fmt.Sprint(task.BlockedBy), "[]"))
	case task.Status.Over() && (finishing || change.Status == store.InProgress) && change.Status != task.Status:
		return refuse("task %d is %s: make it pending first", task.ID, task.Status)
	case change.Status == store.InProgress && task.Status == store.InProgress && (!holds || operator):
		return refuse("task %d is already held by %s", task.ID, task.Holder)
	case change.Status == store.InProgress && !s.commands(by) && task.Owner != "" && task.Owner != by:
		return refuse("task %d is meant for %s", task.ID, task.Owner)
	case finishing && !holds && !operator:
		return refuse("only whoever holds task %d can finish it", task.ID)
	case !s.commands(by) && (change.Status == store.Cancelled || change.Owner != "" || change.Priority != nil || change.BlockedBy != nil):
		return refuse("only the lead can cancel, reassign or reorder tasks")
	case !s.commands(by) && !holds && change.Status != store.InProgress:
		return refuse("you do not hold task %d", task.ID)
	}
	return nil
}

// claim is atomic because its transaction is: whoever comes second finds the task held.
func (s *Tx) claim(task *store.BoardTask, by store.MemberName) error {
	if m := s.Member(by); m != nil {
		if m.Task == task.ID {
			return nil
		}
		if m.Task != 0 {
			return refuse("finish task %d first", m.Task)
		}
		m.Task = task.ID
	}
	task.Status, task.Holder, task.Started = store.InProgress, by, s.now
	task.Attempts++
	return s.log(by, fmt.Sprintf("Task %d was taken up.", task.ID))
}

// claimNext gives a member the next task that is for them, or for anyone.
func (s *Tx) claimNext(m *store.Member) (*store.BoardTask, error) {
	if s.State != store.Active || m.Task != 0 || m.Leaving {
		return nil, nil
	}
	ready, err := s.tx.ReadyTasks(s.Name, m.Name, 1)
	if len(ready) == 0 && err == nil && s.takesAny(m) {
		ready, err = s.tx.ReadyTasks(s.Name, "", 1)
	}
	if len(ready) == 0 || err != nil {
		return nil, err
	}
	task, err := s.Update(m.Name, ready[0], Change{Status: store.InProgress})
	return &task, err
}

// letGo frees whoever holds a task, and stops their work on it if someone else has taken it away.
func (s *Tx) letGo(task *store.BoardTask, by store.MemberName) error {
	if m := s.Member(task.Holder); m != nil && m.Task == task.ID {
		if m.Task = 0; m.Name != by && m.Name != s.Lead {
			return s.halt(m, "was taken off its task")
		}
	}
	return nil
}

// finish ends a task and unblocks what waited only for it. The sitting then wakes their owners.
func (s *Tx) finish(task *store.BoardTask, by store.MemberName, status store.TaskStatus) error {
	if task.Status == status {
		return nil
	}
	err := s.letGo(task, by)
	if task.Status, task.Holder = status, cmp.Or(task.Holder, by); !task.Started.IsZero() {
		task.Took = s.now.Sub(task.Started)
	}
	err = errors.Join(err, s.tx.SaveBoardTask(*task))
	for _, id := range task.Blocks {
		dependant, unread := Task(s.tx, s.Name, id)
		if err = errors.Join(err, unread); dependant.Status == store.Blocked {
			err = errors.Join(err, s.block(&dependant, dependant.BlockedBy))
			err = errors.Join(err, s.tx.SaveBoardTask(dependant))
		}
	}
	news := strings.TrimSpace(fmt.Sprintf("Task %d (%s) is %s.\n%s", task.ID, excerpt.Headline(task.Subject), status, task.Result))
	switch {
	case by == s.Lead:
		return errors.Join(err, s.log(by, news))
	case status == store.TaskFailed && !s.Request.Began.IsZero():
		return errors.Join(err, s.post(store.Warning, by, s.Lead, news))
	default:
		return errors.Join(err, s.post(store.Notice, by, s.Lead, news))
	}
}

// release puts back the task of a member who could not finish it, until it has had its attempts.
func (s *Tx) release(m *store.Member, why string) error {
	if m.Task == 0 {
		return nil
	}
	task, err := Task(s.tx, s.Name, m.Task)
	if m.Task = 0; err != nil {
		return err
	}
	if task.Attempts >= s.Limits.Attempts && s.State == store.Active {
		task.Result = fmt.Sprintf("Given up after %d attempts; at the last, %s %s.", task.Attempts, m.Name, why)
		return s.finish(&task, m.Name, store.TaskFailed)
	}
	task.Status, task.Holder = store.Pending, ""
	return errors.Join(s.tx.SaveBoardTask(task), s.post(store.Notice, "", s.Lead, fmt.Sprintf("Task %d was released, because %s %s.", task.ID, m.Name, why)))
}
