package teams

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"roost/agents"
	"roost/agents/tools"
	"roost/internal/excerpt"
	"roost/store"
)

// This file is the Service as the turns of a team's members meet it.

// asCaller changes the caller's team within the caller's own transaction.
func (d *Service) asCaller(tx *store.Tx, c *tools.Caller, change func(*Tx, *store.Member) error) error {
	return d.within(tx, c.Team.Name, c.Item.Session, func(s *Tx) error { return change(s, s.Member(c.Member.Name)) })
}

// Prepare readies an item of a session that has a seat. A wake-up is given its member's
// mail and next task, in the transaction that takes them, so a crash loses neither.
func (d *Service) Prepare(ctx context.Context, c *tools.Caller) (agents.Prepared, error) {
	if c.Team == nil {
		return agents.Prepared{Outcome: store.Stopped, Cause: "its team is gone"}, nil
	}
	resumed, item := c.Item.Text != "", c.Item
	err := d.Store.Update(func(tx *store.Tx) error {
		if !tx.Pending(item) {
			return store.ErrTurnOver
		}
		return d.asCaller(tx, c, func(s *Tx, m *store.Member) (err error) {
			if resumed { // or launched, with a text from the start
				return s.begin()
			}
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
		return agents.Prepared{}, err
	}
	if c.Item = item; item.Text == "" {
		return agents.Prepared{Outcome: store.Answered}, nil // someone else was quicker
	}
	if err := d.prepareWorktree(ctx, c); err != nil {
		return agents.Prepared{Outcome: store.Failed, Cause: "had no worktree: " + err.Error()}, ctx.Err()
	}
	if c.Member.Profile == "" {
		// Only merging work into a worktree adds to the item that the team has stored.
		return agents.Prepared{Changed: c.Team.Repo != nil}, nil
	}
	if resumed {
		return agents.Prepared{Outcome: store.Failed, Cause: "the gateway restarted while it ran"}, nil
	}
	return d.runProgram(ctx, c)
}

// Finish implements agents.Handler. Conclude has already given the turn's text to the team.
func (d *Service) Finish(*store.Tx, *store.Turn, string) error { return nil }

// TakeRequest puts a team to work for whoever has written to its lead.
func (d *Service) TakeRequest(c *tools.Caller) (agents.Prepared, error) {
	if c.Team.State == store.Ended {
		return agents.Prepared{Outcome: store.Failed, Text: fmt.Sprintf("The team %s has ended.", c.Team.Name), Cause: "the team has ended"}, nil
	}
	return agents.Prepared{}, d.Store.Update(func(tx *store.Tx) error {
		if !tx.Pending(c.Item) {
			return store.ErrTurnOver
		}
		return d.asCaller(tx, c, func(s *Tx, m *store.Member) error {
			m.Awake = true
			return s.serve(c)
		})
	})
}

// serve has the team work under a caller's authority and budget.
func (s *Tx) serve(c *tools.Caller) error {
	s.Request.From, s.Request.ReplyTo, s.Request.Origin, s.Request.Led = c.Item.From, c.Item.ReplyTo, c.Origin(), true
	s.Request.Origin.Team = s.Name
	return s.begin()
}

// brief takes what a member has been woken for, and is empty if that has gone.
func (s *Tx) brief(m *store.Member) (string, error) {
	if m.Left || s.State == store.Ended || s.State == store.Closing && m.Name != s.Lead {
		return "", nil
	}
	task, err := s.claimNext(m)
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
		text, err = text+fmt.Sprintf("\nIt builds on task %d (%s), by %s:\n%s\n", id, excerpt.Headline(earlier.Subject), earlier.Holder, earlier.Result), errors.Join(err, unread)
	}
	if m.Gate == store.PlanRequired {
		text += "\nFirst submit a plan, with the action plan. You get your writing tools once it is approved.\n"
	}
	return text, err
}

// news is a member's mail. The lead of a team that has fallen quiet also gets the board.
func (s *Tx) news(m *store.Member) (string, error) {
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

// BeforeModelCall implements agents.Coordinator.
func (d *Service) BeforeModelCall(ctx context.Context, c *tools.Caller) (over string, mail bool, err error) {
	if err := d.reportOverlaps(ctx, c); err != nil {
		return "", false, err
	}
	unnoticed := false
	err = d.Store.View(func(tx *store.Tx) (err error) {
		s := Tx{desk: d, tx: tx, now: time.Now()}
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
		err = d.Store.Update(func(tx *store.Tx) error { return d.asCaller(tx, c, func(*Tx, *store.Member) error { return nil }) })
	}
	return over, mail, err
}

// TakeMail implements agents.Coordinator.
func (d *Service) TakeMail(tx *store.Tx, c *tools.Caller) (text string, err error) {
	err = d.asCaller(tx, c, func(s *Tx, m *store.Member) (err error) {
		text, err = s.news(m)
		return err
	})
	return text, err
}

// AfterAnswer implements agents.Coordinator.
func (d *Service) AfterAnswer(ctx context.Context, c *tools.Caller) error {
	return d.SaveWork(ctx, *c.Team, c.Member.Name)
}

// WaitForTeam implements agents.Coordinator.
func (d *Service) WaitForTeam(tx *store.Tx, c *tools.Caller, answer string) (call *store.Call, err error) {
	err = d.asCaller(tx, c, func(s *Tx, lead *store.Member) error {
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
