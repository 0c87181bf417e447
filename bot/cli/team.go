package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"roost/agents/teams/worktrees"
	"roost/bot"
	"roost/bot/api"
	"roost/store"
)

func teamRef(args []string) bot.TeamRef { return bot.TeamRef{Team: store.TeamName(args[0])} }

// memberRef reads TEAM [MEMBER].
func memberRef(args []string) bot.MemberRef {
	return bot.MemberRef{TeamRef: teamRef(args), Member: store.MemberName(cmp.Or(args[1:]...))}
}

// byTeam is a command whose one argument is a team.
func byTeam[Out any](a *app, name, short string, op api.Operation[bot.TeamRef, Out], render func(*page, Out)) *cobra.Command {
	return command(name+" TEAM", short, cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		return perform(ctx, a, op, teamRef(args), render)
	})
}

func (a *app) teamCommand() *cobra.Command {
	var cleanup bot.Cleanup
	clean := command("cleanup TEAM", "Delete a team, keeping its files", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		cleanup.TeamRef = teamRef(args)
		return perform(ctx, a, api.CleanUpTeam, cleanup, func(p *page, t bot.TeamInfo) {
			if p.line("Deleted %s.", t.Name); t.Folder != "" {
				p.line("Its files are in %s.", t.Folder)
			}
		})
	})
	clean.Flags().BoolVar(&cleanup.Force, "force", false, "also if it is at work, or has work that was never merged")

	var query bot.TeamQuery
	list := command("list", "List the teams", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		return perform(ctx, a, api.Teams, query, table("There are no teams.", "TEAM STATE LEAD MEMBERS TOKENS GOAL", func(t bot.TeamInfo) []any {
			return []any{t.Name, t.State, t.Members[0].Agent, len(t.Members), t.Usage.Tokens(), headline(t.Goal)}
		}))
	})
	limitFlag(list, &query.Limit)

	return group("team", "Manage teams",
		a.createTeamCommand(), a.launchCommand(), a.addMemberCommand(), a.planCommand(true), a.planCommand(false), a.teamLogCommand(), clean, list,
		command("templates", "List the templates", cobra.NoArgs, func(ctx context.Context, _ []string) error {
			return perform(ctx, a, api.Templates, bot.None{}, table("", "TEMPLATE DESCRIPTION", func(t bot.TemplateInfo) []any { return []any{t.Name, t.Description} }))
		}),
		command("remove TEAM MEMBER", "Take a member out of a team", cobra.ExactArgs(2), func(ctx context.Context, args []string) error {
			return perform(ctx, a, api.RemoveMember, memberRef(args), renderTeam)
		}),
		byTeam(a, "status", "Show a team", api.Team, renderTeam),
		byTeam(a, "stop", "End a team's work", api.StopTeam, renderTeam),
		byTeam(a, "files", "List what each member has changed", api.TeamFiles, table("Nothing has been changed.", "MEMBER FILE CHANGE COMMITTED",
			func(c worktrees.Change) []any { return []any{c.Member, c.Path, c.Status, !c.Uncommitted} })),
		byTeam(a, "conflicts", "List where members' work overlaps", api.TeamConflicts, table("No work overlaps.", "GRADE MEMBERS PATH LINES",
			func(o worktrees.Overlap) []any { return []any{o.Grade, joined(o.Members[:]), o.Path, o.Lines} })),
		command("merge TEAM", "Merge the members' work into the team's branch", cobra.ExactArgs(1), a.merge),
	)
}

func (a *app) merge(ctx context.Context, args []string) error {
	report, err := ask(ctx, a, api.MergeTeam, teamRef(args))
	if err != nil {
		return err
	}
	err = show(a, report, func(p *page, r worktrees.MergeReport) {
		p.line("Merged into %s: %s. Your checkout is untouched; `git merge %[1]s` takes the work.", r.Branch, cmp.Or(joined(r.Merged), "nothing"))
	})
	for _, conflict := range report.Conflicts {
		err = errors.Join(err, fmt.Errorf("%s was left out, for conflicts in %s", conflict.Member, strings.Join(conflict.Files, ", ")))
	}
	return err
}

func newTeamFlags(cmd *cobra.Command, team *bot.NewTeam) {
	textFlag(cmd, &team.Lead, "lead", "the agent that coordinates (default: the default agent)")
	textFlag(cmd, &team.Goal, "goal", "what the team is for")
	cmd.Flags().Var(flagValue(func(path string) (err error) {
		team.Repo, err = filepath.Abs(path)
		return err
	}), "repo", "a git repository, of which each member gets a worktree")
}

