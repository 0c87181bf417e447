// Package bottest runs a whole gateway in the test's process, with a scripted model and no bots.
package bottest

import (
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"

	"roost/agents/model/modeltest"
	"roost/bot"
	"roost/bot/admin"
	"roost/bot/local"
	"roost/config"
	"roost/store"
)

// Gateway is closed when its test ends. It does not watch its config file, so the test decides when it reloads.
type Gateway struct {
	*bot.Gateway
	Model *modeltest.Server
	Store *store.Store
	Home  config.Home

	t   *testing.T
	log logBuffer
}

// Start writes a config and starts a gateway on it. The config is given the model "local/echo", which it must name.
func Start(t *testing.T, yaml string) *Gateway {
	t.Helper()
	g := &Gateway{t: t, Model: modeltest.New(t), Home: config.HomeAt(t.TempDir())}
	g.WriteConfig(yaml)
	c, err := config.Load(g.Home)
	g.Check(err)
	g.Gateway, err = bot.Open(c, slog.New(slog.NewTextHandler(&g.log, nil)))
	g.Check(err)
	t.Cleanup(func() { g.Check(g.Close()) })
	g.Store = g.Local.Store
	g.Check(g.Start(bot.TerminalOnly))
	return g
}

// Check ends the test on an error.
func (g *Gateway) Check(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

// WriteConfig replaces the config file, as an editor would.
func (g *Gateway) WriteConfig(yaml string) {
	g.t.Helper()
	text := fmt.Appendf(nil, "models: {providers: {local: {baseUrl: %q}}}\n%s\n", g.Model.URL(), yaml)
	g.Check(os.WriteFile(g.Home.ConfigFile, text, 0o600))
}

// Ask sends a message from the terminal, and returns the answer.
func (g *Gateway) Ask(text string) (string, error) {
	var answer string
	err := g.Local.Chat(g.t.Context(), local.Prompt{Text: text}, func(event local.Event) error {
		answer = event.Text
		return nil
	})
	return answer, err
}

// Say sends messages one after another, and waits until the gateway is idle.
func (g *Gateway) Say(texts ...string) {
	g.t.Helper()
	for _, text := range texts {
		_, err := g.Ask(text)
		g.Check(err)
	}
	g.AwaitIdle()
}

// AwaitIdle waits until the inbox and the outbox are empty.
func (g *Gateway) AwaitIdle() {
	g.t.Helper()
	for {
		changed := g.Changed()
		status, err := g.Admin.Monitor.Status(g.t.Context(), admin.None{})
		g.Check(err)
		if status.Items+status.Replies == 0 {
			return
		}
		<-changed
	}
}

// Logged is all that the gateway has logged.
func (g *Gateway) Logged() string {
	g.log.mu.Lock()
	defer g.log.mu.Unlock()
	return g.log.text.String()
}

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}
