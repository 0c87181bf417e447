package teams

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"roost/config"
	"roost/store"
)

// TaskQuery selects a team's tasks.
type TaskQuery struct {
	TeamRef
	Status store.TaskStatus `json:"status,omitempty"`
	Owner  store.MemberName `json:"owner,omitempty"`
}

func (g *Operations) Tasks(ctx context.Context, q TaskQuery) ([]store.BoardTask, error) {
	return readAsActor(ctx, g, q.Team, func(tx *store.Tx, _ store.Team, _ store.MemberName) ([]store.BoardTask, error) {
		board, err := tx.Board(q.Team)
		return slices.DeleteFunc(board, func(t store.BoardTask) bool {
			return q.Status != "" && t.Status != q.Status || q.Owner != "" && t.Owner != q.Owner
		}), err
	})
}

// NewTask is a task for a team's board.
type NewTask struct {
	TeamRef
	Subject   string           `json:"subject"`
	Owner     store.MemberName `json:"owner,omitempty"`
	Priority  int              `json:"priority,omitempty"`
	BlockedBy []store.TaskID   `json:"blockedBy,omitempty"`
}

func (g *Operations) CreateTask(ctx context.Context, n NewTask) (store.BoardTask, error) {
	return changeAsActor(ctx, g, n.Team, func(s *Tx, by store.MemberName) (store.BoardTask, error) {
		return s.AddTask(by, store.BoardTask{Subject: n.Subject, Owner: n.Owner, Priority: n.Priority, BlockedBy: n.BlockedBy})
	})
}

// TaskUpdate is a change to one task.
type TaskUpdate struct {
	TeamRef
	ID store.TaskID `json:"id"`
	Change
}

func (g *Operations) UpdateTask(ctx context.Context, u TaskUpdate) (store.BoardTask, error) {
	var by store.MemberName
	team, err := readAsActor(ctx, g, u.Team, func(_ *store.Tx, team store.Team, actor store.MemberName) (store.Team, error) {
		by = actor
		return team, nil
	})
	if u.Status == store.Completed && err == nil {
		err = g.desk.SaveWork(ctx, team, by)
	}
	if err != nil {
		return store.BoardTask{}, err
	}
	return changeAsActor(ctx, g, u.Team, func(s *Tx, by store.MemberName) (store.BoardTask, error) {
		return s.Update(by, u.ID, u.Change)
	})
}

// TaskWait names tasks to wait for, or with none, all of a team's.
type TaskWait struct {
	TeamRef
	IDs     []store.TaskID  `json:"ids,omitempty"`
	Timeout config.Duration `json:"timeout,omitzero"`
}

// WaitForTasks returns the tasks once they are over, or once they never will be.
func (g *Operations) WaitForTasks(ctx context.Context, w TaskWait) (tasks []store.BoardTask, err error) {
	if w.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, w.Timeout.Std())
		defer cancel()
	}
	err = g.awaitTeams(ctx, func() (bool, error) {
		return readAsActor(ctx, g, w.Team, func(tx *store.Tx, team store.Team, _ store.MemberName) (bool, error) {
			board, err := tx.Board(w.Team)
			for _, id := range w.IDs {
				_, unknown := Task(tx, w.Team, id)
				err = errors.Join(err, unknown)
			}
			tasks = slices.DeleteFunc(slices.Clone(board), func(t store.BoardTask) bool { return len(w.IDs) > 0 && !slices.Contains(w.IDs, t.ID) })
			moving := slices.ContainsFunc(board, func(t store.BoardTask) bool { return t.Status == store.Pending || t.Status == store.InProgress }) ||
				AtWork(team)
			return !moving || team.State == store.Ended || !slices.ContainsFunc(tasks, func(t store.BoardTask) bool { return !t.Status.Over() }), err
		})
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the tasks were not over within %s", w.Timeout)
	}
	return tasks, err
}
