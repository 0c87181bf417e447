package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"roost/bot/api"
	"roost/bot/doctor"
	"roost/store"
)

func (a *app) doctorCommand() *cobra.Command {
	var checkup doctor.Checkup
	cmd := command("doctor", "Try every bot, model, sandbox and MCP server, and say how to fix what fails", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		findings, err := ask(ctx, a, api.Doctor, checkup)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			findings = unopened(err)
		}
		faults := 0
		for _, finding := range findings {
			if finding.Severity == doctor.Fault {
				faults++
			}
		}
		if err := show(a, findings, renderFindings); err != nil || faults == 0 {
			return err
		}
		return fmt.Errorf("faults found: %d", faults)
	})
	parsedFlag(cmd, &checkup.Timeout, "timeout", "how long each check may take (default 1m)")
	return cmd
}

// unopened explains a home that could not even be opened.
func unopened(err error) []doctor.Finding {
	if findings := doctor.ConfigFindings(err); len(findings) > 0 {
		return findings
	}
	fix := "check that the home and its files are yours to read and write; if the store is damaged, use `roost restore`"
	if errors.Is(err, store.ErrLocked) {
		fix = "stop that process, and start the gateway again"
	}
	return []doctor.Finding{{Subject: "home", Severity: doctor.Fault, Detail: err.Error(), Fix: fix}}
}

func renderFindings(p *page, findings []doctor.Finding) {
	for _, f := range findings {
		p.line("%-8s %s: %s", f.Severity, f.Subject, f.Detail)
		if f.Fix != "" {
			p.line("%-8s Fix: %s", "", f.Fix)
		}
	}
}
