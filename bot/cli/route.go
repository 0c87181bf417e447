package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"roost/bot/admin"
	"roost/config"
	"roost/routing"
)

func (a *app) routeCommand() *cobra.Command {
	var (
		message admin.RouteQuery
		expect  config.AgentID
	)
	cmd := command("route", "Show which agent the bindings pick for a message, and why", cobra.NoArgs, func(context.Context, []string) error {
		c, err := a.loadConfig()
		if err != nil {
			return err
		}
		origin, err := message.Origin(c)
		if err != nil {
			return err
		}
		explanation := routing.New(c).Explain(origin)
		if err := show(a, explanation, renderRoute); err != nil || expect == "" || expect == explanation.Agent {
			return err
		}
		return fmt.Errorf("expected %s, but the message goes to %s", expect, cmp.Or(explanation.Agent, "nobody"))
	})
	matchFlags(cmd, &message.Match)
	peerFlag(cmd, &message.Parent, "parent", "the chat that holds the peer, if the peer is a thread")
	textFlag(cmd, &expect, "expect", "fail unless this agent wins")
	required(cmd, "peer")
	return cmd
}

func renderRoute(p *page, e routing.Explanation) {
	p.line("%s: %s.\n", cmp.Or(e.Agent, "nobody"), e.Reason)
	table("There are no bindings.", "# AGENT MATCH RESULT", func(v routing.Verdict) []any {
		return []any{v.Number, v.Agent, v.Match, v.Reason}
	})(p, e.Bindings)
}
