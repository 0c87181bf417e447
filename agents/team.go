package agents

import (
	"context"

	"roost/agents/model"
	"roost/agents/tools"
	"roost/config"
	"roost/store"
)

// This file is what a turn does differently when its session belongs to a team.

// Coordinator is a team as the turn of one of its members sees it.
type Coordinator interface {
	// Prompt is the part of the system prompt that tells a member its place in the team.
	Prompt(c *tools.Caller) string
	// AddFolders adds the team's folders to the caller's.
	AddFolders(c *tools.Caller)
	// BeforeModelCall says why the team must stop, if it must, and whether the caller has mail.
	BeforeModelCall(ctx context.Context, c *tools.Caller) (stopCause string, hasMail bool, err error)
	// TakeMail takes the caller's mail, as text for its model.
	TakeMail(tx *store.Tx, c *tools.Caller) (string, error)
	// AfterAnswer runs when the model has given an answer, before the turn may end.
	AfterAnswer(ctx context.Context, c *tools.Caller) error
	// WaitForTeam gives the lead something to wait for, or nil if its answer is final.
	WaitForTeam(tx *store.Tx, c *tools.Caller, answer string) (*store.Call, error)
}

// checkTeam brings in the mail, and ends a member's turn once the team has reached a limit.
// The lead gets one more model call, with no tools, to deliver what there is.
func (t *turn) checkTeam(ctx context.Context) (*ending, error) {
	if t.LastWord && t.Delay != nil { // the lead's last call has yet to reach a model
		return nil, nil
	}
	team := t.runner.parts.Teams
	stopCause, hasMail, err := team.BeforeModelCall(ctx, t.caller)
	if err != nil {
		return nil, err
	}
	stopping := stopCause != ""
	if stopping && (!t.caller.Leads() || t.LastWord) {
		return limited(stopCause, "The team has stopped."), nil
	}
	if !stopping && !hasMail {
		return nil, nil
	}

	t.LastWord = stopping
	var news store.Message
	err = t.save(func(tx *store.Tx) error {
		text, err := team.TakeMail(tx, t.caller)
		if err != nil {
			return err
		}
		if stopping {
			text += "\n\n[The team has been stopped: " + stopCause + ". This is your last turn. Deliver what exists, and list what is unresolved.]"
		}
		news = audienceOf(t.Turn).markUnposted(store.Message{Speaker: store.User, Text: text})
		return tx.Append(t.Items[0], news)
	})
	if err != nil {
		return nil, err
	}
	t.history = append(t.history, news)
	return nil, t.equip(ctx)
}

// withinTeam lowers a budget to what the turn's team has left. The lead is exempt, since a team at its limit still owes an answer.
func (l limits) withinTeam(tx *store.Tx, teams Teams, caller *tools.Caller, budget model.Budget) (model.Budget, error) {
	team := caller.Origin().Team
	if team == "" || caller.Leads() {
		return budget, nil
	}
	left, err := teams.BudgetLeft(tx, team)
	if err != nil {
		return model.Budget{}, err
	}
	for _, spending := range l.unsaved {
		left = left.Less(spending.Usage)
	}
	return budget.Within(left), nil
}

// answerTeam ends a member's turn. A lead that answers while its team is at work waits instead,
// so whoever asked gets one answer, and no model has to know how to wait.
func (t *turn) answerTeam(ctx context.Context, end *ending) (*ending, error) {
	team := t.runner.parts.Teams
	if err := team.AfterAnswer(ctx, t.caller); err != nil {
		return nil, err
	}
	if !t.caller.Leads() || t.LastWord {
		return end, nil
	}

	last := store.Message{Speaker: store.Assistant, Text: end.text}
	if end.last != nil {
		last = *end.last
	}
	last = audienceOf(t.Turn).markUnposted(last)
	err := t.save(func(tx *store.Tx) error {
		t.Calls = nil
		call, err := team.WaitForTeam(tx, t.caller, end.text)
		if err != nil || call == nil {
			return err
		}
		call.Since = tx.Now()
		t.Calls = []store.Call{*call}
		return tx.Append(t.Items[0], last)
	})
	if err != nil {
		return nil, err
	}
	if len(t.Calls) == 0 {
		return end, nil
	}
	t.history = append(t.history, last)
	t.progress.Text("")
	t.progress.Tools([]config.ToolName{tools.TeamTool})
	return nil, nil
}
