package teams

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"roost/agents"
	"roost/agents/tools"
	"roost/channels"
	"roost/store"
)

// This file is the Desk as the turns of a team's members meet it.

// as changes the caller's team within the caller's own transaction.
func (d *Desk) as(tx *store.Tx, c *tools.Caller, change func(*Sitting, *store.Member) error) error {
	return d.within(tx, c.Team.Name, c.Item.Session, func(s *Sitting) error { return change(s, s.Member(c.Member.Name)) })
}

// Prepare readies an item of a session that has a seat. A wake-up is given its member's
// mail and next task, in the transaction that takes them, so a crash loses neither.
func (d *Desk) Prepare(ctx context.Context, c *tools.Caller) (*agents.Settled, error) {
	if c.Item.Kind != store.Teamwork {
		return d.takeRequest(c)
	}
	resumed, item := c.Item.Text != "", c.Item
	if !resumed {
		err := d.Store.Update(func(tx *store.Tx) error {
			if !tx.Pending(item) {
				return store.ErrTurnOver
			}
			return d.as(tx, c, func(s *Sitting, m *store.Member) (err error) {
				m.Awake = true
				if item.Text, err = s.brief(m); item.Text == "" || err != nil {
					return err
				}
				if err = s.begin(); m.Name != s.Lead {
					item.Deadline = deadline(&s.Team)
				}
				return errors.Join(err, tx.UpdateItem(item))
			})
		})
		if err != nil {
			return nil, err
		}
	}
	if c.Item = item; item.Text == "" {
		return &agents.Settled{Outcome: store.Answered}, nil // someone else was quicker
	}
	if err := d.prepareWorktree(ctx, c); err != nil {
		return &agents.Settled{Outcome: store.Failed, Cause: "had no worktree: " + err.Error()}, ctx.Err()
	}
	if c.Member.Profile == "" {
		return nil, nil
	}
	if resumed {
		return &agents.Settled{Outcome: store.Failed, Cause: "the gateway restarted while it ran"}, nil
	}
	return d.runProgram(ctx, c)
}

// takeRequest puts a team to work for whoever has written to its lead.
func (d *Desk) takeRequest(c *tools.Caller) (*agents.Settled, error) {
	if c.Team.State == store.Ended {
		return &agents.Settled{Outcome: store.Failed, Text: fmt.Sprintf("The team %s has ended.", c.Team.Name), Cause: "the team has ended"}, nil
	}
	return nil, d.Store.Update(func(tx *store.Tx) error {
		if !tx.Pending(c.Item) {
			return store.ErrTurnOver
		}
		return d.as(tx, c, func(s *Sitting, m *store.Member) error {
			m.Awake = true
			// What was queued while no gateway ran may not have been woken.
			var err error
			for _, other := range s.present()[1:] {
				err = errors.Join(err, tx.Wake(other.Session))
			}
			return errors.Join(err, s.serve(c))
		})
	})
}

// serve has the team work under a caller's authority and budget.
func (s *Sitting) serve(c *tools.Caller) error {
	s.Request.From, s.Request.ReplyTo, s.Request.Origin, s.Request.Led = c.Item.From, c.Item.ReplyTo, c.Origin(), true
	s.Request.Origin.Team = s.Name
	return s.begin()
}

// Launch hands a goal to the lead of a team that nobody is chatting with.
func (s *Sitting) Launch(goal string) error {
	lead := s.Member(s.Lead)
	id, err := s.tx.NextSeq()
	item := store.Item{
		ID: id, Kind: store.Teamwork, Session: lead.Session, Agent: lead.Agent, At: s.now, From: s.Request.From, Origin: s.Request.Origin,
		Text: "The goal: " + goal + "\n\nThe members have begun on the tasks below. Add to them only if the goal needs it.\n",
	}
	board, unread := s.overview()
	item.Text += board
	lead.Awake, s.Request.Led, s.Request.Origin.Run = true, true, id
	return errors.Join(err, unread, s.tx.Enqueue(item))
}

