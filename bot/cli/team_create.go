package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"roost/agents/teams"
	"roost/bot"
	"roost/bot/api"
	"roost/store"
)

func newTeamFlags(cmd *cobra.Command, team *teams.NewTeam) {
	textFlag(cmd, &team.Lead, "lead", "the agent that coordinates (default: the default agent)")
	textFlag(cmd, &team.Goal, "goal", "what the team is for")
	cmd.Flags().Var(flagValue(func(path string) (err error) {
		team.Repo, err = filepath.Abs(path)
		return err
	}), "repo", "a git repository, of which each member gets a worktree")
}

func (a *app) createTeamCommand() *cobra.Command {
	var team teams.NewTeam
	cmd := command("create TEAM", "Make a team of resident agents", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		team.Name = store.TeamName(args[0])
		return perform(ctx, a, (*teams.Operations).CreateTeam, team, renderTeam)
	})
	newTeamFlags(cmd, &team)
	listFlag(cmd, &team.Members, "member", "an agent; may be repeated")
	listFlag(cmd, &team.Talk, "talk", "who may write to each other beside the lead: pairs like a:b (default all)")
	textFlag(cmd, &team.Rules, "rules", "how the team is to work")
	return cmd
}

func (a *app) launchCommand() *cobra.Command {
	var (
		team teams.NewTeam
		wait bool
	)
	cmd := command("launch TEMPLATE", "Set a template's team to work on a goal", cobra.ExactArgs(1), func(ctx context.Context, args []string) (err error) {
		team.Template = args[0]
		if strings.ContainsAny(args[0], "/.") {
			if team.Template, err = filepath.Abs(args[0]); err != nil {
				return err
			}
		}
		if wait {
			return a.withGateway(ctx, bot.TerminalOnly, func(client *api.Client) error { return a.launchAndWait(ctx, client, team) })
		}
		return perform(ctx, a, (*teams.Operations).CreateTeam, team, func(p *page, t teams.TeamInfo) {
			renderTeam(p, t)
			p.line("\nIt works while the gateway runs. Watch it with `roost board live %s`.", t.Name)
		})
	})
	newTeamFlags(cmd, &team)
	textFlag(cmd, &team.Name, "name", "a name for the team")
	cmd.Flags().BoolVar(&wait, "wait", false, "follow the team and print its answer; needs no running gateway")
	required(cmd, "goal")
	return cmd
}

func (a *app) launchAndWait(ctx context.Context, client *api.Client, launch teams.NewTeam) error {
	team, err := api.Call(ctx, client, (*teams.Operations).CreateTeam, launch)
	if err != nil {
		return err
	}
	ref := teams.TeamRef{Team: team.Name}
	err = a.follow(ctx, ref, func(entries []store.Mail) error {
		for _, entry := range entries {
			fmt.Fprintln(a.errOut, printable(mailHeading(entry)+" "+headline(entry.Text)))
		}
		return nil
	})
	if ctx.Err() != nil { // nobody is left to read the answer
		_, err = api.Call(context.WithoutCancel(ctx), client, (*teams.Operations).StopTeam, ref)
		return errors.Join(errors.New("interrupted, so the team was stopped"), err)
	}
	if err == nil {
		team, err = api.Call(ctx, client, (*teams.Operations).Team, ref)
	}
	if err == nil {
		err = show(a, team, func(p *page, t teams.TeamInfo) { p.line("%s", t.Result) })
	}
	if err == nil && team.Cause != "" {
		err = errors.New("the team stopped because " + team.Cause)
	}
	return err
}
