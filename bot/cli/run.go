package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"roost/bot"
	"roost/bot/api"
	"roost/bot/doctor"
)

const nothingToRun = `nothing is set up yet. Run "roost init" in a terminal, or set:

  OPENAI_API_KEY       or ROOST_MODEL for another model, like ollama/qwen3
  TELEGRAM_BOT_TOKEN   or SLACK_BOT_TOKEN with SLACK_APP_TOKEN, or DISCORD_BOT_TOKEN

or write %s`

func (a *app) runCommand() *cobra.Command {
	return command("run", "Run the gateway", cobra.NoArgs, func(ctx context.Context, _ []string) error { return a.run(ctx) })
}

func (a *app) run(ctx context.Context) error {
	c, err := a.loadConfig()
	if err != nil {
		return err
	}
	if c.Blank() {
		if !a.interactive() {
			return fmt.Errorf(nothingToRun, c.Home.ConfigFile)
		}
		if err := a.setUp(ctx); err != nil {
			return err
		}
		if c, err = a.loadConfig(); err != nil {
			return err
		}
	}
	if err := c.Ready(); err != nil {
		return err
	}

	log := a.logger(slog.LevelInfo)
	client, err := api.Open(ctx, c, log)
	if err != nil {
		return err
	}
	g := client.Gateway
	if g == nil {
		return fmt.Errorf("another roost is already running in %s", c.Home.Dir)
	}
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	return serving(g, bot.Serving, func(server *api.Server) error {
		log.Info("running", "agents", len(c.Agents.Entries), "accounts", len(c.Accounts()), "api", server.URL(), "home", c.Home.Dir)
		for _, warning := range doctor.Warnings(c) {
			log.Warn(warning.String())
		}
		if len(c.Accounts()) == 0 {
			log.Warn(`no bot is configured, so only "roost chat" reaches the agents; "roost init" adds one`)
		}
		for {
			select {
			case <-hangups:
				_ = g.Reload() // it reports its own failure
			case <-ctx.Done():
				log.Info("stopping")
				return nil
			}
		}
	})
}
