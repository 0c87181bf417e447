package cli

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"roost/bot"
	"roost/bot/api"
	"roost/bot/demo"
)

func (a *app) demoCommand() *cobra.Command {
	return command("demo", "Try Roost with sample agents and a scripted model, with no keys or network", cobra.NoArgs,
		func(ctx context.Context, _ []string) error { return a.demo(ctx) })
}

type demoInfo struct {
	api.Link
	Home string `json:"home"`
}

func (a *app) demo(ctx context.Context) (err error) {
	dir, err := os.MkdirTemp("", "roost-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	// A token in the environment is enough to connect a real bot, or to pay for a real search.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); name != "TZ" {
			_ = os.Unsetenv(name) // it cannot fail on Unix
		}
	}
	sample, err := demo.Start(dir)
	if err != nil {
		return err
	}
	defer sample.Close()
	g, err := bot.Open(sample.Config, a.logger(slog.LevelError))
	if err != nil {
		return err
	}
	return serving(g, bot.Serving, "", func(server *api.Server) error {
		link, err := server.NewLink()
		if err != nil {
			return err
		}
		err = show(a, demoInfo{link, dir}, func(p *page, info demoInfo) {
			p.line("This is the real gateway, with sample agents, a pretend Telegram and a scripted model that follows keywords.\n")
			renderLink(p, info.Link)
			p.line("\nOther commands reach it too, as in `ROOST_HOME=%s roost console`.\nCtrl-C ends the demo and deletes that folder.", info.Home)
		})
		if err != nil {
			return err
		}
		if err := sample.Play(ctx, g); err != nil && !errors.Is(err, context.Canceled) {
			return err
		}
		<-ctx.Done()
		return nil
	})
}
