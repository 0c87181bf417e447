package cli

import (
	"context"

	"github.com/spf13/cobra"

	"roost/bot/admin"
	"roost/store"
)

func (a *app) pairCommand() *cobra.Command {
	list := command("list", "List pending codes and paired people", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		return perform(ctx, a, admin.Pairings.List, admin.None{}, table("Nobody is pending or paired.", "CODE ACCOUNT USER NAME STATE", func(p store.Pairing) []any {
			if p.Code == "" {
				return []any{"-", p.Account, p.User, p.Name, "paired " + clock(p.Approved)}
			}
			return []any{p.Code, p.Account, p.User, p.Name, "pending until " + clock(p.Expires)}
		}))
	})

	var approval admin.PairingApproval
	approve := command("approve CODE", "Admit the holder of a code to the bot that gave it", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		approval.Code = args[0]
		return perform(ctx, a, admin.Pairings.Approve, approval, func(p *page, paired store.Pairing) {
			p.line("Admitted %s (%s:%s) to %s.", paired.Name, paired.Platform, paired.User, paired.Account)
			if approval.Owner != "" {
				p.line("They are an owner, as %s.", approval.Owner)
			}
		})
	})
	textFlag(approve, &approval.Owner, "owner", "also make them an owner, under this name in the config")

	deny := command("deny CODE", "Turn down the holder of a code", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		return perform(ctx, a, admin.Pairings.Deny, admin.PairingCode{Code: args[0]}, func(p *page, r store.Pairing) {
			p.line("Turned down %s (%s:%s) on %s.", r.Name, r.Platform, r.User, r.Account)
		})
	})

	var revocation admin.PairingRevocation
	revoke := command("revoke USER|CODE", "Withdraw a pairing, or void a code", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		revocation.Who = args[0]
		return perform(ctx, a, admin.Pairings.Revoke, revocation, func(p *page, revoked []admin.RevokedPairing) {
			for _, r := range revoked {
				p.line("Revoked %s (%s:%s) on %s.", r.Name, r.Platform, r.User, r.Account)
			}
		})
	})
	textFlag(revoke, &revocation.Account, "account", "only on this account")

	return group("pair", "Admit people who have written to a bot", list, approve, deny, revoke)
}
