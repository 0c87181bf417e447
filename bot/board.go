package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"roost/agents/teams"
	"roost/config"
	"roost/store"
)

// The operations in this file are also open to a team's outside commands, each as itself.

type seatKey struct{}

// AsMember returns ctx for operations by the holder of a team token, if the token is good.
func (g *Gateway) AsMember(ctx context.Context, token string) (_ context.Context, good bool) {
	var seat store.Seat
	err := g.store.View(func(tx *store.Tx) (err error) { seat, good, err = teams.SeatOf(tx, token); return err })
	return context.WithValue(ctx, seatKey{}, seat), good && err == nil
}

// actor is who carries out an operation on a team. It never comes from the request itself.
func actor(ctx context.Context, team store.TeamName) (store.MemberName, error) {
	seat, member := ctx.Value(seatKey{}).(store.Seat)
	if member && seat.Team != team {
		return "", fmt.Errorf("this token is good only for the team %s", seat.Team)
	}
	return cmp.Or(seat.Member, store.Operator), nil
}

func sit[Out any](ctx context.Context, g *Gateway, team store.TeamName, do func(*teams.Sitting, store.MemberName) (Out, error)) (out Out, err error) {
	by, err := actor(ctx, team)
	if err != nil {
		return out, err
	}
	err = g.store.Update(func(tx *store.Tx) error {
		return g.teams.With(tx, team, func(s *teams.Sitting) (err error) { out, err = do(s, by); return err })
	})
	return out, err
}

func look[Out any](ctx context.Context, g *Gateway, team store.TeamName, read func(*store.Tx, store.Team, store.MemberName) (Out, error)) (Out, error) {
	return store.Read(g.store, func(tx *store.Tx) (out Out, err error) {
		by, forbidden := actor(ctx, team)
		found, err := teams.Find(tx, team)
		if err = cmp.Or(forbidden, err); err != nil {
			return out, err
		}
		return read(tx, found, by)
	})
}

// ErrWouldWait is what an Idle gateway answers to a wait. While it holds the store, nothing can change.
var ErrWouldWait = errors.New("no gateway is running")

func (g *Gateway) awaitTeams(ctx context.Context, done func() (bool, error)) error {
	if g.mode != Idle {
		return g.teams.Await(ctx, done)
	}
	if finished, err := done(); finished || err != nil {
		return err
	}
	return ErrWouldWait
}

// TaskQuery selects a team's tasks.
type TaskQuery struct {
	TeamRef
	Status store.TaskStatus `json:"status,omitempty"`
	Owner  store.MemberName `json:"owner,omitempty"`
}

