package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"roost/bot/doctor"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

func (a *app) doctorCommand() *cobra.Command {
	var (
		checkup doctor.Checkup
		live    bool
		chat    config.Destination
	)
	cmd := command("doctor", "Try every bot, model, sandbox and MCP server, and say how to fix what fails", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		if live {
			checkup.Live = &chat
			return a.checkLive(ctx, checkup)
		}
		findings, err := ask(ctx, a, (*doctor.Service).Doctor, checkup)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			findings = homeFindings(err)
		}
		return a.report(findings, renderFindings)
	})
	parsedFlag(cmd, &checkup.Timeout, "timeout", "how long each check may take (default 1m)")
	cmd.Flags().BoolVar(&live, "live", false, "instead, prove one bot in a real chat: send, edit, react, upload, download, read history and clean up")
	textFlag(cmd, &chat.Channel, "channel", "with --live: the bot's platform")
	textFlag(cmd, &chat.Account, "account", "with --live: the bot's account, if the channel has several")
	peerFlag(cmd, &chat.Peer, "peer", "with --live: the chat, as direct:USER or group:CHAT; /whoami shows it")
	cmd.MarkFlagsRequiredTogether("live", "channel", "peer")
	return cmd
}

// checkLive heads its report with what a bug report needs, and names no chat or person.
func (a *app) checkLive(ctx context.Context, checkup doctor.Checkup) error {
	findings, err := ask(ctx, a, (*doctor.Service).Doctor, checkup)
	if err != nil {
		return err
	}
	return a.report(findings, func(p *page, findings []doctor.Finding) {
		p.line("roost %s on %s/%s: %s, in a %s chat\n", version(), runtime.GOOS, runtime.GOARCH, checkup.Live.Channel, checkup.Live.Peer.Kind)
		renderFindings(p, findings)
	})
}

// report shows findings, and fails if any is a fault.
func (a *app) report(findings []doctor.Finding, render func(*page, []doctor.Finding)) error {
	if err := show(a, findings, render); err != nil {
		return err
	}
	faults := 0
	for _, finding := range findings {
		if finding.Severity == doctor.Fault {
			faults++
		}
	}
	if faults > 0 {
		return fmt.Errorf("faults found: %d", faults)
	}
	return nil
}

// homeFindings explains a home that could not even be opened.
func homeFindings(err error) []doctor.Finding {
	if findings := doctor.ConfigFindings(err); len(findings) > 0 {
		return findings
	}
	fix := "check that the home and its files are yours to read and write"
	if invalid.Is(err) { // it says what is wrong with the set-up
		fix = "mend that, and run the doctor again"
	}
	if errors.Is(err, store.ErrDamaged) {
		fix = "stop the gateway, and run `roost salvage` or `roost restore --force BACKUP`"
	}
	if errors.Is(err, store.ErrAway) {
		fix = "check store.url, and that the database is running"
	}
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
