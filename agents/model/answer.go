package model

import (
	"strings"

	"roost/config/catalogue"
	"roost/store"
)

// answer is what one attempt has received so far, through either API.
type answer struct {
	*call
	text   reasoningFilter
	calls  partialCalls
	extras extras
	replay replay
	usage  store.Usage
	watch  watch

	reasoned weight // of the reasoning that came apart from the text

	begun     bool // some output has come, so the model is loaded and the prompt is paid for
	thinking  bool // the prompt is paid for, but a long silence may follow
	finished  bool
	truncated bool

	shown   string // what OnText last got
	opening opening
}

// opening is how a model's text starts. Some prompt templates open a reasoning tag themselves,
// which shows only when the model closes it.
type opening int

const (
	unknownOpening opening = iota
	opensPlainly
	opensInReasoning
)

func newAnswer(c *call) *answer {
	a := &answer{call: c}
	if learnt, found := c.provider.openings.Load(c.model.ID); found {
		a.opening = learnt.(opening)
	}
	return a
}

// mayBeReasoning reports that a closing tag could yet show all the text so far to be reasoning.
func (a *answer) mayBeReasoning() bool {
	if a.text.sawReasoning || a.reasoned > 0 {
		return false
	}
	return a.opening == opensInReasoning || a.opening == unknownOpening && (a.provider.quirks.rawText || mayOpenInReasoning(a.model.ID))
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
	a.text.write(fragment)
	if a.OnText == nil || a.mayBeReasoning() {
		return
	}
	visible := a.text.visible()
	if a.mayCallInText() {
		visible = beforeTextCalls(visible)
	}
	a.show(visible)
}

func (a *answer) show(visible string) {
	if a.OnText != nil && visible != a.shown {
		a.shown = visible
		a.OnText(visible)
	}
}

func (a *answer) mayCallInText() bool { return a.provider.quirks.rawText && len(a.Tools) > 0 }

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

// message turns a finished answer into history.
func (a *answer) message() store.Message {
	message := store.Message{Speaker: store.Assistant, Text: a.text.close()}
	switch {
	case a.text.openedByPrompt:
		a.provider.openings.Store(a.model.ID, opensInReasoning)
	case a.truncated && a.opening == opensInReasoning && a.mayBeReasoning():
		message.Text = ""
	case !a.truncated && a.opening == unknownOpening:
		a.provider.openings.LoadOrStore(a.model.ID, opensPlainly)
	}
	if len(a.calls) == 0 && a.mayCallInText() {
		message.Text, a.calls = cutTextCalls(message.Text, a.Tools)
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
		output := a.text.written + a.reasoned
		for _, call := range a.calls {
			output += weigh(call.name) + weigh(call.arguments)
		}
		usage.Output = output.tokens()
		usage.Estimated = true
	}
	usage.Calls = 1
	if usage.PricedCalls == 0 && a.model.Cost != nil { // a cost that the provider reported wins
		tokens := catalogue.Tokens{Input: usage.Input, CacheRead: usage.Cached, CacheWrite: usage.CacheWritten, Output: usage.Output}
		usage.SetCost(a.model.Cost.Of(tokens))
	}
	return usage
}
