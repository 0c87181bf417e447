package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// completeAgents has shells offer the agents' ids wherever a command, or one below it, takes one.
func (a *app) completeAgents(cmd *cobra.Command) {
	if at := slices.IndexFunc(strings.Fields(cmd.Use)[1:], func(word string) bool { return strings.Trim(word, "[]") == "AGENT" }); at >= 0 {
		cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) != at {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return a.agentIDs(cmd, args, typed)
		}
	}
	for _, name := range []string{"agent", "expect", "lead", "member"} {
		if cmd.Flags().Lookup(name) != nil {
			cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, a.agentIDs))
		}
	}
	for _, inner := range cmd.Commands() {
		a.completeAgents(inner)
	}
}

// agentIDs reads only the config, so that it is quick and never waits for the store.
func (a *app) agentIDs(_ *cobra.Command, _ []string, typed string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	if c, err := a.loadConfig(); err == nil {
		for _, id := range c.Agents.IDs() {
			if strings.HasPrefix(string(id), typed) {
				ids = append(ids, cobra.CompletionWithDesc(string(id), printable(c.Agents.Entries[id].Description)))
			}
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
