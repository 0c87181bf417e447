// Package demo surrounds a real gateway with a sample home, a scripted model and a pretend Telegram, all on this machine.
package demo

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"roost/bot"
	"roost/bot/jobs"
	"roost/bot/local"
	"roost/config"
	"roost/config/catalogue"
	"roost/store"
)

//go:embed home script.yaml
var files embed.FS

// Demo is a sample home, and the services that its config names.
type Demo struct {
	Config *config.Config
	server *http.Server
}

// Start fills an empty folder with the sample home, and starts its services.
func Start(dir string) (*Demo, error) {
	script, err := loadScript()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/chat/completions", script)
	mux.HandleFunc("POST /", telegram)
	d := &Demo{server: &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}}
	go func() { _ = d.server.Serve(listener) }() // its error only says that it was closed

	d.Config, err = writeHome(dir, "http://"+listener.Addr().String())
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func writeHome(dir, servicesURL string) (*config.Config, error) {
	sample, err := fs.Sub(files, "home")
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(dir, sample); err != nil {
		return nil, err
	}
	home := config.HomeAt(dir)
	if err := config.SetVariables(home, map[string]string{"DEMO_URL": servicesURL}); err != nil {
		return nil, err
	}
	c, err := config.Load(home)
	if err != nil {
		return nil, err
	}
	return c, inventPast(c)
}

// Close stops the services.
func (d *Demo) Close() { _ = d.server.Close() } // nothing is left to do about a listener that will not close

// Play does what an owner might. The pretend Telegram brings everyone else's messages.
func (d *Demo) Play(ctx context.Context, g *bot.Gateway) error {
	var acts errgroup.Group
	acts.Go(func() error {
		_, err := g.Jobs.RunNow(ctx, jobs.Ref{ID: "morning-briefing"})
		return err
	})
	for agent, text := range map[config.AgentID]string{
		"family":   "Hello! What can I try here?",
		"work":     "Compare the two offices on our shortlist.",
		"research": "Should we try a four-day week? Argue it out.",
	} {
		acts.Go(func() error {
			return g.Local.Chat(ctx, local.Prompt{Agent: agent, Text: text}, func(local.Event) error { return nil })
		})
	}
	return acts.Wait()
}

// inventPast gives the spending chart a month to show.
func inventPast(c *config.Config) error {
	s, err := store.Open(c.Home.StoreFile())
	if err != nil {
		return err
	}
	model := c.Agents.Defaults.Model.Primary
	price := c.Models.Describe(model).Cost
	err = s.Update(func(tx *store.Tx) error {
		random := rand.New(rand.NewPCG(1, 1))
		for ago := 1; ago < 30; ago++ {
			day := tx.Now().AddDate(0, 0, -ago)
			busiest := map[config.AgentID]int{"family": 8, "work": 20, "research": 12, "reviewer": 4}
			if day.Weekday() == time.Saturday || day.Weekday() == time.Sunday {
				busiest = map[config.AgentID]int{"family": 12, "work": 2, "research": 2, "reviewer": 1}
			}
			for _, agent := range c.Agents.IDs() {
				calls := 1 + busiest[agent]/2 + random.IntN(busiest[agent])
				usage := store.Usage{Calls: calls, PricedCalls: calls, Input: 1400 * calls, Output: 120 * calls}
				usage.Dollars = price.Of(catalogue.Tokens{Input: usage.Input, Output: usage.Output})
				err := tx.Spend(store.Spending{
					Day: store.DayOf(day, c.Gateway.Timezone), Agent: agent, Sender: []store.Sender{"ana", "ben"}[random.IntN(2)], Model: model, Usage: usage,
				})
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
	return errors.Join(err, s.Close())
}
