package teams

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"roost/channels"
	"roost/store"
)

// This file is what the end of a turn does to its team.

// deliver makes a member's answer the result of its task, and the reply to those who asked it something.
func (s *Tx) deliver(m *store.Member, answer string) error {
	if m.Awaits != "" || s.State != store.Active {
		return nil
	}
	if m.Gate == store.PlanSubmitted && len(m.Owes) > 0 && len(m.Asked) == 0 { // a reply is no new plan
		m.Asked = []store.MemberName{s.Lead}
	}
	if len(m.Asked) > 0 { // it was woken by someone else, and waits on
		m.Awaits = m.Asked[0]
		return s.repay(m, answer)
	}
	if m.Task != 0 && m.Gate != store.GateOpen { // with its hands tied, all that it can have produced is a plan
		m.Gate = store.PlanSubmitted
		_, err := s.Send(store.Plan, m.Name, s.Lead, clip(answer))
		return errors.Join(err, s.repay(m, answer))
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
func (d *Service) Conclude(tx *store.Tx, turn *store.Turn, text string) (string, error) {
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
	// A turn that fails before it takes what it was woken for uses up no attempt, and would be woken again without end.
	unfit := run.Trigger == store.Teamwork && turn.Items[0].Text == "" && run.Outcome != store.Answered && run.Outcome != store.Stopped
	err = d.sit(tx, team, run.Session, func(s *Tx) (err error) {
		m := s.Member(seat.Member)
		if m.Awake, m.Pass = false, nil; m.Name != s.Lead {
			return s.concludeMember(m, run, text, unfit)
		}
		text, err = s.concludeLead(run, text, unfit)
		return err
	})
	return text, err
}

func (s *Tx) concludeMember(m *store.Member, run store.Run, text string, unfit bool) (err error) {
	switch {
	case run.Outcome != store.Answered:
		why := "ended without an answer (" + cmp.Or(run.Cause, string(run.Outcome)) + ")"
		if m.Task == 0 {
			err = s.post(store.Warning, "", s.Lead, string(m.Name)+" "+why+".")
		}
		err = errors.Join(err, s.excuse(m, why), s.release(m, why))
	case m.Profile != "": // a program's exit says nothing of whether the work is done
		err = errors.Join(s.release(m, "exited"), s.repay(m, cmp.Or(text, "(It exited without a word.)")))
	case text != "":
		err = s.deliver(m, text)
	}
	// The request to leave may be among its unread mail, and it gets to decline that.
	if _, unread := s.tx.HasMail(s.Name, m.Name); (unfit || m.Leaving && !unread) && s.State == store.Active {
		err = errors.Join(err, s.Remove(s.Lead, m.Name))
	}
	return err
}

func (s *Tx) concludeLead(run store.Run, text string, unfit bool) (string, error) {
	s.Ticket = 0
	if text == "" && run.Outcome == store.Answered && s.State == store.Active {
		return text, nil // it was woken for nothing
	}
	quiet, err := s.quiet()
	stalled, unsure := s.stalled()
	planners := s.planners()
	switch err = errors.Join(err, unsure); {
	case s.Cause != "":
	case run.Outcome == store.Stopped:
		s.Cause = "it was stopped"
	case run.Outcome != store.Answered && (unfit || s.OneOff || run.Outcome == store.Limited):
		s.Cause = "its lead could not go on"
	case quiet && stalled && (s.OneOff || len(planners) == 0): // a standing team can wait for a person's approval
		s.Cause = causeStalled
	case !s.OneOff:
		for _, name := range planners {
			text += fmt.Sprintf("\n\nThe plan of %s is waiting: `roost team approve %s %[1]s`.", name, s.Name)
		}
		if s.Result = text; quiet {
			s.Request.Began, s.Request.Led = time.Time{}, s.Request.Led && len(planners) > 0
		}
		s.Request.ReplyTo, s.Request.Origin = channels.Address{}, store.Origin{Team: s.Name, Unattended: true}
		return text, errors.Join(err, s.release(s.Member(s.Lead), "did not finish it"))
	}
	err = errors.Join(err, s.end())
	if s.Result = text; run.Outcome != store.Stopped {
		epilogue, unread := s.epilogue(run.Outcome != store.Answered)
		s.Result, err = strings.TrimSpace(text+epilogue), errors.Join(err, unread)
	}
	if run.KeepsQuiet(text) {
		return text, err
	}
	return s.Result, err
}
