package cli

import (
	"context"

	"github.com/spf13/cobra"

	"roost/bot/admin"
	"roost/bot/admin/approvals"
	"roost/store"
)

func (a *app) approvalsCommand() *cobra.Command {
	list := func(ctx context.Context, _ []string) error {
		return perform(ctx, a, admin.Approvals.List, admin.None{}, func(p *page, asks []store.Ask) {
			if len(asks) == 0 {
				p.line("Nothing is waiting for approval.")
			}
			for _, ask := range asks {
				p.line("%d: %s wants to use %s for %s (until %s)\n%s\n", ask.ID, ask.Agent, ask.Tool, ask.For, clock(ask.Expires), ask.Text)
			}
		})
	}
	const short = "List the tool calls that wait for an answer"
	cmd := command("approvals", short, cobra.NoArgs, list)
	cmd.AddCommand(command("list", short, cobra.NoArgs, list), a.verdictCommand(true), a.verdictCommand(false))
	return cmd
}

func (a *app) verdictCommand(approve bool) *cobra.Command {
	verdict := approvals.Verdict{Approve: approve}
	use, short, done := "deny [ID]", "Refuse a waiting tool call", "Denied"
	if approve {
		use, short, done = "approve [ID]", "Allow a waiting tool call", "Approved"
	}
	cmd := command(use, short, cobra.MaximumNArgs(1), func(ctx context.Context, args []string) (err error) {
		if verdict.ID, err = parseID(args); err != nil {
			return err
		}
		return perform(ctx, a, admin.Approvals.Decide, verdict, func(p *page, ask store.Ask) { p.line("%s: %s for %s.", done, ask.Tool, ask.Agent) })
	})
	if approve {
		cmd.Flags().BoolVar(&verdict.Always, "always", false, "also grant the call's site or tool, to the same requester in the same place")
	} else {
		textFlag(cmd, &verdict.Reason, "reason", "what to tell the agent")
	}
	return cmd
}
