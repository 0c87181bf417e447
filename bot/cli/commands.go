package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"roost/agents/teams"
	"roost/bot/admin"
	"roost/bot/api"
	"roost/config"
)

func command(use, short string, args cobra.PositionalArgs, run func(context.Context, []string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short,
		Args: func(cmd *cobra.Command, given []string) error {
			if err := args(cmd, given); err != nil {
				return fmt.Errorf("%w\nusage: %s", err, cmd.UseLine())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) },
	}
}

// group holds subcommands. Without one it prints its help; with an unknown one it fails.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{Use: use, Short: short, Args: knownSubcommand, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	parent.AddCommand(commands...)
	return parent
}

// byAgent is a command whose one argument is an agent.
func byAgent[Service, Out any](a *app, use, short string, op api.Method[Service, admin.AgentRef, Out], render func(*page, Out)) *cobra.Command {
	return command(use, short, cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		return perform(ctx, a, op, admin.AgentRef{ID: config.AgentID(args[0])}, render)
	})
}

// byID is a command whose one argument is a number from a list.
func byID[Service, Out any](a *app, use, short string, op api.Method[Service, admin.Ref, Out], render func(*page, Out)) *cobra.Command {
	return command(use, short, cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		id, err := parseID(args)
		if err != nil {
			return err
		}
		return perform(ctx, a, op, admin.Ref{ID: id}, render)
	})
}

// byTeam is a command whose one argument is a team.
func byTeam[Service, Out any](a *app, name, short string, op api.Method[Service, teams.TeamRef, Out], render func(*page, Out)) *cobra.Command {
	return command(name+" TEAM", short, cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		return perform(ctx, a, op, teamRef(args), render)
	})
}
