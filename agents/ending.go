package agents

import (
	"cmp"
	"strings"
	"time"

	"roost/agents/model"
	"roost/config"
	"roost/internal/silence"
	"roost/store"
)

// What people are told when there is no answer. The causes go to the log and the trace.
const (
	textSetAside  = "Something went wrong each time I tried to answer that, so I have set it aside."
	textAgentGone = "The agent that this was meant for has been removed, so it was not answered."
	textNoAccess  = "You no longer have access here, so that was not answered."
)

// ending is how a turn finishes.
type ending struct {
	outcome store.Outcome
	text    string
	cause   string
	// logCause replaces cause in the log, if cause may quote the conversation.
	logCause string
	// last is the model's own final message. Without one, text takes its place in the history.
	last *store.Message
	// forget retracts the turn from the history, where it might spoil the next one too.
	// With withhold, the model does not see even an excerpt of its messages.
	forget   bool
	withhold bool
	// unanswered reports that the model kept quiet, although it was addressed and has sent nothing.
	unanswered bool
	// oncePerDay keeps text from a person who has had it in this chat today.
	oncePerDay bool
}

func modelFailed(failure *model.Error) *ending {
	end := &ending{outcome: store.Failed, cause: failure.Error(), logCause: failure.LogValue().String()}
	switch failure.Kind {
	case model.Outage:
		end.text = "I can't reach the model right now; please try again in a little while."
	case model.Billing:
		end.text = "I can't answer because the model provider's account is out of credit."
	case model.Auth:
		end.text = "I can't answer because the model provider does not accept my key."
	case model.BadCall:
		end.text = "The model kept writing tool calls that its provider could not read; please try again."
	case model.Overflow:
		end.text = "That is too long for the model to read; please send a shorter version."
		end.forget = true
	case model.Rejected:
		end.text = "The model provider refused that request, and my owner can see why with `roost trace`."
		end.forget = true
		end.withhold = true
	}
	return end
}

// closer ends a turn, on the turn's own goroutine or within the transaction that stops it.
type closer struct {
	*journal
	config *config.Config
	runner *Runner
}

// end finishes the turn in one transaction: history, usage, the reply and the inbox.
func (c closer) end(e *ending) error {
	if e.outcome == store.Failed && nobodyWaits(c.Turn) {
		e.text = ""
		e.last = &store.Message{Speaker: store.Assistant, Text: silence.Word}
	}
	c.wrapUp(*e, time.Now())
	e.text = withWordsSaid(c.Turn, *e)
	if err := c.commit(func(tx *store.Tx) error { return c.conclude(tx, *e) }); err != nil {
		return err
	}
	if e.outcome != store.Answered {
		c.log.Warn("turn ended without an answer", "run", c.Run.ID, "agent", c.Run.Agent, "outcome", e.outcome, "cause", cmp.Or(e.logCause, e.cause))
	}
	return nil
}

// wrapUp leaves a history in which every call has its result and the assistant has the last word.
func (c closer) wrapUp(e ending, now time.Time) {
	c.Run.Ended = now
	c.Run.Outcome = e.outcome
	c.Run.Cause = e.cause
	c.absorb(leftoverProvenance(c.Turn))
	for _, call := range c.Calls {
		switch call.State {
		case store.Done:
		case store.Ready:
			call.Result = "Not run: the turn ended first."
		case store.Started, store.Waiting:
			call.Result = "The turn ended before this finished."
		}
		c.say(resultMessage(call))
	}
	switch {
	case e.forget:
		c.unsaved.messages = nil
	case e.last != nil:
		c.say(*e.last)
	case e.text != "":
		c.say(store.Message{Speaker: store.Assistant, Text: e.text})
	default:
		c.say(store.Message{Speaker: store.Assistant, Text: "(Stopped on request, before answering.)"})
	}
}

// conclude is the turn's last transaction, unless a voice note is to follow.
func (c closer) conclude(tx *store.Tx, e ending) error {
	if err := c.unsaved.write(tx, &c.Items[0]); err != nil {
		return err
	}
	if e.forget {
		if err := retract(tx, c.config, c.Turn, e); err != nil {
			return err
		}
	}
	for _, call := range c.Calls {
		if err := tx.DropAsk(call.Wait.Ticket); err != nil {
			return err
		}
	}
	text, err := textToSend(tx, c.config, c.Turn, e)
	if err != nil {
		return err
	}
	if err := c.runner.propagateEnd(tx, c.Turn, text); err != nil {
		return err
	}
	if c.Unspoken != "" {
		return tx.SaveTurn(c.Turn)
	}
	return c.retire(tx)
}

// retire closes the turn's accounts, and takes its items out of the inbox.
func (c closer) retire(tx *store.Tx) error {
	tx.AfterCommit(func() { c.runner.parts.OnEnd(&c.Run) })
	warnings := spendingWarnings{config: c.config, turn: c.Turn, alerts: c.runner.parts.Alerts}
	if err := warnings.warnOfUnpriced(tx); err != nil {
		return err
	}
	if err := warnings.warnOfAllowances(tx); err != nil {
		return err
	}
	return tx.EndTurn(c.Turn)
}

// textToSend is an ending's text, or nothing if that would repeat a notice which is given once a day.
func textToSend(tx *store.Tx, c *config.Config, turn *store.Turn, e ending) (string, error) {
	principal := turn.Principal()
	// A terminal waits for a reply to each message, so it is told every time.
	if !e.oncePerDay || !principal.Kind.Traits().FromPerson || principal.ReplyTo.Traits().AwaitsReply {
		return e.text, nil
	}
	today := store.DayOf(turn.Run.Ended, c.Gateway.Timezone)
	topic := strings.Join([]string{e.text, string(today), string(principal.Session), string(principal.From.Sender)}, " ")
	first, err := tx.FirstNotice(topic, turn.Run.Ended, 24*time.Hour)
	if err != nil {
		return "", err
	}
	if !first && len(turn.Run.Steps) == 0 {
		return "", nil
	}
	return e.text, nil
}

// propagateEnd tells the turn's sub-agents, its team and the alerts that the turn has ended, and gives the text to the turn's handler.
func (r *Runner) propagateEnd(tx *store.Tx, turn *store.Turn, text string) error {
	run := &turn.Run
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
