package model

import (
	"strings"

	"roost/agents/model/markup"
	"roost/config"
	"roost/config/catalogue"
	"roost/store"
)

// answer is what one attempt has received so far, through either API.
type answer struct {
	*call
	text   markup.Filter
	calls  partialCalls
	extras extras
	replay replay
	usage  store.Usage
	watch  watch

	written  weight // of the text, with any reasoning in it
	reasoned weight // of the reasoning that came apart from the text

	begun     bool // some output has come, so the model is loaded and the prompt is paid for
	thinking  bool // the prompt is paid for, but a long silence may follow
	finished  bool
	truncated bool
	botched   bool // the text has a call that must be asked for again

	shown   string             // what OnText last got
	finder  *markup.CallFinder // keeps calls out of what is shown; nil until there is text
	pace    showPace
	opening opening
}

func newAnswer(c *call) *answer {
	return &answer{call: c, opening: c.expectedOpening()}
}

// outputKind is a part of what a model writes.
type outputKind int

const (
	textOutput outputKind = iota
	reasoningOutput
	argumentsOutput // of a tool call
)

// receive takes every fragment that a model streams, whatever the protocol.
func (a *answer) receive(kind outputKind, fragment string) {
	if fragment == "" {
		return
	}
	a.watch.add(kind, fragment, a.affordable)
	switch kind {
	case textOutput:
		a.write(fragment)
	case reasoningOutput:
		a.thinking = true
		a.reasoned += weigh(fragment)
	case argumentsOutput:
		a.begun = true
	}
}

func (a *answer) write(fragment string) {
	if fragment == "" {
		return
	}
	a.begun = true
	a.written += weigh(fragment)
	openedByPrompt := a.text.OpenedByPrompt()
	a.text.Write(fragment)
	if a.text.OpenedByPrompt() != openedByPrompt {
		a.finder = nil // the visible text starts over
	}
	if a.OnText == nil || !a.pace.due(len(fragment)) {
		return
	}
	if a.mayBeReasoning() {
		a.show("") // its first words may have passed for an answer
		return
	}
	visible := a.text.Visible()
	if len(a.Tools) > 0 {
		if a.finder == nil {
			a.finder = a.newCallFinder()
		}
		visible = a.finder.Preview(visible)
	}
	a.show(visible)
}

func (a *answer) show(visible string) {
	if a.OnText != nil && visible != a.shown {
		a.shown = visible
		a.OnText(visible)
	}
}

func (a *answer) garbled(err error) *Error {
	if a.finished {
		return nil // only the usage was cut short
	}
	return failf(Outage, "the stream broke off or is garbled: %w", err)
}

// end takes a finish reason, which is empty until the answer is over.
func (a *answer) end(reason string) *Error {
	switch {
	case reason == "":
		return nil
	case reason == "error", reason == "abort", reason == "insufficient_system_resource", strings.Contains(reason, "MALFORMED_FUNCTION_CALL"):
		return failf(Outage, "the answer ended with %q", reason)
	case strings.HasPrefix(reason, "content_filter"):
		return failf(Rejected, "the provider's content filter stopped the answer")
	case reason == "length", reason == "max_tokens", reason == "max_output_tokens":
		a.truncated = true
	}
	a.finished = true
	return nil
}

// deliver puts a finished answer into the response, unless its text has a call that must be asked for again.
func (a *answer) deliver(response *Response) *Error {
	message := a.message()
	if a.botched {
		failure := failf(BadCall, "the model wrote a tool call as text that cannot be run: turn on its server's tool-call parser, or choose another model")
		failure.botched = message.Text
		return failure
	}
	response.Cut = a.watch.cut
	response.Message = message
	response.Truncated = a.truncated
	return nil
}

// message turns a finished answer into history.
func (a *answer) message() store.Message {
	message := store.Message{Speaker: store.Assistant, Text: a.takeTextCalls(a.withoutReasoning())}
	if a.botched {
		return message
	}
	if a.watch.cut == Looping {
		message.Text = withoutLoop(message.Text)
	}
	a.show(message.Text)
	if !a.truncated {
		message.Calls = a.calls.finish(a.Request)
		message.Replay = a.pack(len(message.Calls) > 0)
	}
	return message
}

// cost is what the attempt consumed, estimated where the provider did not say.
func (a *answer) cost() store.Usage {
	usage := a.usage
	if usage.Tokens() == 0 && !a.begun && !a.thinking && !a.finished {
		return usage
	}
	if usage.Input == 0 {
		usage.Input = a.EstimateTokens()
		usage.Estimated = true
	}
	if usage.Output == 0 && (a.begun || a.reasoned > 0) {
		output := a.written + a.reasoned
		for _, call := range a.calls {
			output += weigh(call.name) + weigh(call.arguments)
		}
		usage.Output = output.tokens()
		usage.Estimated = true
	}
	return a.priced(usage)
}

// priced makes tokens the usage of one call.
func (c *call) priced(usage store.Usage) store.Usage {
	usage.Calls = 1
	tokens := catalogue.Tokens{Input: usage.Input, CacheRead: usage.Cached, CacheWrite: usage.CacheWritten, Output: usage.Output}
	switch {
	case usage.PricedCalls > 0: // a cost that the provider reported wins
	case c.model.Cost != nil:
		usage.SetCost(c.model.Cost.Of(tokens))
	case c.provider.MayCharge():
		usage.SetCost(config.EstimatedCost().Of(tokens))
		usage.EstimatedCalls = 1
	}
	return usage
}
