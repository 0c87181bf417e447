package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"roost/bot/accounts"
	"roost/bot/admin"
	"roost/bot/cluster"
)

func (a *app) statusCommand() *cobra.Command {
	return command("status", "Show the accounts' health, the queues and the nodes", cobra.NoArgs, func(ctx context.Context, _ []string) error {
		return perform(ctx, a, admin.Monitor.Status, admin.None{}, renderStatus)
	})
}

func renderStatus(p *page, s admin.Status) {
	if s.Running {
		p.line("Running since %s. Turns running: %d, waiting for a slot: %d.", clock(s.Since), s.Turns, s.TurnsWaiting)
	} else {
		p.line("The gateway is not running.")
	}
	p.line("Unanswered items: %d, undelivered replies: %d, set aside: %d.\n", s.Items, s.Replies, s.SetAside)
	if s.ConfigProblem != "" {
		p.line("The config file is invalid, so an earlier one is in force:\n%s\n", s.ConfigProblem)
	}
	if s.TurnsDelayed > 0 {
		p.line("Turns that wait for a model: %d\n", s.TurnsDelayed)
	}
	for _, outage := range s.ModelOutages {
		p.line("Since %s: %s %s.\n", clock(outage.Since), outage.Model, cmp.Or(outage.Trouble, "does not answer"))
	}
	for _, retry := range s.Retries {
		p.line("Since %s: a reply to %s is being retried: %s\n", clock(retry.Since), retry.To, retry.Problem)
	}
	for _, incident := range s.Incidents {
		p.line("Since %s: %s\n", clock(incident.Since), incident.Text)
	}
	renderAccounts(p, s)
	if len(s.Nodes) > 0 {
		p.line("")
		renderNodes(p, s.Nodes)
	}
}

func renderNodes(p *page, nodes []cluster.Member) {
	table("", "NODE STATE VERSION STARTED SESSIONS TURNS WAITING OWNS", func(m cluster.Member) []any {
		return []any{m.ID, m.State, m.Version, m.Started, m.Sessions, m.Turns, m.TurnsWaiting, strings.Join(m.Owns(), ", ")}
	})(p, nodes)
}

func renderAccounts(p *page, s admin.Status) {
	table("No bot is configured.", "ACCOUNT LAST-MESSAGE STATE", func(h accounts.Health) []any {
		if h.Receiving {
			return []any{h.Account, h.LastMessage, "receiving"}
		}
		return []any{h.Account, h.LastMessage, cmp.Or(h.Problem, "connecting")}
	})(p, s.Accounts)
}
