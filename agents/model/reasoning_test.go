package model

import (
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/config"
)

func TestReasoningOpenedByThePrompt(t *testing.T) {
	b := newBench(t, config.Provider{Preset: config.VLLM})
	shown := func(reply modeltest.Reply) string {
		var texts []string
		req := ask("hi")
		req.OnText = func(text string) { texts = append(texts, text) }
		b.replies(reply)
		answer := b.answer(req).Message.Text
		return strings.Join(texts, "|") + " = " + answer
	}
	for range 2 {
		equal(t, "a reasoner", shown(modeltest.Reply{Text: "a secret plan\n</think>\n\nHello there"}), "H|Hello|Hello there = Hello there")
	}
	equal(t, "cut off while reasoning", shown(modeltest.Reply{Text: "a secret", Truncated: true}), " = ")

	b.choice.Primary = "p/plain"
	equal(t, "a first answer", shown(modeltest.Reply{Text: "Hello you"}), "Hello you = Hello you")
	equal(t, "a later answer", shown(modeltest.Reply{Text: "Hello you"}), "Hello|Hello you = Hello you")

	b = newBench(t, config.Provider{})
	b.choice.Primary = "p/DeepSeek-R1-Distill"
	equal(t, "a known family on an unnamed server", shown(modeltest.Reply{Text: "a secret plan\n</think>\n\nHello there"}), "H|Hello|Hello there = Hello there")

	b.choice.Primary = "p/my-model"
	equal(t, "an unknown name", shown(modeltest.Reply{Text: "Okay, the user greets me.\n</think>\n\nA"}), "A = A")

	b.choice.Primary = "p/other"
	shown(modeltest.Reply{Text: "It ends so.\n</think>\nSee"})
	equal(t, "after one odd answer", shown(modeltest.Reply{Text: "A long story", Truncated: true}), "A long story = A long story")
}
