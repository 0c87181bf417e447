package agents

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"roost/agents/tools"
	"roost/channels"
	"roost/config"
	"roost/store"
)

// seekApproval parks a call and asks the owners about it.
func (t *turn) seekApproval(call store.ToolCall, reason string) tools.Result {
	lead, patience := t.Lead(), t.config.Tools.ApprovalTimeout
	return tools.Result{Commit: func(tx *store.Tx) (tools.Result, error) {
		id, err := tx.NextSeq()
		if err != nil {
			return tools.Result{}, err
		}
		ask := store.Ask{
			ID: id, Session: lead.Session, Agent: lead.Agent, For: lead.From.Sender,
			Tool: call.Name, Text: indented(call.Arguments), Expires: time.Now().Add(patience.Std()),
		}
		request := fmt.Sprintf("%s asks for approval to use `%s` for `%s`, because %s:\n\n%s\n\n"+
			"Answer `/approve %d` or `/deny %[6]d`. No answer within %s means no.",
			lead.Agent, call.Name, lead.From.Sender, reason, fenced(ask.Text), id, patience)

		buttons := []channels.Button{{Label: "Approve", Command: fmt.Sprint("/approve ", id)}, {Label: "Deny", Command: fmt.Sprint("/deny ", id)}}
		owners := []channels.Address{lead.ReplyTo}
		if lead.From.Role != config.Owner || lead.Origin.Unattended {
			owners, err = t.runner.parts.Alerts.OwnerChats(tx)
		}
		for _, to := range owners {
			err = errors.Join(err, tx.Post(store.Reply{To: to, Markdown: request, Tone: channels.Interim, Buttons: buttons}))
		}
		if !lead.Origin.Unattended && !slices.Contains(owners, lead.ReplyTo) {
			err = errors.Join(err, tx.Post(Notice(*lead, fmt.Sprintf("I need an owner's approval to use `%s`, and am waiting for it (request %d).", call.Name, id))))
		}
		wait := store.Wait{Ticket: id, Until: ask.Expires, Otherwise: "no owner approved in time, so the call was not run"}
		return tools.Result{Wait: wait}, errors.Join(err, tx.AddAsk(ask))
	}}
}

func indented(arguments string) string {
	var out bytes.Buffer
	if json.Indent(&out, []byte(arguments), "", "  ") != nil {
		return arguments
	}
	return out.String()
}

// fenced quotes text in a code block that nothing in it can close.
func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + "\n" + text + "\n" + fence
}
