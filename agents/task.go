package agents

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"roost/channels"
	"roost/store"
)

// This file is what a turn does differently when it works for another agent.

// questionMark starts an answer that is a question for the person. It is no tool,
// so that a child can ask whatever its policy, and has no tool that its parent lacks.
const questionMark = "QUESTION:"

func taskSituation(spec *store.SubtaskSpec) string {
	return fmt.Sprintf("The agent %s has handed you a task. Your answer goes back to it, so make it complete, and name any files that you made for it. "+
		"If you cannot go on without asking the person, answer only with %q and your question.", spec.Callers[len(spec.Callers)-1], questionMark)
}

// reviewResult looks at a child's answer before it goes back. It returns nil if the turn goes on.
func (t *turn) reviewResult(end *ending, spec *store.SubtaskSpec) (*ending, error) {
	if question, asks := strings.CutPrefix(strings.TrimSpace(end.text), questionMark); asks && end.last != nil {
		t.say(*end.last)
		return nil, t.askPerson(strings.TrimSpace(question))
	}
	if spec.Schema == nil || end.outcome != store.Answered {
		end.text += returnFiles(t.caller, end.text)
		return end, nil
	}
	result, err := conforming(end.text, spec.Schema)
	if err == nil {
		end.text = result + returnFiles(t.caller, result)
		return end, nil
	}
	if t.Repaired {
		end.outcome = store.Failed
		end.logCause = "the result does not fit the schema"
		end.cause = end.logCause + ": " + err.Error()
		return end, nil
	}
	t.Repaired = true
	t.say(store.Message{Speaker: store.Assistant, Text: end.text})
	t.say(store.Message{Speaker: store.User, Text: fmt.Sprintf("That does not fit the schema: %v. Answer again, with the JSON only.", err)})
	return nil, t.save(nil)
}

// askPerson parks the turn on a question to its requester.
func (t *turn) askPerson(question string) error {
	if t.Principal().Origin.Unattended {
		t.Calls = []store.Call{{State: store.Done, Failed: true, Result: "Nobody is there to answer. Do what you can without, and say what is missing."}}
		return t.save(nil)
	}
	return t.save(func(tx *store.Tx) error {
		ticket, err := tx.NextSeq()
		if err != nil {
			return err
		}
		t.Calls = []store.Call{{State: store.Waiting, Since: tx.Now(), Wait: store.Wait{Ticket: ticket}}}
		return relayQuestion(tx, *t.Principal(), ticket, question)
	})
}

// relayQuestion posts a child's question where the request came from, and says how to answer it.
func relayQuestion(tx *store.Tx, task store.Item, ticket store.Seq, question string) error {
	ask := store.Ask{
		ID: ticket, Session: task.Session, Agent: task.Agent, For: task.From.Sender,
		AnswerIn: task.Origin.Session, Text: question, Expires: task.Deadline,
	}
	open, err := tx.AsksIn(ask.AnswerIn, tx.Now())
	if err != nil {
		return err
	}
	var how string
	switch {
	case slices.ContainsFunc(open, func(other store.Ask) bool { return other.For == ask.For }):
		how = QuestionLabel(ask) + " reply to this message, or answer in the order asked."
	case task.ReplyTo.Direct():
		how = "Your next message is the answer."
	default:
		how = "Whoever made the request: reply to this message or mention me to answer."
	}
	relay := store.ReplyTo(task, fmt.Sprintf("%s asks: %s\n\n(%s)", task.Agent, question, how))
	relay.Tone = channels.Query
	if err := tx.Post(relay); err != nil {
		return err
	}
	return tx.AddAsk(ask)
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
