package model

import (
	"slices"

	"roost/agents/model/markup"
	"roost/store"
)

const textReminder = "[Your answer had a tool call written as text. It was not run, and nobody has seen the answer. " +
	"If you meant the call, make it again, well formed and with no other text. " +
	"If it was an example, answer again with the example in a code block and a sentence after the block.]"

// remindedOf is the request to make after a model's failure. A reminder stays out of the history.
func (r *Request) remindedOf(failure *Error) *Request {
	if failure.botched == "" {
		return r
	}
	again := *r
	again.reminded = true
	again.Messages = slices.Concat(r.Messages, []store.Message{
		{Speaker: store.Assistant, Text: failure.botched},
		{Speaker: store.User, Text: textReminder},
	})
	return &again
}

func (c *call) newCallFinder() *markup.CallFinder {
	names := make([]string, len(c.Tools))
	for i, tool := range c.Tools {
		names[i] = plain(tool.Name, maxNameLength)
	}
	return &markup.CallFinder{Offered: names}
}

// takeTextCalls returns a whole text without the calls in it, which it adds to the answer.
// If they must be asked for again, it marks the answer as botched and leaves them in.
func (a *answer) takeTextCalls(text string) string {
	if len(a.Tools) == 0 {
		return text
	}
	reading := a.newCallFinder().Read(text, a.question())
	final := a.truncated || len(a.calls) > 0 // the server's own calls win over any in the text
	switch {
	case reading.Verdict == markup.Prose, reading.Verdict == markup.Doubtful && (final || a.reminded):
		return text
	case final:
		return reading.Text
	case reading.Verdict != markup.Meant:
		a.botched = true
		return text
	}
	for _, call := range reading.Calls {
		a.calls = append(a.calls, &partialCall{name: call.Name, arguments: []byte(textOf([]byte(call.Arguments)))})
	}
	return reading.Text
}

// question is the latest message of a person and the results since, without a reminder.
func (r *Request) question() markup.Question {
	messages := r.Messages
	if r.reminded {
		messages = messages[:len(messages)-2]
	}
	question := markup.Question{Reminded: r.reminded}
	for _, message := range slices.Backward(messages) {
		if message.Speaker == store.User {
			question.Words = message.Text
			break
		}
		if message.Speaker == store.Tool {
			question.Results = append(question.Results, message.Text)
		}
	}
	return question
}
