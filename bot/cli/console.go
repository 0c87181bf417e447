package cli

import (
	"context"
	"errors"
	"log/slog"

	"github.com/spf13/cobra"

	"roost/bot/api"
)

func (a *app) consoleCommand() *cobra.Command {
	return command("console", "Print a link that signs a browser in to the web console", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		client, err := a.connect(ctx, slog.LevelError)
		if err != nil {
			return err
		}
		link, err := client.NewLink(ctx)
		err = errors.Join(err, client.Close())
		if err != nil {
			return err
		}
		return show(a, link, func(p *page, link api.Link) {
			renderLink(p, link)
			if client.Gateway != nil {
				p.line("\nNo node runs on this machine. The part from # on works at any node's address, or at your load balancer's.")
			}
		})
	})
}

func renderLink(p *page, link api.Link) {
	p.line("Open the console with this link. It works once, for ten minutes.\n\n  %s", link.URL)
}
