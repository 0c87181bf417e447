package agents

import (
	"fmt"
	"strings"
	"unicode"

	"roost/agents/exposure"
	"roost/agents/tools"
	"roost/channels"
	"roost/internal/excerpt"
	"roost/store"
)

const (
	textNobodyToAsk = "not run: this conversation holds outside content, so sending anything to %s needs a person's confirmation, " +
		"and nobody is there to ask. Do without it, and say so. The operator can allow it under tools.grants"
	textDeclined    = "the person did not confirm this call, so it was not run. Do not try another way. "
	textUnconfirmed = "nobody confirmed in time, so the call was not run. Do without it, and say so"
)

// seekConfirmations parks the calls of a wave that a person must confirm. Those with the same target share one question.
func seekConfirmations(c *tools.Caller, alerts Alerts, wave []attempt) {
	questions := map[store.Permit]*confirmation{}
	for i := range wave {
		a := &wave[i]
		request := a.ruling.Needs
		if request == nil {
			continue
		}
		if request.Nobody {
			a.result = tools.Result{Refusal: fmt.Sprintf(textNobodyToAsk, request.Permit.Target)}
			continue
		}
		question, shared := questions[request.Permit]
		if shared {
			a.result = tools.Result{Commit: question.join}
		} else {
			question = &confirmation{caller: c, alerts: alerts, request: *request, subject: a.flow.Subject}
			questions[request.Permit] = question
			a.result = tools.Result{Commit: question.ask}
		}
		question.calls = append(question.calls, a.call.ToolCall)
	}
}

// confirmation is one question about outward calls.
type confirmation struct {
	caller  *tools.Caller
	alerts  Alerts
	request exposure.Request
	subject string // see tools.Flow
	calls   []store.ToolCall
	wait    store.Wait
}

// join has a call wait for the answer to a question that was asked earlier in the same transaction.
func (q *confirmation) join(*store.Tx) (tools.Result, error) { return tools.Result{Wait: q.wait}, nil }

func (q *confirmation) ask(tx *store.Tx) (tools.Result, error) {
	id, err := tx.NextSeq()
	if err != nil {
		return tools.Result{}, err
	}
	var shown []string
	if q.subject != "" {
		shown = append(shown, visible(q.subject))
	}
	for _, call := range q.calls {
		shown = append(shown, visible(indented(call.Arguments)))
	}
	item := q.caller.Item
	ask := store.Ask{
		ID: id, Session: item.Session, Agent: item.Agent, For: item.From.Sender, Permit: &q.request.Permit,
		Tool: q.calls[0].Name, Text: strings.Join(shown, "\n"), Expires: tx.Now().Add(q.caller.Config.Tools.ApprovalTimeout.Std()),
	}
	if q.request.Chat.Traits().AwaitsReply {
		ask.AnswerIn = q.caller.Origin().Session // in a terminal, any answer but /approve declines
	}
	if err := q.post(tx, ask); err != nil {
		return tools.Result{}, err
	}
	q.wait = store.Wait{Ticket: id, Confirms: true, Until: ask.Expires, Otherwise: textUnconfirmed}
	if ask.Permit.IsAccount() {
		q.wait.Allows = ask.Permit.Target
	}
	return tools.Result{Wait: q.wait}, tx.AddAsk(ask)
}

func (q *confirmation) post(tx *store.Tx, ask store.Ask) error {
	chats := []channels.Address{q.request.Chat}
	if q.request.Chat.Platform == "" {
		owners, err := q.alerts.OwnerChats(tx)
		if err != nil {
			return err
		}
		chats = owners
	}
	const longestLabel = 40
	yes, target := "Once", ask.Permit.Target.String()
	if ask.Permit.IsAccount() {
		yes, target = "For this task", ask.Permit.Site
	}
	question := store.Reply{Markdown: q.wording(ask), Tone: channels.Interim, Buttons: []channels.Button{
		{Label: yes, Command: fmt.Sprint("/approve ", ask.ID)},
		{Label: "Always for " + excerpt.Marked(target, longestLabel) + " here", Command: fmt.Sprint("/approve ", ask.ID, " always")},
		{Label: "No", Command: fmt.Sprint("/deny ", ask.ID)},
	}}
	if ask.AnswerIn != "" {
		question.Tone = channels.Query
	}
	for _, to := range chats {
		question.To = to
		if err := tx.Post(question); err != nil {
			return err
		}
	}
	return nil
}

func (q *confirmation) wording(ask store.Ask) string {
	wish := fmt.Sprintf("use `%s`", ask.Tool)
	if site := ask.Permit.Site; site != "" {
		wish = fmt.Sprintf("send this to `%s`", visible(site))
	}
	if ask.Permit.IsAccount() {
		wish = fmt.Sprintf("act with the browser's sign-in at `%s` until it has answered, starting with this", visible(ask.Permit.Site))
	}
	if ask.Permit.Target == tools.Sharing() {
		wish += " to share this with its other users"
	}
	if job := q.caller.Item.Origin.Job; job != "" {
		wish += fmt.Sprintf(" for the job `%s`", job)
	} else if !q.request.Chat.Direct() {
		wish += fmt.Sprintf(" for `%s`", ask.For)
	}
	return fmt.Sprintf("%s has read outside content, and now wants to %s:\n\n%s\n\n"+
		"Answer `/approve %d`, `/approve %[4]d always` or `/deny %[4]d`. No answer within %s means no.",
		ask.Agent, wish, fenced(ask.Text), ask.ID, q.caller.Config.Tools.ApprovalTimeout)
}

// visible spells out the characters that hide or reorder text, so that what is confirmed is what was read.
func visible(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r != '\n' && unicode.In(r, unicode.Cf, unicode.Cc, unicode.Variation_Selector) {
			fmt.Fprintf(&out, `\u{%x}`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
