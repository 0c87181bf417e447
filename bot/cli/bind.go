package cli

import (
	"context"

	"github.com/spf13/cobra"

	"roost/bot/admin"
	"roost/config"
)

func (a *app) bindCommand() *cobra.Command {
	bind := a.addBindingCommand("bind AGENT")
	bind.AddCommand(
		a.addBindingCommand("add AGENT"),
		command("list", "List the bindings", cobra.NoArgs, func(ctx context.Context, _ []string) error {
			return perform(ctx, a, admin.Bindings.List, admin.None{}, table("There are no bindings.", "# AGENT MATCH", func(b admin.BindingInfo) []any {
				return []any{b.Number, b.Agent, b.Match}
			}))
		}),
		byID(a, "remove NUMBER", "Remove a binding", admin.Bindings.Remove, func(p *page, b admin.BindingInfo) {
			p.line("Removed binding %d: %s to %s.", b.Number, b.Match, b.Agent)
		}),
	)
	return bind
}

func (a *app) addBindingCommand(use string) *cobra.Command {
	var binding config.Binding
	cmd := command(use, "Send the messages that match to an agent", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		binding.Agent = config.AgentID(args[0])
		return perform(ctx, a, admin.Bindings.Add, binding, func(p *page, b admin.BindingInfo) {
			p.line("Binding %d sends %s to %s.", b.Number, b.Match, b.Agent)
			for _, warning := range b.Warnings {
				p.line("warning: %s", warning)
			}
		})
	})
	matchFlags(cmd, &binding.Match)
	return cmd
}
