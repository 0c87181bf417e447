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
	"roost/bot/setup"
	"roost/config"
)

const nothingToRun = `nothing is set up yet. Run "roost" to do it in a browser, or "roost init" in a terminal. Or set:

  OPENAI_API_KEY       or ROOST_MODEL for another model, like ollama/qwen3
  TELEGRAM_BOT_TOKEN   or SLACK_BOT_TOKEN with SLACK_APP_TOKEN, or DISCORD_BOT_TOKEN,
                       or MATRIX_HOMESERVER with MATRIX_ACCESS_TOKEN

or write %s`

func (a *app) runCommand() *cobra.Command {
	var address string
	cmd := command("run", "Run the gateway", cobra.NoArgs, func(ctx context.Context, _ []string) error { return a.run(ctx, address) })
	cmd.Flags().StringVar(&address, "listen", "", "serve at this `ADDRESS` in place of gateway.listen, as each of several nodes on one machine must")
	return cmd
}

func (a *app) run(ctx context.Context, address string) error {
	c, err := a.loadConfig()
	if err != nil {
		return err
	}
	if err := c.Ready(); err != nil && !c.Blank() {
		return err
	}

	var level slog.LevelVar
	log := a.logger(&level)
	client, err := api.Open(ctx, c, log)
	if err != nil {
		return err
	}
	g := client.Gateway
	if g == nil {
		return fmt.Errorf("another roost is already running in %s", c.Home.Dir)
	}
	c = g.Config() // a node may have taken a later one
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	return serving(g, bot.Serving, address, func(server *api.Server) error {
		log.Info("running", "agents", len(c.Agents.Entries), "accounts", len(c.Accounts()), "api", server.URL(), "home", c.Home.Dir)
		if node := g.NodeID(); node != "" {
			log.Info("joined the nodes that share the store", "node", node)
		}
		if c.Blank() {
			a.firstRun(ctx, server, &level)
		} else {
			a.warnOfGaps(c, server, log)
		}
		for {
			select {
			case <-hangups:
				_ = g.Reload() // it reports its own failure
			case <-g.Ended():
				return nil // closing it gives the reason
			case <-ctx.Done():
				log.Info("stopping")
				return nil
			}
		}
	})
}

func (a *app) warnOfGaps(c *config.Config, server *api.Server, log *slog.Logger) {
	for _, warning := range doctor.Warnings(c) {
		log.Warn(warning.String())
	}
	if len(c.Accounts()) == 0 {
		log.Warn(`no bot is configured, so only "roost chat" reaches the agents; "roost init" or the console adds one`)
	}
	// Not into a log: others may read that, and a gateway can be meant to have no bot or no owner.
	if setup.Unfinished(c) && a.watched() {
		a.offerSetupLink(server, "To finish the set-up in a browser")
	}
}
