package teams

import (
	"cmp"
	"fmt"
	"strings"

	"roost/channels"
	"roost/store"
)

// This file is what the end of a turn does to its team.

// turnEnd is how a member's turn ended.
type turnEnd struct {
	run  store.Run
	text string
	// unfit reports that the turn failed before it took what it was woken for.
	// Such a turn uses up no attempt, so its member would be woken again without end.
	unfit bool
}

// Conclude runs in the last transaction of every turn. It returns the text for whoever
// asked, with what the team left undone if the turn was its lead's.
func (s *Service) Conclude(tx *store.Tx, turn *store.Turn, text string) (string, error) {
	run := turn.Run
	membership, isMember, err := tx.Membership(run.Session)
	if err != nil || !isMember {
		return text, err
	}
	team, err := Find(tx, membership.Team)
	if err != nil {
		return "", err
	}
	if !team.Member(membership.Member).State.Awake() { // halt has dealt with the member
		return text, nil
	}
	// Stopping a message that was only queued behind the lead's turn does not end that turn.
	request := team.Request.Origin.Run
	if run.Trigger != store.Teamwork && run.ID != request && run.Root != request {
		return text, nil
	}

	failed := run.Outcome != store.Answered && run.Outcome != store.Stopped
	end := turnEnd{run: run, text: text, unfit: failed && run.Trigger == store.Teamwork && turn.Items[0].Text == ""}
	err = s.newTx(tx, team, run.Session).run(func(t *Tx) error {
		if membership.Member != t.Lead {
			return t.concludeWorker(t.Member(membership.Member), end)
		}
		text, err = t.concludeLead(end)
		return err
	})
	return text, err
}

// Finish implements agents.Handler. Conclude has already given the turn's text to the team.
func (s *Service) Finish(*store.Tx, *store.Turn, string) error { return nil }

func (t *Tx) concludeWorker(m *store.Member, end turnEnd) error {
	if err := t.takeOutcome(m, end); err != nil {
		return err
	}
	// A member whose questions are still open waits on, whatever woke it.
	if len(m.Asked) > 0 {
		apply(m, questionOpened)
	}
	apply(m, turnEnded)
	if end.unfit && t.State == store.Active {
		return t.Remove(t.Lead, m.Name)
	}
	return nil
}

// takeOutcome deals with a worker's task and its askers, by the outcome of its turn.
func (t *Tx) takeOutcome(m *store.Member, end turnEnd) error {
	if end.run.Outcome != store.Answered {
		why := "ended without an answer (" + cmp.Or(end.run.Cause, string(end.run.Outcome)) + ")"
		if m.Task == 0 { // otherwise releasing the task tells the lead
			if err := t.post(store.Warning, "", t.Lead, string(m.Name)+" "+why+"."); err != nil {
				return err
			}
		}
		return t.halt(m, interrupted, why)
	}
	if m.Profile != "" { // a program's exit says nothing of whether the work is done
		if err := t.release(m, "exited"); err != nil {
			return err
		}
		return t.replyToAskers(m, cmp.Or(end.text, "(It exited without a word.)"))
	}
	if end.text == "" { // the member was woken for nothing
		return nil
	}
	return t.takeAnswer(m, end.text)
}

// takeAnswer makes a member's answer the reply to its askers, and its plan or the result of its task.
func (t *Tx) takeAnswer(m *store.Member, answer string) error {
	if m.State.AwaitsReply() || t.State != store.Active {
		return nil
	}
	if m.Gate == store.PlanSubmitted && len(m.Askers) > 0 && len(m.Asked) == 0 {
		m.Asked = []store.MemberName{t.Lead} // a reply is no new plan, so the member waits on for a ruling
	}
	if len(m.Asked) > 0 {
		return t.replyToAskers(m, answer)
	}
	if m.Task != 0 && m.Gate != store.GateOpen { // without its tools, the member can only have made a plan
		m.Gate = store.PlanSubmitted
		if _, err := t.Send(store.Plan, m.Name, t.Lead, clip(answer)); err != nil {
			return err
		}
		return t.replyToAskers(m, answer)
	}

	hasReader := len(m.Askers) > 0 || m.Name == t.Lead
	if err := t.replyToAskers(m, answer); err != nil {
		return err
	}
	if m.Task != 0 && t.State == store.Active {
		_, err := t.UpdateTask(m.Name, m.Task, Change{Status: store.Completed, Result: clip(answer)})
		return err
	}
	if !hasReader {
		return t.post(store.Notice, m.Name, t.Lead, "Idle, having said: "+clip(answer))
	}
	return nil
}

// concludeLead ends the request, and with it the team, unless that is a standing team that can go on.
// It returns the text for whoever asked.
func (t *Tx) concludeLead(end turnEnd) (string, error) {
	apply(t.lead(), turnEnded)
	t.Ticket = 0
	if end.text == "" && end.run.Outcome == store.Answered && t.State == store.Active {
		return "", nil // the lead was woken for nothing
	}
	if t.Cause == "" {
		cause, err := t.causeToEnd(end)
		if err != nil {
			return "", err
		}
		t.Cause = cause
	}
	if t.Cause == "" && !t.OneOff {
		return t.endRequest(end.text)
	}

	if err := t.end(); err != nil {
		return "", err
	}
	t.Result = end.text
	if end.run.Outcome != store.Stopped {
		epilogue, err := t.epilogue(end.run.Outcome != store.Answered)
		if err != nil {
			return "", err
		}
		t.Result = strings.TrimSpace(end.text + epilogue)
	}
	if end.run.KeepsQuiet(end.text) {
		return end.text, nil
	}
	return t.Result, nil
}

// causeToEnd says why the end of the lead's turn cuts the team short, or is empty.
func (t *Tx) causeToEnd(end turnEnd) (string, error) {
	outcome := end.run.Outcome
	if outcome == store.Stopped {
		return "it was stopped", nil
	}
	if outcome != store.Answered && (end.unfit || t.OneOff || outcome == store.Limited) {
		return "its lead could not go on", nil
	}
	if !t.OneOff && len(t.planners()) > 0 { // a standing team can wait for a person's approval
		return "", nil
	}
	if quiet, err := t.quiet(); err != nil || !quiet {
		return "", err
	}
	if stalled, err := t.stalled(); err != nil || !stalled {
		return "", err
	}
	return "everyone was waiting for someone else", nil
}

// endRequest leaves a standing team ready for its next request, and returns the text for whoever made this one.
func (t *Tx) endRequest(answer string) (string, error) {
	planners := t.planners()
	t.Result = answer
	for _, name := range planners {
		t.Result += fmt.Sprintf("\n\nThe plan of %s is waiting: `roost team approve %s %[1]s`.", name, t.Name)
	}
	quiet, err := t.quiet()
	if err != nil {
		return "", err
	}
	if quiet {
		t.stopClock()
		t.Request.Led = t.Request.Led && len(planners) > 0
	}
	t.Request.ReplyTo = channels.Address{}
	t.Request.Origin = store.Origin{Team: t.Name, Unattended: true}
	return t.Result, t.release(t.lead(), "did not finish it")
}