// brief takes what a member has been woken for, and is empty if that has gone.
func (s *Sitting) brief(m *store.Member) (string, error) {
	if m.Left || s.State == store.Ended || s.State == store.Closing && m.Name != s.Lead {
		return "", nil
	}
	var (
		task *store.BoardTask
		err  error
	)
	if m.Task == 0 && !m.Leaving && s.State == store.Active {
		task, err = s.claimNext(m)
	}
	if _, wakes := s.tx.HasMail(s.Name, m.Name); err != nil || task == nil && !wakes && m.Name != s.Lead {
		return "", err
	}
	text, err := s.news(m)
	if task == nil || err != nil {
		return text, err
	}
	text += "Your teammates: " + s.teammates(m) + ".\n"
	text += fmt.Sprintf("You now hold task %d: %s\n", task.ID, task.Subject)
	for _, id := range task.BlockedBy {
		earlier, unread := Task(s.tx, s.Name, id)
		text, err = text+fmt.Sprintf("\nIt builds on task %d (%s), by %s:\n%s\n", id, headline(earlier.Subject), earlier.Holder, earlier.Result), errors.Join(err, unread)
	}
	if m.Gate == store.PlanRequired {
		text += "\nFirst submit a plan, with the action plan. You get your writing tools once it is approved.\n"
	}
	return text, err
}

// news is a member's mail. The lead of a team that has fallen quiet also gets the board.
func (s *Sitting) news(m *store.Member) (string, error) {
	mail, err := s.Receive(m.Name)
	text := mailText(mail)
	if m.Name != s.Lead || err != nil || len(mail) == 0 && s.State == store.Active {
		return text, err
	}
	quiet, err := s.quiet()
	if !quiet || err != nil {
		return text, err
	}
	board, err := s.overview()
	return text + "\nNobody is working now.\n" + board, err
}

// Review implements agents.Coordinator.
func (d *Desk) Review(ctx context.Context, c *tools.Caller) (over string, mail bool, err error) {
	if err := d.reportOverlaps(ctx, c); err != nil {
		return "", false, err
	}
	unnoticed := false
	err = d.Store.View(func(tx *store.Tx) (err error) {
		s := Sitting{desk: d, tx: tx, now: time.Now()}
		if s.Team, err = Find(tx, c.Team.Name); err != nil {
			return err
		}
		mail, _ = tx.HasMail(s.Name, c.Member.Name)
		switch {
		case s.State != store.Active:
			over = cmp.Or(s.Cause, "it has ended")
		case s.Member(c.Member.Name).Left:
			over = "this member has left"
		default:
			over, err = s.overLimit()
			unnoticed = over != ""
		}
		return err
	})
	if unnoticed && err == nil { // any sitting will see it
		err = d.Store.Update(func(tx *store.Tx) error { return d.as(tx, c, func(*Sitting, *store.Member) error { return nil }) })
	}
	return over, mail, err
}

// Collect implements agents.Coordinator.
func (d *Desk) Collect(tx *store.Tx, c *tools.Caller) (text string, err error) {
	err = d.as(tx, c, func(s *Sitting, m *store.Member) (err error) {
		text, err = s.news(m)
		return err
	})
	return text, err
}

// Answered implements agents.Coordinator.
func (d *Desk) Answered(ctx context.Context, c *tools.Caller) error {
	return d.SaveWork(ctx, *c.Team, c.Member.Name)
}

// Linger implements agents.Coordinator.
func (d *Desk) Linger(tx *store.Tx, c *tools.Caller, answer string) (call *store.Call, err error) {
	err = d.as(tx, c, func(s *Sitting, lead *store.Member) error {
		s.Ticket, call = 0, nil
		if err := errors.Join(s.deliver(lead, answer), s.wake()); err != nil || s.State == store.Ended {
			return err
		}
		task, err := s.claimNext(lead)
		if task != nil && err == nil {
			call = &store.Call{State: store.Done, Result: fmt.Sprintf("You now hold task %d: %s", task.ID, task.Subject)}
			return nil
		}
		needed, unsure := s.leadNeeded()
		quiet, unread := s.quiet()
		switch err = errors.Join(err, unsure, unread); {
		case needed:
			call = &store.Call{State: store.Done, Result: textNews}
		case !quiet && err == nil:
			s.Ticket, err = tx.NextSeq()
			call = &store.Call{State: store.Waiting, Wait: store.Wait{Ticket: s.Ticket, Until: deadline(&s.Team), Otherwise: "the team's time is up"}}
		}
		return err
	})
	return call, err
}

