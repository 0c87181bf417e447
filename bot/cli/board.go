package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"roost/agents/teams"
	"roost/store"
)

func (a *app) boardCommand() *cobra.Command {
	live := command("live TEAM", "Show a team's board as it changes", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		return a.follow(ctx, teamRef(args), func([]store.Mail) error {
			if a.interactive() && !a.json {
				fmt.Fprint(a.out, "\x1b[H\x1b[2J")
			}
			return perform(ctx, a, (*teams.Operations).Team, teamRef(args), renderBoard)
		})
	})
	return group("board", "See a team's board", byTeam(a, "show", "Show a team's board", (*teams.Operations).Team, renderBoard), live)
}

func renderBoard(p *page, t teams.TeamInfo) {
	const latest = 8
	renderTeam(p, t)
	p.line("")
	for _, entry := range t.Log[max(0, len(t.Log)-latest):] {
		p.line("%s %s", mailHeading(entry), headline(entry.Text))
	}
}
