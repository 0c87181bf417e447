package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"roost/bot"
	"roost/bot/api"
	"roost/store"
)

func (a *app) statusCommand() *cobra.Command {
	return command("status", "Show the accounts' health and the queues", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		return perform(ctx, a, api.Status, bot.None{}, renderStatus)
	})
}

func renderStatus(p *page, s bot.Status) {
	if s.Running {
		p.line("Running since %s. Turns running: %d, waiting for a slot: %d.", clock(s.Since), s.Turns, s.TurnsWaiting)
	} else {
		p.line("The gateway is not running.")
	}
	p.line("Unanswered items: %d, undelivered replies: %d, set aside: %d.\n", s.Items, s.Replies, s.SetAside)
	if s.ConfigProblem != "" {
		p.line("The config file is invalid, so an earlier one is in force:\n%s\n", s.ConfigProblem)
	}
	for _, incident := range s.Incidents {
		p.line("Since %s: %s\n", clock(incident.Since), incident.Text)
	}
	renderAccounts(p, s)
}

func renderAccounts(p *page, s bot.Status) {
	table("No bot is configured.", "ACCOUNT LAST-MESSAGE STATE", func(h bot.Health) []any {
		if h.Receiving {
			return []any{h.Account, h.LastMessage, "receiving"}
		}
		return []any{h.Account, h.LastMessage, cmp.Or(h.Problem, "connecting")}
	})(p, s.Accounts)
}

func (a *app) usageCommand() *cobra.Command {
	var query bot.UsageQuery
	cmd := command("usage", "Show tokens and cost", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		return perform(ctx, a, api.Usage, query, func(p *page, rows []store.Spending) { renderUsage(p, rows, query.By) })
	})
	cmd.Flags().IntVar(&query.Days, "days", 30, "how many days back, today included")
	listFlag(cmd, &query.By, "by", "day, agent, person, model or job; may be repeated (default all)")
	return cmd
}

func renderUsage(p *page, rows []store.Spending, by []bot.Dimension) {
	if len(by) == 0 {
		by = bot.Dimensions()
	}
	var total store.Usage
	table("Nothing has been spent.", strings.ToUpper(joined(by))+" CALLS INPUT CACHED OUTPUT DOLLARS", func(row store.Spending) (cells []any) {
		total.Add(row.Usage)
		for _, dimension := range by {
			cells = append(cells, cmp.Or(dimension.Of(row), "-"))
		}
		return append(cells, row.Calls, row.Input, row.Cached, row.Output, fmt.Sprintf("%.4f", row.Dollars))
	})(p, rows)
	if len(rows) > 0 {
		p.line("\nIn all: %s.", total)
	}
}
