package bot_test

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"roost/bot"
	"roost/bot/admin"
	"roost/bot/bottest"
	"roost/internal/invalid"
	"roost/store"
)

const oneAgent = "agents: {defaults: {model: local/echo, prompt: "

func TestAnInvalidConfigLeavesTheRunningOneInForce(t *testing.T) {
	g := bottest.Start(t, oneAgent+"first}}")
	promptAndProblem := func() (prompt, problem string) {
		g.Say("hello")
		status, err := g.Admin.Monitor.Status(t.Context(), admin.None{})
		g.Check(err)
		requests := g.Model.Requests()
		return requests[len(requests)-1].System, status.ConfigProblem
	}

	g.WriteConfig(oneAgent + "second, colour: red}}")
	for range 2 {
		if err := g.Reload(); !invalid.Is(err) {
			t.Fatalf("Reload = %v", err)
		}
	}
	prompt, problem := promptAndProblem()
	if !strings.Contains(prompt, "first") || !strings.Contains(problem, "colour") || strings.Count(g.Logged(), "is invalid") != 1 {
		t.Errorf("the prompt is %q and the problem %q; the log has:\n%s", prompt, problem, g.Logged())
	}

	g.WriteConfig(oneAgent + "third}}")
	g.Check(g.Reload())
	if prompt, problem = promptAndProblem(); !strings.Contains(prompt, "third") || problem != "" {
		t.Errorf("the prompt is %q and the problem %q", prompt, problem)
	}
}

func TestOneGatewayAtATimeHasAHome(t *testing.T) {
	g := bottest.Start(t, oneAgent+"first}}")
	if _, err := bot.Open(g.Config(), slog.New(slog.DiscardHandler)); !errors.Is(err, store.ErrLocked) {
		t.Errorf("a second Open = %v", err)
	}
}