// Tasks lists a team's tasks.
func (g *Gateway) Tasks(ctx context.Context, q TaskQuery) ([]store.BoardTask, error) {
	return look(ctx, g, q.Team, func(tx *store.Tx, _ store.Team, _ store.MemberName) ([]store.BoardTask, error) {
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

// CreateTask adds a task.
func (g *Gateway) CreateTask(ctx context.Context, n NewTask) (store.BoardTask, error) {
	return sit(ctx, g, n.Team, func(s *teams.Sitting, by store.MemberName) (store.BoardTask, error) {
		return s.AddTask(by, store.BoardTask{Subject: n.Subject, Owner: n.Owner, Priority: n.Priority, BlockedBy: n.BlockedBy})
	})
}

// TaskUpdate is a change to one task.
type TaskUpdate struct {
	TeamRef
	ID store.TaskID `json:"id"`
	teams.Change
}

// UpdateTask changes a task.
func (g *Gateway) UpdateTask(ctx context.Context, u TaskUpdate) (store.BoardTask, error) {
	var by store.MemberName
	team, err := look(ctx, g, u.Team, func(_ *store.Tx, team store.Team, actor store.MemberName) (store.Team, error) {
		by = actor
		return team, nil
	})
	if u.Status == store.Completed && err == nil {
		err = g.teams.SaveWork(ctx, team, by)
	}
	if err != nil {
		return store.BoardTask{}, err
	}
	return sit(ctx, g, u.Team, func(s *teams.Sitting, by store.MemberName) (store.BoardTask, error) {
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
func (g *Gateway) WaitForTasks(ctx context.Context, w TaskWait) (tasks []store.BoardTask, err error) {
	if w.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, w.Timeout.Std())
		defer cancel()
	}
	err = g.awaitTeams(ctx, func() (bool, error) {
		return look(ctx, g, w.Team, func(tx *store.Tx, team store.Team, _ store.MemberName) (bool, error) {
			board, err := tx.Board(w.Team)
			for _, id := range w.IDs {
				_, unknown := teams.Task(tx, w.Team, id)
				err = errors.Join(err, unknown)
			}
			tasks = slices.DeleteFunc(slices.Clone(board), func(t store.BoardTask) bool { return len(w.IDs) > 0 && !slices.Contains(w.IDs, t.ID) })
			moving := slices.ContainsFunc(board, func(t store.BoardTask) bool { return t.Status == store.Pending || t.Status == store.InProgress }) ||
				teams.AtWork(team)
			return !moving || team.State == store.Ended || !slices.ContainsFunc(tasks, func(t store.BoardTask) bool { return !t.Status.Over() }), err
		})
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the tasks were not over within %s", w.Timeout)
	}
	return tasks, err
}

// Letter is mail for a member, for "lead", or for "all".
type Letter struct {
	TeamRef
	To   store.MemberName `json:"to"`
	Text string           `json:"text"`
}

// SendMail sends a letter, and returns a copy for each receiver.
func (g *Gateway) SendMail(ctx context.Context, l Letter) ([]store.Mail, error) {
	sent, err := sit(ctx, g, l.Team, func(s *teams.Sitting, by store.MemberName) ([]store.Mail, error) {
		return s.Send(store.Letter, by, l.To, l.Text)
	})
	if len(sent) == 0 && err == nil {
		err = errors.New("not sent: the team has reached a limit on messages, and is stopping")
	}
	return sent, err
}

// mailbox is whose mail is meant: the actor's own, unless the operator names a member.
func mailbox(team store.Team, by, named store.MemberName) (store.MemberName, error) {
	if named == "lead" {
		named = team.Lead
	}
	switch {
	case named == "" || named == by:
		return by, nil
	case by != store.Operator:
		return "", errors.New("members read only their own mail")
	case team.Member(named) == nil:
		return "", fmt.Errorf("%s has no member %q", team.Name, named)
	}
	return named, nil
}

// PeekMail lists unread mail, and leaves it unread.
func (g *Gateway) PeekMail(ctx context.Context, ref MemberRef) ([]store.Mail, error) {
	return look(ctx, g, ref.Team, func(tx *store.Tx, team store.Team, by store.MemberName) ([]store.Mail, error) {
		name, err := mailbox(team, by, ref.Member)
		if err != nil {
			return nil, err
		}
		return tx.PeekMail(team.Name, name)
	})
}

// MailOrder asks for mail, and with Wait, does not come back without any while the team lasts.
type MailOrder struct {
	MemberRef
	Wait bool `json:"wait,omitempty"`
}

// ReceiveMail takes unread mail.
func (g *Gateway) ReceiveMail(ctx context.Context, o MailOrder) ([]store.Mail, error) {
	if o.Wait {
		err := g.awaitTeams(ctx, func() (bool, error) {
			mail, err := g.PeekMail(ctx, o.MemberRef)
			ended, _ := look(ctx, g, o.Team, func(_ *store.Tx, t store.Team, _ store.MemberName) (bool, error) { return t.State == store.Ended, nil })
			return len(mail) > 0 || ended, err
		})
		if err != nil {
			return nil, err
		}
	}
	return sit(ctx, g, o.Team, func(s *teams.Sitting, by store.MemberName) ([]store.Mail, error) {
		name, err := mailbox(s.Team, by, o.Member)
		if err != nil {
			return nil, err
		}
		return s.Receive(name)
	})
}

// LogQuery asks for a team's log after an entry. With Wait, it waits for one while the team lasts.
type LogQuery struct {
	TeamRef
	After store.Seq `json:"after,omitempty"`
	Wait  bool      `json:"wait,omitempty"`
}

// TeamLog lists a team's letters and events. It is the operator's alone, since it holds everyone's mail.
func (g *Gateway) TeamLog(ctx context.Context, q LogQuery) (log []store.Mail, err error) {
	err = g.awaitTeams(ctx, func() (bool, error) {
		return look(ctx, g, q.Team, func(tx *store.Tx, team store.Team, _ store.MemberName) (_ bool, err error) {
			log, err = tx.TeamLog(q.Team, q.After, -1)
			return len(log) > 0 || !q.Wait || team.State == store.Ended, err
		})
	})
	return log, err
}
