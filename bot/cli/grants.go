package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"roost/bot/admin"
	"roost/store"
)

func (a *app) grantsCommand() *cobra.Command {
	list := func(ctx context.Context, _ []string) error {
		return perform(ctx, a, admin.Grants.List, admin.GrantQuery{}, table("Nothing has been granted.", "ID AGENT TARGET FOR PLACE", func(g store.Grant) []any {
			return []any{g.ID, g.Agent, g.Target.String(), cmp.Or(g.For, "the owners"), g.Scope}
		}))
	}
	revoke := command("revoke ID", "Have an agent ask again about a site or tool", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		id, err := parseID(args)
		if err != nil {
			return err
		}
		return perform(ctx, a, admin.Grants.Revoke, admin.Ref{ID: id}, func(p *page, g admin.RevokedGrant) {
			p.line("Revoked: %s for %s. %s", g.Target.String(), g.Agent, undoHint(1))
		})
	})
	const short = "List where agents may send without asking"
	cmd := command("grants", short, cobra.NoArgs, list)
	cmd.AddCommand(command("list", short, cobra.NoArgs, list), revoke)
	return cmd
}