func (a *app) createTeamCommand() *cobra.Command {
	var team bot.NewTeam
	cmd := command("create TEAM", "Make a team of resident agents", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		team.Name = store.TeamName(args[0])
		return perform(ctx, a, api.CreateTeam, team, renderTeam)
	})
	newTeamFlags(cmd, &team)
	listFlag(cmd, &team.Members, "member", "an agent; may be repeated")
	listFlag(cmd, &team.Talk, "talk", "who may write to each other beside the lead: pairs like a:b (default all)")
	textFlag(cmd, &team.Rules, "rules", "how the team is to work")
	return cmd
}

func (a *app) launchCommand() *cobra.Command {
	var (
		team bot.NewTeam
		wait bool
	)
	cmd := command("launch TEMPLATE", "Set a template's team to work on a goal", cobra.ExactArgs(1), func(ctx context.Context, args []string) (err error) {
		if team.Template = args[0]; strings.ContainsAny(args[0], "/.") {
			if team.Template, err = filepath.Abs(args[0]); err != nil {
				return err
			}
		}
		if wait {
			return a.working(ctx, bot.TerminalOnly, func(client *api.Client) error { return a.launchAndWait(ctx, client, team) })
		}
		return perform(ctx, a, api.CreateTeam, team, func(p *page, t bot.TeamInfo) {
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

func (a *app) launchAndWait(ctx context.Context, client *api.Client, launch bot.NewTeam) error {
	team, err := api.CreateTeam.Call(ctx, client, launch)
	if err != nil {
		return err
	}
	ref := bot.TeamRef{Team: team.Name}
	err = a.follow(ctx, ref, func(entries []store.Mail) error {
		for _, entry := range entries {
			fmt.Fprintln(a.errOut, printable(mailHeading(entry)+" "+headline(entry.Text)))
		}
		return nil
	})
	if ctx.Err() != nil { // nobody is left to read the answer
		_, err = api.StopTeam.Call(context.WithoutCancel(ctx), client, ref)
		return errors.Join(errors.New("interrupted, so the team was stopped"), err)
	}
	if err == nil {
		team, err = api.Team.Call(ctx, client, ref)
	}
	if err == nil {
		err = show(a, team, func(p *page, t bot.TeamInfo) { p.line("%s", t.Result) })
	}
	if err == nil && team.Cause != "" {
		err = errors.New("the team stopped because " + team.Cause)
	}
	return err
}

func (a *app) addMemberCommand() *cobra.Command {
	var member bot.NewMember
	cmd := command("add TEAM NAME", "Add an agent, or a temporary member", cobra.ExactArgs(2), func(ctx context.Context, args []string) error {
		member.TeamRef, member.Name = teamRef(args), store.MemberName(args[1])
		return perform(ctx, a, api.AddMember, member, renderTeam)
	})
	textFlag(cmd, &member.Task, "task", "a task for it")
	textFlag(cmd, &member.Role, "role", "instructions for it")
	textFlag(cmd, &member.Model, "model", "PROVIDER/ID")
	textFlag(cmd, &member.Profile, "profile", "the profile of an outside command")
	cmd.Flags().BoolVar(&member.PlanApproval, "plan-approval", false, "withhold its writing tools until its plan is approved")
	return cmd
}

func (a *app) planCommand(approve bool) *cobra.Command {
	use, short := "reject", "Send a member's plan back"
	if approve {
		use, short = "approve", "Approve a member's plan"
	}
	return command(use+" TEAM MEMBER [REMARKS]", short, cobra.RangeArgs(2, 3), func(ctx context.Context, args []string) error {
		return perform(ctx, a, api.RuleOnPlan, bot.PlanRuling{MemberRef: memberRef(args[:2]), Approve: approve, Remarks: cmp.Or(args[2:]...)}, renderTeam)
	})
}

func renderTeam(p *page, t bot.TeamInfo) {
	p.row("Team:", fmt.Sprintf("%s (%s)", t.Name, t.State))
	for _, field := range [][2]string{{"Goal:", t.Goal}, {"Formed because:", t.Reason}, {"Stopped because:", t.Cause}, {"Repository:", t.Repo}, {"Folder:", t.Folder}} {
		if field[1] != "" {
			p.row(field[0], field[1])
		}
	}
	p.row("Spent:", fmt.Sprintf("%s and %d messages; the limits are %d and %d", t.Usage, t.Messages, t.Limits.Tokens, t.Limits.Messages))
	if t.Run != 0 {
		p.row("Timeline:", fmt.Sprint("roost trace ", t.Run))
	}
	p.line("")
	table("", "MEMBER AGENT DOING", func(m bot.MemberInfo) []any {
		if m.Name == t.Lead && m.Name != "lead" {
			m.Name += " (lead)"
		}
		return []any{m.Name, cmp.Or(string(m.Profile), string(m.Agent)), m.Activity}
	})(p, t.Members)
	p.line("")
	renderTasks(p, t.Tasks)
	if t.Result != "" {
		p.line("\n%s", t.Result)
	}
}
