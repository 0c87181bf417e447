//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
)

// newClaudeGateway has a model that bills by Anthropic's cache rules, and an agent with a prompt of about so many tokens.
func newClaudeGateway(b *testing.B, promptTokens int) (*gateway, *modeltest.Server) {
	claude := modeltest.New(b)
	g := newGateway(b,
		fmt.Sprintf("models: {providers: {anthropic: {baseUrl: %q, apiKey: test, models: [{id: claude-sonnet-5-5, contextWindow: 200000}]}}}", claude.URL()),
		fmt.Sprintf("agents: {defaults: {model: anthropic/claude-sonnet-5-5}, entries: {main: {prompt: %q}}}", "Be brief. "+prose(promptTokens)),
	)
	return g, claude
}

// prose is about so many tokens long, at the stand-in's four bytes each.
func prose(tokens int) string { return strings.Repeat(question+" ", tokens*4/(len(question)+1)) }

// BenchmarkCachedTurn is the price of the input of a 20-step turn that grows from 10,000 to 67,000 tokens, as a share of its uncached price.
func BenchmarkCachedTurn(b *testing.B) {
	const steps, target = 20, 0.25
	g, claude := newClaudeGateway(b, 8700)
	folder := filepath.Join(g.home.Dir, "workspaces", "main")
	g.check(os.MkdirAll(folder, 0o700))
	for step := 1; step < steps; step++ {
		g.check(os.WriteFile(filepath.Join(folder, fmt.Sprint("part", step)), []byte(prose(2950)), 0o600))
	}
	claude.Script(func(modeltest.Request) modeltest.Reply {
		step := len(claude.Requests())
		if step == steps {
			return modeltest.Reply{Text: answer}
		}
		return modeltest.Reply{Reasoning: "There is more to read.", Calls: []modeltest.Call{{Name: "read", Arguments: fmt.Sprintf(`{"path":"part%d"}`, step)}}}
	})
	g.check(g.start(0).chat("work", question))

	requests := claude.Requests()
	bill := modeltest.BillOf(requests)
	share := bill.Price() / float64(bill.Tokens())
	b.ReportMetric(float64(requests[0].Bill.Tokens()), "first-tokens")
	b.ReportMetric(float64(requests[len(requests)-1].Bill.Tokens()), "last-tokens")
	b.ReportMetric(share, "of-uncached-price")
	if len(requests) != steps || share > target {
		b.Errorf("%d steps cost %.3f of their uncached price; want %d steps and at most %v", len(requests), share, steps, target)
	}
}

// BenchmarkCachedChat is the share of a 50-turn chat's input that is read from the cache. Each turn follows within the cache's five minutes.
func BenchmarkCachedChat(b *testing.B) {
	const turns, target = 50, 0.9
	g, claude := newClaudeGateway(b, 0)
	claude.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Reasoning: "Easy.", Text: answer} })
	g.start(0)
	for range turns {
		g.check(g.chat("talk", question))
	}
	bill := modeltest.BillOf(claude.Requests())
	share := float64(bill.Read) / float64(bill.Tokens())
	b.ReportMetric(100*share, "%-cache-reads")
	if share < target {
		b.Errorf("%.3f of the input was read from the cache; want at least %v", share, target)
	}
}
