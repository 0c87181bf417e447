package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"roost/bot/admin"
	"roost/store"
)

func (a *app) memoryCommand() *cobra.Command {
	var query admin.MemoryQuery
	list := command("list [QUERY]", "List or search memories", cobra.ArbitraryArgs, func(ctx context.Context, args []string) error {
		query.Text = strings.Join(args, " ")
		return perform(ctx, a, admin.Memories.List, query, table("No memories were found.", "ID AGENT SCOPE SAVED TEXT", func(m store.Memory) []any {
			return []any{m.ID, m.Agent, m.Scope, m.Saved, m.Text}
		}))
	})
	textFlag(list, &query.Agent, "agent", "only this agent's")
	textFlag(list, &query.Scope, "scope", "only this scope's, like person:ana or shared")
	limitFlag(list, &query.Limit)

	return group("memory", "Inspect what agents remember", list,
		byID(a, "delete ID", "Delete a memory", admin.Memories.Delete, func(p *page, m store.Memory) { p.line("Deleted: %s", m.Text) }))
}