// deliver makes a member's answer the result of its task, and the reply to those who asked it something.
func (s *Sitting) deliver(m *store.Member, answer string) error {
	if m.Awaits != "" || s.State != store.Active {
		return nil
	}
	if m.Task != 0 && m.Gate != store.GateOpen { // with its hands tied, all that it can have produced is a plan
		m.Gate = store.PlanSubmitted
		_, err := s.Send(store.Plan, m.Name, s.Lead, clip(answer))
		return err
	}
	told := len(m.Owes) > 0 || m.Name == s.Lead
	err := s.repay(m, answer)
	switch {
	case m.Task != 0 && s.State == store.Active:
		_, unfinished := s.Update(m.Name, m.Task, Change{Status: store.Completed, Result: clip(answer)})
		return errors.Join(err, unfinished)
	case !told && answer != "":
		return errors.Join(err, s.post(store.Notice, m.Name, s.Lead, "Idle, having said: "+clip(answer)))
	}
	return err
}

// Conclude runs in the last transaction of every turn. It returns the text for whoever
// asked, with what the team left undone if this turn was its lead's.
func (d *Desk) Conclude(tx *store.Tx, turn *store.Turn, text string) (string, error) {
	seat, seated, err := tx.Seat(turn.Run.Session)
	if !seated || err != nil {
		return text, err
	}
	team, err := Find(tx, seat.Team)
	if err != nil || !team.Member(seat.Member).Awake { // it was halted, and has been dealt with
		return text, err
	}
	run := turn.Run
	// Stopping a message that was only queued behind the lead's turn does not end that turn.
	if run.Trigger != store.Teamwork && run.ID != team.Request.Origin.Run && run.Root != team.Request.Origin.Run {
		return text, nil
	}
	err = d.sit(tx, team, run.Session, func(s *Sitting) (err error) {
		m := s.Member(seat.Member)
		if m.Awake, m.Pass = false, nil; m.Name == s.Lead {
			text, err = s.concludeLead(run, text)
			return err
		}
		return s.concludeMember(m, run, text)
	})
	return text, err
}

func (s *Sitting) concludeMember(m *store.Member, run store.Run, text string) (err error) {
	switch {
	case run.Outcome != store.Answered:
		why := "ended without an answer (" + cmp.Or(run.Cause, string(run.Outcome)) + ")"
		if m.Awaits = ""; m.Task == 0 {
			err = s.post(store.Warning, "", s.Lead, string(m.Name)+" "+why+".")
		}
		err = errors.Join(err, s.release(m, why))
	case m.Profile != "": // a program's exit says nothing of whether the work is done
		if m.Awaits == "" {
			err = errors.Join(s.release(m, "exited"), s.repay(m, text))
		}
	case text != "":
		err = s.deliver(m, text)
	}
	if m.Leaving && s.State == store.Active {
		err = errors.Join(err, s.Remove(s.Lead, m.Name))
	}
	return err
}

func (s *Sitting) concludeLead(run store.Run, text string) (string, error) {
	s.Ticket = 0
	if text == "" && run.Outcome == store.Answered && s.State == store.Active {
		return text, nil // it was woken for nothing
	}
	quiet, err := s.quiet()
	stalled, unsure := s.stalled()
	switch err = errors.Join(err, unsure); {
	case s.Cause != "":
	case run.Outcome == store.Stopped:
		s.Cause = "it was stopped"
	case run.Outcome != store.Answered && (s.OneOff || run.Outcome == store.Limited):
		s.Cause = "its lead could not go on"
	case quiet && stalled:
		s.Cause = causeStalled
	case !s.OneOff:
		if s.Result = text; quiet {
			s.Request.Began, s.Request.Led = time.Time{}, false
		}
		s.Request.ReplyTo, s.Request.Origin = channels.Address{}, store.Origin{Team: s.Name, Unattended: true}
		return text, errors.Join(err, s.release(s.Member(s.Lead), "did not finish it"))
	}
	err = errors.Join(err, s.end())
	if run.Outcome != store.Stopped {
		epilogue, unread := s.epilogue(run.Outcome != store.Answered)
		text, err = strings.TrimSpace(text+epilogue), errors.Join(err, unread)
	}
	s.Result = text
	return text, err
}
