package agents

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"roost/agents/model"
	"roost/store"
)

// What people are told when there is no answer. The causes go to the log and the trace.
const (
	textSetAside  = "Something went wrong each time I tried to answer that, so I have set it aside."
	textAgentGone = "The agent that this was meant for has been removed, so it was not answered."
	textNoAccess  = "You no longer have access here, so that was not answered."
	textEmpty     = "The model gave an empty answer; please try again."
	textCutOff    = "\n\n(The answer stopped at the model's length limit.)"
)

// ending is how a turn finishes.
type ending struct {
	outcome store.Outcome
	text    string
	cause   string
	// gist stands for cause in the log, where cause may quote the conversation.
	gist string
	// last is the model's own final message. Without one, text takes its place in the history.
	last *store.Message
	// forget takes the turn out of the history, where it might spoil the next one too.
	forget bool
	// once names a matter that a person is told of only once a day.
	once string
}

func (t *turn) answered(response *model.Response) *ending {
	end := &ending{outcome: store.Answered, text: response.Message.Text, last: &response.Message}
	if strings.TrimSpace(end.text) == "" {
		// Some models say their piece beside a tool call, and nothing after it.
		end.text, end.last = t.lastWords(), nil
	}
	switch {
	case t.Replied && t.Run.InChat() && (end.text == "" || store.IsSilence(end.text)):
		end.text = ""
		end.last = &store.Message{Speaker: store.Assistant, Text: store.Silence}
	case end.text == "":
		end.outcome, end.text, end.cause = store.Failed, textEmpty, "the model's answer was empty"
	case response.Truncated:
		end.text += textCutOff
	}
	return end
}

// lastWords is the latest text that the model wrote in this turn.
func (t *turn) lastWords() string {
	for _, message := range slices.Backward(t.history) {
		if message.Speaker == store.User {
			break
		}
		if message.Speaker == store.Assistant && strings.TrimSpace(message.Text) != "" {
			return message.Text
		}
	}
	return ""
}

func modelFailed(failure *model.Error) *ending {
	end := &ending{outcome: store.Failed, cause: failure.Error(), gist: failure.LogValue().String()}
	switch failure.Kind {
	case model.Outage:
		end.text = "I can't reach the model right now; please try again in a little while."
	case model.Billing:
		end.text = "I can't answer because the model provider's account is out of credit."
	case model.Auth:
		end.text = "I can't answer because the model provider does not accept my key."
	case model.Overflow:
		end.text, end.forget = "That is too long for the model to read; please send a shorter version.", true
	case model.Rejected:
		end.text, end.forget = "The model provider refused that request, and my owner can see why with `roost trace`.", true
	}
	return end
}

// end finishes the turn in one transaction: history, usage, the reply and the inbox.
func (t *turn) end(e *ending) error {
	t.wrapUp(*e)
	if err := t.commit(func(tx *store.Tx) error { return t.conclude(tx, *e) }); err != nil {
		return err
	}
	if e.outcome != store.Answered {
		t.runner.log.Warn("turn ended without an answer", "run", t.Run.ID, "agent", t.Run.Agent, "outcome", e.outcome, "cause", cmp.Or(e.gist, e.cause))
	}
	return nil
}

// wrapUp leaves a history in which every call has its result and the assistant has the last word.
func (t *turn) wrapUp(e ending) {
	t.Run.Ended, t.Run.Outcome, t.Run.Cause = time.Now(), e.outcome, e.cause
	for _, call := range t.Calls {
		switch call.State {
		case store.Done:
		case store.Ready:
			call.Result = "Not run: the turn ended first."
		case store.Started, store.Waiting:
			call.Result = "The turn ended before this finished."
		}
		t.say(resultOf(call))
	}
	switch {
	case e.forget:
		t.unsaved.messages = nil
	case e.last != nil:
		t.say(*e.last)
	case e.text != "":
		t.say(store.Message{Speaker: store.Assistant, Text: e.text})
	default:
		t.say(store.Message{Speaker: store.Assistant, Text: "(Stopped on request, before answering.)"})
	}
}

// forget takes the turn out of the history. If tools have run, the next turn is told, lest it repeat their work.
func (t *turn) forget(tx *store.Tx) error {
	var used []string
	for _, step := range t.Run.Steps {
		if step.Tool != "" && !step.Failed && !slices.Contains(used, string(step.Tool)) {
			used = append(used, string(step.Tool))
		}
	}
	if err := tx.Rewind(t.Run.Session, t.Began); err != nil || len(used) == 0 {
		return err
	}
	return tx.Append(t.Items[0],
		store.Message{Speaker: store.User, Text: "(A request that could not be finished has been taken out here.)"},
		store.Message{Speaker: store.Assistant, Text: "(Before it failed I had used " + strings.Join(used, ", ") +
			". If I am asked again, I must check what is already done.)"})
}

func (t *turn) conclude(tx *store.Tx, e ending) error {
	err := t.flush(tx)
	if e.forget {
		err = errors.Join(err, t.forget(tx))
	}
	for _, call := range t.Calls {
		err = errors.Join(err, tx.DropAsk(call.Wait.Ticket))
	}
	// A terminal waits for a reply to each message, so it is told every time.
	if lead := t.Lead(); e.once != "" && lead.Kind == store.Chat && !lead.ReplyTo.Traits().AwaitsReply {
		topic := strings.Join([]string{e.once, string(t.today()), string(lead.Session), string(lead.From.Sender)}, " ")
		first, unread := tx.FirstNotice(topic, t.Run.Ended, 24*time.Hour)
		if err = errors.Join(err, unread); !first && len(t.Run.Steps) == 0 {
			e.text = ""
		}
	}
	return errors.Join(err, t.runner.announceEnd(tx, t.Turn, e.text), tx.EndTurn(t.Turn))
}

// announceEnd is all that the end of a turn means to the rest of the gateway.
func (r *Runner) announceEnd(tx *store.Tx, turn *store.Turn, text string) error {
	run := &turn.Run
	tx.AfterCommit(func() { r.parts.OnEnd(run) })
	text, err := r.parts.Children.Conclude(tx, turn, text)
	if err != nil {
		return err
	}
	if err := r.parts.Alerts.WatchProviders(tx, *run); err != nil {
		return err
	}
	text, err = r.parts.Teams.Conclude(tx, turn, text)
	if err != nil {
		return err
	}
	if !run.InChat() {
		run.Output = text
	}
	return r.parts.Handlers[run.Trigger].Finish(tx, turn, text)
}
