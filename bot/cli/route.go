package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"roost/bot"
	"roost/channels"
	"roost/config"
	"roost/routing"
)

func (a *app) checkCommand() *cobra.Command {
	type verdict struct {
		OK       bool            `json:"ok"`
		Agents   int             `json:"agents"`
		Accounts int             `json:"accounts"`
		Bindings int             `json:"bindings"`
		Warnings config.Problems `json:"warnings"`
	}
	return command("check", "Check the config, without any network", cobra.NoArgs, func(context.Context, []string) error {
		c, err := a.loadConfig()
		if err != nil {
			return err
		}
		if c.Blank() {
			return fmt.Errorf(nothingToRun, c.Home.ConfigFile)
		}
		if err := c.Ready(); err != nil {
			return err
		}
		return show(a, verdict{true, len(c.Agents.Entries), len(c.Accounts()), len(c.Bindings), bot.Warnings(c)}, func(p *page, v verdict) {
			for _, warning := range v.Warnings {
				p.line("warning: %s", warning)
			}
			p.line("The config is valid. Agents: %d, accounts: %d, bindings: %d.", v.Agents, v.Accounts, v.Bindings)
		})
	})
}

// matchFlags are how route describes a message, and bind the messages that it is for.
func matchFlags(cmd *cobra.Command, m *config.Match) {
	textFlag(cmd, &m.Channel, "channel", "telegram, slack or discord")
	textFlag(cmd, &m.Account, "account", "the bot's account, if the channel has several")
	peerFlag(cmd, &m.Peer, "peer", "direct:USER or group:CHAT")
	textFlag(cmd, &m.Guild, "guild", "the Discord server")
	listFlag(cmd, &m.Roles, "role", "a Discord role; may be repeated")
	textFlag(cmd, &m.Team, "team", "the Slack workspace")
	required(cmd, "channel")
}

func peerFlag(cmd *cobra.Command, into *channels.Peer, name, usage string) {
	cmd.Flags().Var(flagValue(func(text string) (err error) {
		*into, err = channels.ParsePeer(text)
		return err
	}), name, usage)
}

func (a *app) routeCommand() *cobra.Command {
	var (
		message bot.RouteQuery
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
