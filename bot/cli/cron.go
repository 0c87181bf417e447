package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"roost/bot/api"
	"roost/bot/jobs"
	"roost/config"
	"roost/store"
)

func (a *app) cronCommand() *cobra.Command {
	var query jobs.Query
	list := command("list", "List jobs and webhooks", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		return perform(ctx, a, (*jobs.Service).List, query, table("There are no jobs.", "ID AGENT SCHEDULE STATE NEXT LAST TO", jobCells))
	})
	textFlag(list, &query.Agent, "agent", "only this agent's")
	limitFlag(list, &query.Limit)

	var past jobs.RunQuery
	runs := command("runs [ID]", "Show what became of each due time", cobra.MaximumNArgs(1), func(ctx context.Context, args []string) error {
		past.ID = jobID(args)
		return perform(ctx, a, (*jobs.Service).Runs, past, renderJobRuns)
	})
	limitFlag(runs, &past.Limit)

	onJob := func(use, short string, op api.Method[*jobs.Service, jobs.Ref, jobs.Info], render func(*page, jobs.Info)) *cobra.Command {
		return command(use+" ID", short, cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
			return perform(ctx, a, op, jobs.Ref{ID: jobID(args)}, render)
		})
	}
	return group("cron", "Manage scheduled jobs", list, runs,
		a.jobChangeCommand("add [NAME]", "Add a job", cobra.MaximumNArgs(1), (*jobs.Service).Add),
		a.jobChangeCommand("edit ID", "Change a job", cobra.ExactArgs(1), (*jobs.Service).Edit),
		onJob("show", "Show a job", (*jobs.Service).Show, renderJob),
		onJob("pause", "Keep a job from running", (*jobs.Service).Pause, renderJob),
		onJob("resume", "Let a paused job run again", (*jobs.Service).Resume, renderJob),
		onJob("run", "Run a job now", (*jobs.Service).RunNow, func(p *page, j jobs.Info) {
			p.line("Queued run %d. `roost cron runs %s` shows how it goes.", j.Last.ID, j.ID)
			renderJobWarnings(p, j)
		}),
		onJob("remove", "Remove a job and its runs", (*jobs.Service).Remove, func(p *page, j jobs.Info) { p.line("Removed job %s. %s", j.ID, undoHint(1)) }),
	)
}

func jobID(args []string) config.JobID { return config.JobID(strings.Join(args, "")) }

func (a *app) jobChangeCommand(use, short string, args cobra.PositionalArgs, op api.Method[*jobs.Service, jobs.Change, jobs.Info]) *cobra.Command {
	var (
		change jobs.Change
		to     config.Destination
	)
	cmd := command(use, short, args, func(ctx context.Context, args []string) error {
		change.ID = jobID(args)
		if to != (config.Destination{}) {
			change.To = &to
		}
		return perform(ctx, a, op, change, renderJob)
	})
	optionalFlag(cmd, &change.Cron, asText, "schedule", `a cron expression, like "0 7 * * 1-5"`)
	optionalFlag(cmd, &change.Every, unmarshalled, "every", "an interval, like 30m or 2w")
	optionalFlag(cmd, &change.At, asText, "at", `one time, like 20m, 18:00, "friday 9am" or 2027-03-01T09:00; with --every, the first run`)
	optionalFlag(cmd, &change.Zone, asText, "timezone", "like Europe/Lisbon (default the gateway's)")
	optionalFlag(cmd, &change.Hours, unmarshalled, "active-hours", "run only within these, like 08:00-22:00")
	optionalFlag(cmd, &change.Agent, unmarshalled, "agent", "the agent that runs it (default: the one that answers in its chat)")
	optionalFlag(cmd, &change.Prompt, asText, "prompt", "what the agent is asked")
	optionalFlag(cmd, &change.Text, asText, "text", "what is sent, with no model call")
	optionalFlag(cmd, &change.Check, asText, "check", "a command; the job runs only if its output has changed")
	optionalFlag(cmd, &change.Watch, asText, "watch", "a page's URL; the job runs only if its text has changed")
	optionalFlag(cmd, &change.Session, asText, "session", "a lasting conversation's name (default a fresh one for each run)")
	optionalFlag(cmd, &change.Model, asText, "model", "PROVIDER/MODEL (default the agent's)")
	optionalFlag(cmd, &change.Thinking, unmarshalled, "thinking", "the reasoning effort, from off to max (default the agent's)")
	optionalFlag(cmd, &change.Tokens, strconv.Atoi, "tokens", "most tokens for one run")
	optionalFlag(cmd, &change.CatchUp, unmarshalled, "catch-up", "how late it may still run (default 1h)")
	cmd.Flags().BoolFunc("overlap", "start even while an earlier run goes on", setOptional(&change.Overlap, strconv.ParseBool))
	cmd.Flags().BoolFunc("allow-jobs", "let its runs make jobs", setOptional(&change.AllowJobs, strconv.ParseBool))
	textFlag(cmd, &to.Channel, "channel", "where the output goes: "+config.PlatformChoices())
	textFlag(cmd, &to.Account, "account", "the bot's account, if the channel has several")
	peerFlag(cmd, &to.Peer, "peer", "direct:USER or group:CHAT")
	cmd.Flags().BoolVar(&change.NoChat, "no-chat", false, "keep the output in the run's record only")
	cmd.MarkFlagsRequiredTogether("channel", "peer")
	cmd.MarkFlagsMutuallyExclusive("channel", "no-chat")
	return cmd
}

