package agents

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"roost/channels"
	"roost/store"
)

// This file is what a turn does differently when it works for another agent.

// questionMark starts an answer that is a question for the person. It is no tool,
// so that a child can ask whatever its policy, and has no tool that its parent lacks.
const questionMark = "QUESTION:"

func taskSetting(brief *store.Brief) string {
	return fmt.Sprintf("The agent %s has handed you a task. Your answer goes back to it, so make it complete. "+
		"If you cannot go on without asking the person, answer only with %q and your question.", brief.Callers[len(brief.Callers)-1], questionMark)
}

// review looks at a child's answer before it goes back. It returns nil if the turn goes on.
func (t *turn) review(end *ending, brief *store.Brief) (*ending, error) {
	if question, asks := strings.CutPrefix(strings.TrimSpace(end.text), questionMark); asks && end.last != nil {
		t.say(*end.last)
		return nil, t.askPerson(strings.TrimSpace(question))
	}
	if brief.Schema == nil || end.outcome != store.Answered {
		return end, nil
	}
	result, err := conforming(end.text, brief.Schema)
	switch {
	case err == nil:
		end.text = result
	case t.Repaired:
		end.outcome, end.gist = store.Failed, "the result does not fit the schema"
		end.cause = end.gist + ": " + err.Error()
	default:
		t.Repaired = true
		t.say(store.Message{Speaker: store.Assistant, Text: end.text})
		t.say(store.Message{Speaker: store.User, Text: fmt.Sprintf("That does not fit the schema: %v. Answer again, with the JSON only.", err)})
		return nil, t.save(nil)
	}
	return end, nil
}

// askPerson relays a question to where the request came from, and parks the turn on it.
func (t *turn) askPerson(question string) error {
	lead := t.Lead()
	if lead.Origin.Unattended {
		t.Calls = []store.Call{{State: store.Done, Failed: true, Result: "Nobody is there to answer. Do what you can without, and say what is missing."}}
		return t.save(nil)
	}
	return t.save(func(tx *store.Tx) error {
		id, err := tx.NextSeq()
		t.Calls = []store.Call{{State: store.Waiting, Since: time.Now(), Wait: store.Wait{Ticket: id}}}
		ask := store.Ask{
			ID: id, Session: lead.Session, Agent: lead.Agent, For: lead.From.Sender,
			AnswerIn: lead.Origin.Session, Text: question, Expires: lead.Deadline,
		}
		open, unread := tx.Asks(time.Now())
		how := "Your next message is the answer."
		switch {
		case slices.ContainsFunc(open, func(other store.Ask) bool { return other.AnswerIn == ask.AnswerIn && other.For == ask.For }):
			how = QuestionLabel(ask) + " reply to this message, or answer in the order asked."
		case !lead.ReplyTo.Direct():
			how = "Whoever made the request: reply to this message or mention me to answer."
		}
		relay := Notice(*lead, fmt.Sprintf("%s asks: %s\n\n(%s)", lead.Agent, question, how))
		relay.Tone = channels.Query
		return errors.Join(err, unread, tx.Post(relay), tx.AddAsk(ask))
	})
}

// QuestionLabel marks a question that is not the only one open, so that a reply which quotes it can be told apart.
func QuestionLabel(ask store.Ask) string { return fmt.Sprintf("Question %d:", ask.ID) }

// CompileSchema checks a JSON Schema for results. It fetches nothing that the schema refers to.
func CompileSchema(text json.RawMessage) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(text, &schema); err != nil {
		return nil, err
	}
	schema.Schema = "" // the drafts agree on what models write
	return schema.Resolve(nil)
}

// conforming returns the JSON of an answer, which may be in a code fence, if it fits a schema.
func conforming(answer string, schema json.RawMessage) (string, error) {
	if _, fenced, found := strings.Cut(answer, "```"); found && !json.Valid([]byte(answer)) {
		answer, _, _ = strings.Cut(strings.TrimPrefix(fenced, "json"), "\n```")
	}
	var value any
	if err := json.Unmarshal([]byte(answer), &value); err != nil {
		return "", fmt.Errorf("it is not JSON (%w)", err)
	}
	compiled, err := CompileSchema(schema)
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(answer), compiled.Validate(value)
}
