package model

import (
	"testing"

	"roost/agents/model/modeltest"
	"roost/config"
)

const (
	textCall   = "<tool_call>\n{\"name\": \"read\", \"arguments\": {\"a\":1}}\n</tool_call>"
	brokenCall = "<tool_call>\n{\"name\": \"read\", \"arguments\": {\"a\" 1}}\n</tool_call>"
)

// askUnseen offers a tool, and fails if markup shows in a preview.
func askUnseen(t *testing.T) Request {
	req := ask("hi")
	req.Tools = []Tool{{Name: "read"}}
	req.OnText = func(text string) { lacks(t, text, "<", "{") }
	return req
}

func TestCallsLeftInText(t *testing.T) {
	for want, reply := range map[string]modeltest.Reply{
		`Looking.read{"a":1}read{"a":1}`: {Text: "Looking.\n" + textCall + "\n" + textCall},
		`read{"a":1}`:                    {Text: "A plan with " + textCall + " in it.\n</think>\n" + textCall},
		`read{"b":2}`:                    {Text: "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>commentary to=functions.read <|constrain|>json<|message|>{\"b\":2}<|call|>"},
		`Cut off.`:                       {Text: "Cut off.\n" + textCall[:30], Truncated: true},
	} {
		b := newBench(t, config.Provider{Preset: config.OpenRouter})
		b.replies(reply)
		message := b.answer(askUnseen(t)).Message
		equal(t, "text and calls", message.Text+summary(message.Calls), want)
	}
}

func TestABotchedCallIsAskedForAgain(t *testing.T) {
	b := newBench(t, config.Provider{})
	b.replies(modeltest.Reply{Text: brokenCall}, modeltest.Reply{Text: textCall})
	response := b.answer(askUnseen(t))
	equal(t, "calls", summary(response.Message.Calls), `read{"a":1}`)
	equal(t, "billed", response.Usage.Calls, 2)
	equal(t, "messages", len(b.last().Messages), 3)

	b.replies(modeltest.Reply{Text: brokenCall})
	response, _ = b.failure(askUnseen(t), BadCall)
	equal(t, "attempts", response.Usage.Calls, maxBadCalls)
	equal(t, "text", response.Message.Text, "")

	req := askUnseen(t)
	req.Budget = &Budget{Tokens: 1, Dollars: 1}
	response = b.answer(req)
	equal(t, "attempts without a budget", response.Usage.Calls, 1)
}

func TestAFencedCallThatIsRepeatedIsAnExample(t *testing.T) {
	fenced := "So sieht es aus:\n```\n" + textCall + "\n```"
	b := newBench(t, config.Provider{})
	b.replies(modeltest.Reply{Text: fenced})
	req := askUnseen(t)
	req.OnText = nil
	message := b.answer(req).Message
	equal(t, "text and calls", message.Text+summary(message.Calls), fenced)
}

func TestACallThatWasAskedAboutInAnotherLanguageIsAskedForAgain(t *testing.T) {
	req := ask("Wie sieht ein tool_call für read aus?\n\n[ana is an owner]\n[Sunday 2027-03-14 12:00 +00:00]")
	req.Tools = []Tool{{Name: "read"}}
	example := "```\n" + textCall + "\n```\nSo sieht er aus."
	for want, second := range map[string]string{example: example, `read{"a":1}`: textCall} {
		b := newBench(t, config.Provider{})
		b.replies(modeltest.Reply{Text: textCall}, modeltest.Reply{Text: second})
		message := b.answer(req).Message
		equal(t, "text and calls", message.Text+summary(message.Calls), want)
	}
}