func jobDestination(j jobs.Info) string {
	if j.To.Platform == "" {
		return "no chat"
	}
	return j.To.String()
}

func jobCells(j jobs.Info) []any {
	next := "-"
	last := store.Outcome("-")
	if len(j.Next) > 0 {
		next = j.Next[0].Format(jobs.TimeLayout)
	}
	if j.Last != nil {
		last = j.Last.Outcome
	}
	return []any{j.ID, j.Agent, j.When(), j.State, next, last, jobDestination(j)}
}

func renderJob(p *page, j jobs.Info) {
	for _, row := range [][2]string{
		{"Job", string(j.ID)}, {"State", string(j.State)}, {"Paused", j.Paused},
		{"Schedule", j.When()}, {"Zone", j.ZoneName()}, {"Next", j.NextRuns()}, {"To", jobDestination(j)},
		{"Agent", string(j.Agent)}, {"Runs as", fmt.Sprintf("%s (%s)", j.Creator.Sender, j.Creator.Role)},
		{"Model", string(j.Model)}, {"Thinking", string(j.Params.Thinking)},
		{"Session", j.Session}, {"Check", j.Check}, {"Watch", string(j.Watch)}, {"Prompt", j.Prompt}, {"Text", j.Text},
	} {
		if row[1] != "" {
			p.row(row[0]+":", row[1])
		}
	}
	if j.Budget.TokensPerRun > 0 {
		p.row("Budget:", fmt.Sprintf("%d tokens a run", j.Budget.TokensPerRun))
	}
	if j.Last != nil {
		p.row("Last:", clock(j.Last.Due)+", "+jobOutcome(*j.Last))
	}
	renderJobWarnings(p, j)
}

func renderJobWarnings(p *page, j jobs.Info) {
	for _, warning := range j.Warnings {
		p.line("warning: %s", warning)
	}
}

func jobOutcome(r jobs.Run) string {
	switch {
	case r.More > 0:
		return fmt.Sprintf("%s (%d times)", r.Outcome, r.More+1)
	case r.Retry > 0:
		return fmt.Sprintf("%s (retry %d)", r.Outcome, r.Retry)
	case r.Late:
		return string(r.Outcome) + " (late)"
	}
	return string(r.Outcome)
}

// renderJobRuns ends with the whole of the latest output that no chat has seen.
func renderJobRuns(p *page, runs []jobs.Run) {
	var unseen jobs.Run
	table("There are no runs yet.", "JOB DUE STARTED OUTCOME TOKENS DELIVERED RESULT", func(r jobs.Run) []any {
		delivered := clock(r.Delivery.At)
		if r.Delivery.Problem != "" {
			delivered = "no: " + r.Delivery.Problem
		}
		arrived := r.Delivery.Problem == "" && !r.Delivery.At.IsZero()
		if unseen.ID == 0 && !arrived && r.Output != headline(r.Output) {
			unseen = r
		}
		return []any{r.Job, r.Due, r.Started, jobOutcome(r), r.Usage.Tokens(), delivered, cmp.Or(r.Cause, headline(r.Output))}
	})(p, runs)
	if unseen.ID != 0 {
		p.line("\nThe output of run %d, which no chat has seen (--json has that of every run):\n\n%s", unseen.ID, unseen.Output)
	}
}
