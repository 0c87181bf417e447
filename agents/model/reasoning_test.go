package model

import (
	"math/rand/v2"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/config"
)

func TestReasoningTags(t *testing.T) {
	cases := map[string]string{
		"<think>secret</think>\n\nHello":                       "Hello",
		"<THINKING>secret</THINKING>Hello":                     "Hello",
		"One <thought>secret</thought>two":                     "One two",
		"Hello <reasoning>secret, never closed":                "Hello",
		"<think>a `</think>` secret ``` </thought></think>Hi":  "Hi",
		"<think>secret `code`</think>Hi</think>":               "Hi",
		"A lone ` tick <think>secret</think>\nHi":              "A lone ` tick \nHi",
		"```\n<think>code</think>\n```\n<think>secret</think>": "```\n<think>code</think>\n```",
	}
	for _, kept := range []string{
		"Use `<think>` and ``a ` </think>`` tags.",
		"1. ````xml\n   ```\n   <think>code\n   ````",
		"~~~\n<think>in a fence that is never closed",
		"Like so:\n\n    <think>indented</think>",
		"It ends with </think>, you see.",
		"a < b, <thinker> and <thi",
	} {
		cases[kept] = kept
	}
	b := newBench(t, config.Provider{})
	for text, want := range cases {
		req := ask("hi")
		req.OnText = func(shown string) { equal(t, shown+" starts the answer", strings.HasPrefix(want, shown), true) }
		b.replies(modeltest.Reply{Text: text, Reasoning: "secret"})
		equal(t, text, b.answer(req).Message.Text, want)
	}
}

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
}

func TestFilterIgnoresWhereTextIsCut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"<think>", "</think>", "<thought>", "</thought>", "<", "</", "`", "``", "```", "~~~", "\n", " ", "    ", "a", "好"}
	for range 20000 {
		var text strings.Builder
		for range random.IntN(14) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		var atOnce, inParts reasoningFilter
		atOnce.write(text.String())
		for rest := text.String(); rest != ""; {
			n := min(1+random.IntN(4), len(rest))
			inParts.write(rest[:n])
			rest = rest[n:]
		}
		if got, want := inParts.close(), atOnce.close(); got != want {
			t.Fatalf("%q gives %q in parts and %q at once", text.String(), got, want)
		}
	}
}
