package agents

import (
	"context"
	"time"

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
	// BeforeModelCall says where the caller stands.
	BeforeModelCall(ctx context.Context, c *tools.Caller) (Standing, error)
	// TakeMail takes the caller's mail, as text for its model.
	TakeMail(tx *store.Tx, c *tools.Caller) (string, error)
	// AfterAnswer runs when the model has given an answer, before the turn may end.
	AfterAnswer(ctx context.Context, c *tools.Caller, answer string) error
	// WaitForTeam gives the lead something to wait for, or nil if its answer is final.
	WaitForTeam(tx *store.Tx, c *tools.Caller, answer string) (*store.Call, error)
	// Progress tells a lead whose wait has been interrupted how far its team has got.
	Progress(tx *store.Tx, lead store.SessionKey) (string, error)
}

// Standing is what a member's team has to say before the member's next model call.
type Standing struct {
	// StopCause is why the team must stop, if it must.
	StopCause string
	HasMail   bool
	// Waits reports that the member has asked for a reply, and has nothing to do until that comes.
	Waits bool
}

// checkTeam brings in the mail, and ends a member's turn once the team has reached a limit.
// The lead gets one more model call, with no tools, to deliver what there is.
func (t *turn) checkTeam(ctx context.Context) (*ending, error) {
	if t.LastWord && t.Delay != nil { // the lead's last call has yet to reach a model
		return nil, nil
	}
	team := t.runner.parts.Teams
	standing, err := team.BeforeModelCall(ctx, t.caller)
	if err != nil {
		return nil, err
	}
	stopCause := standing.StopCause
	stopping := stopCause != ""
	if stopping && (!t.caller.Leads() || t.LastWord) {
		return limited(stopCause, "The team has stopped."), nil
	}
	if standing.Waits {
		return &ending{outcome: store.Answered, last: &store.Message{Speaker: store.Assistant, Text: "(Waiting for the reply.)"}}, nil
	}
	if !stopping && !standing.HasMail {
		return nil, nil
	}

	if t.caller.Leads() {
		t.renewLimits()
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

// Window is the size of the context of a caller's model, in tokens.
func (r *Runner) Window(c *tools.Caller) int {
	t := r.newTurn(&store.Turn{Items: []store.Item{c.Item}, Run: store.RunOf(c.Item)})
	t.session = c.Session
	return int(t.primary().window())
}

// renewLimits gives a lead the steps and the time of a new turn. Its one turn spans all of its team's work, which the team's limits bound.
func (t *turn) renewLimits() {
	t.StepFloor = modelCalls(&t.Run)
	t.Worked = 0
}

// interruptWait ends a lead's wait for its team if the requester has written, so that the message is answered at once.
func (t *turn) interruptWait() error {
	if len(t.Calls) != 1 || !t.Calls[0].Wait.ForTeam || !t.Run.InChat() {
		return nil
	}
	progress, err := store.Read(t.runner.store, func(tx *store.Tx) (string, error) {
		inbox, err := tx.Inbox(t.Run.Session)
		if err != nil || len(followUps(t.Turn, inbox)) == 0 {
			return "", err
		}
		return t.runner.parts.Teams.Progress(tx, t.Run.Session)
	})
	if progress != "" {
		setResult(t.Turn, &t.Calls[0], tools.Result{Text: progress}, time.Now())
	}
	return err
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
	if err := team.AfterAnswer(ctx, t.caller, end.text); err != nil {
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
	answer := end.text
	if end.outcome != store.Answered { // a lead may wait without a word
		answer = ""
		last.Text = "(Waiting.)"
	}
	_, asks := WrittenQuestion(answer)
	// Messages that have joined the turn since the lead last waited are owed this answer now.
	owed := t.Acknowledged > 0 && len(t.Items) > t.Acknowledged && answer != "" && !store.IsSilence(answer) && !asks
	t.Acknowledged = len(t.Items)
	t.renewLimits()
	err := t.save(func(tx *store.Tx) error {
		t.Calls = nil
		call, err := team.WaitForTeam(tx, t.caller, answer)
		if err != nil || call == nil {
			return err
		}
		call.Since = tx.Now()
		t.Calls = []store.Call{*call}
		if owed {
			if err := tx.Post(Notice(t.Items[len(t.Items)-1], answer)); err != nil {
				return err
			}
		}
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
