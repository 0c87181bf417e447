package agents

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"roost/agents/tools"
	"roost/channels"
	"roost/store"
)

// This file is how a sub-agent or a team's lead asks the person, whom its answer would not reach.

const (
	// questionMark starts an answer that is a question, for a model that has no tools.
	questionMark = "QUESTION:"
	// questionLife is how long a turn with no deadline of its own waits for an answer.
	questionLife = 24 * time.Hour

	// TextNobodyToAsk is the answer to a question in work that no person attends.
	TextNobodyToAsk = "Nobody is there to answer. Do what you can without, and say what is missing."
)

// WrittenQuestion returns the question in an answer that starts with questionMark, in bold or not.
func WrittenQuestion(answer string) (question string, asks bool) {
	rest, asks := strings.CutPrefix(strings.TrimLeft(answer, "* \n"), questionMark)
	return strings.TrimSpace(strings.TrimPrefix(rest, "**")), asks
}

// askPerson parks the turn on a written question to its requester.
func (t *turn) askPerson(question string) error {
	if t.Principal().Origin.Unattended {
		t.Calls = []store.Call{{State: store.Done, Failed: true, Result: TextNobodyToAsk}}
		return t.save(nil)
	}
	return t.save(func(tx *store.Tx) error {
		wait, err := AskPerson(tx, t.caller, question)
		t.Calls = []store.Call{{State: store.Waiting, Since: tx.Now(), Wait: wait}}
		return err
	})
}

// AskPerson posts a question where the caller's request came from, and says how to answer it. It returns what the caller must wait for.
func AskPerson(tx *store.Tx, c *tools.Caller, question string) (store.Wait, error) {
	ticket, err := tx.NextSeq()
	if err != nil {
		return store.Wait{}, err
	}
	item := c.Item
	wait := store.Wait{Ticket: ticket}
	ask := store.Ask{
		ID: ticket, Session: item.Session, Agent: item.Agent, For: item.From.Sender,
		AnswerIn: c.Origin().Session, Text: question, Expires: item.Deadline,
	}
	if life := ownLife(c); life > 0 {
		ask.Expires = tx.Now().Add(life)
		wait.Until = ask.Expires
		wait.Otherwise = TextNobodyToAsk
	}
	open, err := tx.AsksIn(ask.AnswerIn, tx.Now())
	if err != nil {
		return store.Wait{}, err
	}
	var how string
	switch {
	case slices.ContainsFunc(open, func(other store.Ask) bool { return other.For == ask.For }):
		how = QuestionLabel(ask) + " reply to this message, or answer in the order asked."
	case item.ReplyTo.Direct():
		how = "Your next message is the answer."
	default:
		how = "Whoever made the request: reply to this message or mention me to answer."
	}
	relay := store.ReplyTo(item, fmt.Sprintf("%s asks: %s\n\n(%s)", item.Agent, question, how))
	relay.Tone = channels.Query
	if err := tx.Post(relay); err != nil {
		return store.Wait{}, err
	}
	return wait, tx.AddAsk(ask)
}

// ownLife is how long a caller's question waits, or zero if it waits until the caller's deadline.
func ownLife(c *tools.Caller) time.Duration {
	switch {
	case c.Item.Deadline.IsZero():
		return questionLife
	case c.Team == nil && c.Item.Origin.Team != "": // the deadline may be the team's, whose clock stops meanwhile
		return max(time.Until(c.Item.Deadline), c.Config.Tools.ApprovalTimeout.Std())
	default:
		return 0
	}
}

// QuestionLabel marks a question that is not the only one open, so that a reply which quotes it can be told apart.
func QuestionLabel(ask store.Ask) string { return fmt.Sprintf("Question %d:", ask.ID) }
