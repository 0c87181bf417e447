package model

import (
	"fmt"
	"strings"
	"testing"

	"roost/config"
	"roost/store"
)

// countedAs has the server answer a request and report so many input tokens.
func (b *bench) countedAs(req Request, tokens int) {
	b.replies(whole(delta(`"content":"ok"`), fmt.Sprintf(`{"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":1}}`, tokens)))
	b.answer(req)
}

func (b *bench) size(req Request) int { return req.EstimateTokens() - b.pool.Surplus("p/m", &req) }

func conversation(key, text string, turns int) Request {
	req := Request{CacheKey: key}
	for range turns {
		req.Messages = append(req.Messages, user(text), store.Message{Speaker: store.Assistant, Text: "ok"})
	}
	req.Messages = req.Messages[:2*turns-1]
	return req
}

func hindi() string {
	return strings.Repeat("आज मौसम बहुत अच्छा है ", 100)
}

func TestCountsCorrectAConversationsEstimate(t *testing.T) {
	for name, test := range map[string]struct {
		text   string
		factor float64 // of the count to the estimate
	}{
		"Hindi":          {hindi(), 1 / 4.0},
		"Chinese":        {strings.Repeat("今天天气很好，我们去公园吧。", 130), 1 / 1.8},
		"underestimated": {hindi(), 1.5},
	} {
		b := newBench(t, config.Provider{})
		for turns := 1; turns <= 6; turns++ {
			req := conversation("a", test.text, turns)
			counted := int(float64(req.EstimateTokens()) * test.factor)
			b.countedAs(req, counted)
			if turns > 1 {
				equal(t, name, b.size(req), counted)
			}
		}
		for what, req := range map[string]Request{
			"another conversation": conversation("b", test.text, 7),
			"a history cut short":  conversation("a", test.text, 2),
			"a history replaced":   conversation("a", "English", 7),
		} {
			equal(t, name+", "+what, b.size(req), req.EstimateTokens())
		}
	}
}

func TestImpossibleCountsAreNotBelieved(t *testing.T) {
	for name, count := range map[string]func(whole, added int) int{
		"a server that truncates":      func(whole, _ int) int { return min(whole, 2600) },
		"a count without cached input": func(_, added int) int { return added },
		"a constant":                   func(int, int) int { return 10 },
		"a count far too high":         func(whole, _ int) int { return whole * 100 },
	} {
		b := newBench(t, config.Provider{})
		before := 0
		for _, turns := range []int{2, 3, 4, 5, 12} {
			req := conversation("a", hindi(), turns)
			whole := req.EstimateTokens() / 4
			b.countedAs(req, count(whole, whole-before))
			before = whole
			if got := b.size(req); got < whole || got > req.EstimateTokens() {
				t.Errorf("%s: %d turns have %d tokens, and are taken for %d", name, turns, whole, got)
			}
		}
	}
}

func TestOllamaIsSentWhatItsCountsShowToFit(t *testing.T) {
	b := newBench(t, config.Provider{Preset: config.Ollama})
	first := conversation("a", hindi(), 1)
	b.countedAs(first, first.EstimateTokens()/4)
	b.answer(conversation("a", hindi(), 2))
	_, _ = b.failure(conversation("b", hindi(), 2), Overflow)
}
