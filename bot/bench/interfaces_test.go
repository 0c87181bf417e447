//go:build linux

package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
)

// way is one interface to a running gateway. ask starts a conversation with a text, and waits for an answer that has the gist.
type way struct {
	*gateway
	ask func(conversation int, text string) error
}

// throughEachWay runs a benchmark on a new gateway for each interface.
func throughEachWay(b *testing.B, run func(b *testing.B, w way)) {
	const people = 200
	for _, name := range []channels.Platform{channels.Telegram, channels.Slack, channels.Discord} {
		b.Run(string(name), func(b *testing.B) {
			p := newPlatform(b, name, people)
			run(b, way{newGateway(b, p.section()).start(1), func(who int, text string) error {
				return p.exchange(channeltest.Utterance{From: person(who), Text: text}, gist, "answer.md")
			}})
		})
	}
	direct := func(name string, ask func(g *gateway, conversation int, text string) error) {
		b.Run(name, func(b *testing.B) {
			g := newGateway(b).start(0)
			run(b, way{g, func(conversation int, text string) error { return ask(g, conversation, text) }})
		})
	}
	direct("api", func(g *gateway, conversation int, text string) error {
		return g.expect("/api/chat", fmt.Sprintf(`{"session":"s%d","text":%q,"stream":true}`, conversation, text), gist)
	})
	direct("openai", func(g *gateway, _ int, text string) error {
		return g.expect("/v1/chat/completions", fmt.Sprintf(`{"model":"main","stream":true,"messages":[{"role":"user","content":%q}]}`, text), `"stop"`)
	})
	direct("cli", func(g *gateway, conversation int, text string) error {
		out, err := g.command("chat", "--session", fmt.Sprint("s", conversation), text).CombinedOutput()
		if err == nil && !strings.Contains(string(out), gist) {
			return fmt.Errorf("roost chat printed %.200q", out)
		}
		return err
	})
}

// shape is a kind of text, made of pieces. They differ at random, because an answer that repeats itself is cut.
type shape struct {
	name, opening string
	piece         func(*rand.Rand) string
}

func (s shape) text(size int) string {
	random := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	text.WriteString(s.opening)
	for text.Len() < size {
		text.WriteString(s.piece(random))
	}
	return text.String()
}

func oneOf(pieces ...string) func(*rand.Rand) string {
	return func(random *rand.Rand) string { return pieces[random.IntN(len(pieces))] }
}

func shapes() []shape {
	return []shape{
		{"prose", "", oneOf("the ", "dentist ", "is on ", "**Tuesday** ", "at 10:30. ", "lunch.\n\n", "REPLY to Ana ")},
		{"chinese", "", oneOf("牙医", "改到", "星期二", "上午，", "午餐。")},
		{"newlines", "Look:", oneOf("\n", "\n\n", " \n")},
		{"code", "```go\n", oneOf("\tif a[i] < b {\n", "\t\treturn x\n", "\t}\n", "// `note`\n")},
		{"table", "| a | b |\n|---|---|\n", oneOf("| 1 | two |\n", "| *three* | 4 |\n", "| 5 | `six` |\n")},
		{"brackets", "See ", oneOf("[a](", "<b ", "`c ", "{d ", "*e ", "_f ")},
	}
}

// BenchmarkStreaming has the model stream an answer of each shape, a token at a time and without a pause.
// A cost that is linear in the answer's length is ten times as much for the larger size.
func BenchmarkStreaming(b *testing.B) {
	throughEachWay(b, func(b *testing.B, w way) {
		conversation := 0
		for _, shape := range shapes() {
			for _, size := range []int{full(20_000), full(200_000)} {
				deltas := streams(shape.text(size) + "\n\n" + gist)
				w.model.follow(func([]byte) string { return deltas })
				conversation++
				_, cpu := w.cost(1, func(int) { w.check(w.ask(conversation, question)) })
				b.ReportMetric(cpu, fmt.Sprintf("%s-%dkB-cpu-ms", shape.name, size/1000))
			}
		}
	})
}

// BenchmarkInterfaces times a greeting, a long message, and turns that use a tool, through each interface.
func BenchmarkInterfaces(b *testing.B) {
	const repeats = 15
	throughEachWay(b, func(b *testing.B, w way) {
		conversation := 0
		report := func(name, text string) {
			w.reportCost(name, repeats, func(int) {
				conversation++
				w.check(w.ask(conversation, text))
			})
		}
		report("short", question)
		report("long", shapes()[0].text(1900)) // a longer one would wait for the rest of a paste
		w.model.usesTool("write", fmt.Sprintf(`{"path":"note.md","content":%q}`, shapes()[0].text(100_000)), "note.md")
		report("write", question)
		w.model.usesTool("memory_search", `{"query":"dentist"}`, `"role":"tool"`)
		report("search", question)
	})
}
