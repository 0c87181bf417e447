package model

import (
	"strings"
	"testing"

	"roost/config"
)

func TestOutputLimit(t *testing.T) {
	req := ask(strings.Repeat("word ", 4000))
	input := req.EstimateTokens()
	for name, test := range map[string]struct{ asked, own, window, want int }{
		"the request's":  {asked: 300, own: 4000, window: 100_000, want: 300},
		"the model's":    {asked: 9000, own: 4000, window: 100_000, want: 4000},
		"an unknown one": {asked: 90_000, window: 100_000, want: 8192},
		"the window's":   {own: 4000, window: input + 2500, want: 2500},
		"a full window":  {own: 4000, window: input - 10, want: 1024},
	} {
		req.MaxOutput = test.asked
		equal(t, name, outputLimit(config.Model{MaxTokens: test.own, ContextWindow: test.window}, &req), test.want)
	}
}

func TestAnUnlistedReasonerHasRoomToThink(t *testing.T) {
	for id, want := range map[string]int{"gpt-6.1-sol": 32_000, "claude-opus-6": 32_000, "gpt-5.6-chat-latest": 8192, "claude-3-5-haiku": 8192} {
		equal(t, id, outputLimit(config.Model{ID: id, ContextWindow: 128_000}, new(ask("hi"))), want)
	}
}
