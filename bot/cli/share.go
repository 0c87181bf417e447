package cli

import (
	"context"

	"github.com/spf13/cobra"

	"roost/bot/admin"
	"roost/bot/api"
	"roost/config"
	"roost/store"
)

func (a *app) shareCommand() *cobra.Command {
	share := store.Share{Standing: true}
	change := func(use, short, done string, op api.Method[admin.Shares, store.Share, admin.ShareInfo]) *cobra.Command {
		return command(use+" OWNER NAME OTHER", short, cobra.ExactArgs(3), func(ctx context.Context, args []string) error {
			share.Owner = config.AgentID(args[0])
			share.Name = args[1]
			share.With = config.AgentID(args[2])
			return perform(ctx, a, op, share, func(p *page, s admin.ShareInfo) { p.line("%s %s %s.", s.With, done, s.Path) })
		})
	}
	add := change("add", "Give one agent a folder that another can use too", "now sees", admin.Shares.Add)
	add.Flags().BoolVar(&share.Writable, "writable", false, "let the other agent write there")
	list := command("list", "List the shared folders", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		return perform(ctx, a, admin.Shares.List, admin.None{}, table("No folder is shared.", "OWNER NAME WITH WRITABLE STANDING PATH", func(s admin.ShareInfo) []any {
			return []any{s.Owner, s.Name, s.With, s.Writable, s.Standing, s.Path}
		}))
	})
	return group("share", "Share folders between agents", list, add, change("revoke", "Take a shared folder back", "no longer sees", admin.Shares.Revoke))
}
