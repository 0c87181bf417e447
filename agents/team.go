package agents

import (
	"context"
	"errors"
	"fmt"
	"time"

	"roost/agents/tools"
	"roost/agents/workspace"
	"roost/config"
	"roost/store"
)

// This file is what a turn does differently when its session has a seat in a team.

// Coordinator is a team as one of its turns sees it.
type Coordinator interface {
	// Furnish adds the team's folders to the caller's.
	Furnish(c *tools.Caller)
	// Review runs before each model call. It says why the team must stop, if it must, and whether there is mail.
	Review(ctx context.Context, c *tools.Caller) (over string, mail bool, err error)
	// Collect takes the caller's mail, as text for its model.
	Collect(tx *store.Tx, c *tools.Caller) (string, error)
	// Answered runs when the model has given an answer, before the turn may end.
	Answered(ctx context.Context, c *tools.Caller) error
	// Linger gives the lead something to wait for, or nil if its answer is the last word.
	Linger(tx *store.Tx, c *tools.Caller, answer string) (*store.Call, error)
}

// TeamSetting tells a member where it is. It leaves out what changes, such as the roster.
func TeamSetting(c *tools.Caller) string {
	team := c.Team
	part := "You are its lead. Put tasks on the board, end your turn to wait, and give the final answer once nobody is working."
	if !c.Leads() {
		part = fmt.Sprintf("You are the member %s, and %s leads. Your answer at the end of a turn is the result of the task that "+
			"you hold, and your reply to a question. If you need a reply yourself, ask with wait and end your turn.", c.Member.Name, team.Lead)
	}
	sections := []string{fmt.Sprintf("You work in the team %s. %s", team.Name, part), c.Member.Role}
	if team.Goal != "" {
		sections = append(sections, "The team's goal: "+team.Goal)
	}
	if team.Rules != "" {
		sections = append(sections, "The team's rules: "+team.Rules)
	}
	if team.Repo != nil && !c.Leads() {
		sections = append(sections, "Your workspace is your own git worktree. Your work is committed for you.")
	}
	return paragraphs(append(sections, "The team's folder, for deliverables, is "+workspace.TeamFolder(c.Config.Home, team.Name).Path+".")...)
}

// heedTeam brings in the mail, and ends a member's turn once the team has reached a limit.
// The lead gets one more call, with no tools, to deliver what there is.
func (t *turn) heedTeam(ctx context.Context) (*ending, error) {
	team := t.runner.host.Teams()
	over, mail, err := team.Review(ctx, t.caller)
	switch {
	case err != nil:
		return nil, err
	case over != "" && (!t.caller.Leads() || t.LastWord):
		return limited(over, "The team has stopped."), nil
	case over == "" && !mail:
		return nil, nil
	}
	var news store.Message
	t.LastWord = over != ""
	err = t.save(func(tx *store.Tx) (err error) {
		news.Speaker = store.User
		if news.Text, err = team.Collect(tx, t.caller); t.LastWord {
			news.Text += "\n\n[The team has been stopped: " + over + ". This is your last turn. Deliver what exists, and list what is unresolved.]"
		}
		return errors.Join(err, tx.Append(t.Items[0], news))
	})
	t.history = append(t.history, news)
	return nil, errors.Join(err, t.equip(ctx))
}

// answerTeam ends a teammate's turn. A lead that answers while its team is at work waits instead,
// so whoever asked gets one answer, and no model has to know how to wait.
func (t *turn) answerTeam(ctx context.Context, end *ending) (*ending, error) {
	team := t.runner.host.Teams()
	if err := team.Answered(ctx, t.caller); err != nil {
		return nil, err
	}
	if !t.caller.Leads() || t.LastWord {
		return end, nil
	}
	last := store.Message{Speaker: store.Assistant, Text: end.text}
	if end.last != nil {
		last = *end.last
	}
	err := t.save(func(tx *store.Tx) error {
		call, err := team.Linger(tx, t.caller, end.text)
		if t.Calls = nil; call == nil || err != nil {
			return err
		}
		call.Since = time.Now()
		t.Calls = []store.Call{*call}
		return tx.Append(t.Items[0], last)
	})
	if len(t.Calls) == 0 && err == nil {
		return end, nil
	}
	t.history = append(t.history, last)
	t.progress.Text("")
	t.progress.Tools([]config.ToolName{"team"})
	return nil, err
}
