package cli

import (
	"context"

	"github.com/spf13/cobra"

	"roost/bot/openclaw"
	"roost/config"
)

func (a *app) importCommand() *cobra.Command {
	var (
		dryRun bool
		owner  config.Identity
	)
	cmd := command("openclaw PATH", "Convert OpenClaw's folder, or its config file, into this home", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		home, err := a.home()
		if err != nil {
			return err
		}
		plan, err := openclaw.Prepare(args[0], home, owner)
		if err == nil && !dryRun {
			err = plan.Apply(ctx)
		}
		if err != nil {
			return err
		}
		return show(a, plan.Report, func(p *page, r openclaw.Report) { renderImport(p, r, dryRun) })
	})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the config and what is left behind, and write nothing")
	parsedFlag(cmd, &owner, "owner", "who is the owner and gets the private notes, like telegram:700000001")
	return group("import", "Move in from another gateway", cmd)
}

func renderImport(p *page, r openclaw.Report, dryRun bool) {
	if dryRun {
		p.line("%s", r.Config)
	}
	if len(r.LeftBehind) > 0 {
		p.line("Left behind, or changed:")
		for _, omission := range r.LeftBehind {
			p.line("  %s\n      %s", omission.Setting, omission.Reason)
		}
		p.line("")
	}
	p.row("Config:", r.ConfigFile)
	p.row("Agents:", joined(r.Agents))
	if len(r.Variables) > 0 {
		p.row("Secrets, in .env:", joined(r.Variables))
	}
	p.row("Files:", r.Files)
	p.row("Paired senders:", r.Pairings)
	p.row("Memories for "+r.NotesScope+":", r.Memories)
	if len(r.Missing) > 0 {
		p.line("\nStill needed:")
		for _, missing := range r.Missing {
			p.line("  %s", missing)
		}
	}
	if dryRun {
		p.line("\nThis was a dry run: nothing was written.")
	} else {
		p.line("\nRun `roost check`. Stop OpenClaw before you start `roost`, since they share their bots.")
	}
}
