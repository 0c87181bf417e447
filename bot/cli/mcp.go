package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"roost/agents/tools/mcp"
	"roost/bot/admin"
	"roost/config"
)

func (a *app) mcpCommand() *cobra.Command {
	type login struct {
		Agent    config.AgentID `json:"agent"`
		Server   string         `json:"server"`
		LoggedIn bool           `json:"loggedIn"`
	}
	// Logging in needs this terminal's browser, so it does not go through the gateway.
	session := func(use, short string, in bool) *cobra.Command {
		return command(use, short, cobra.ExactArgs(2), func(ctx context.Context, args []string) error {
			c, err := a.loadConfig()
			if err != nil {
				return err
			}
			state := login{config.AgentID(args[0]), args[1], in}
			done := "logged out of"
			if in {
				done = "logged in to"
				err = mcp.Login(ctx, c, state.Agent, state.Server, func(address string) {
					fmt.Fprintf(a.errOut, "Open this address in a browser on this machine:\n\n%s\n\n", printable(address))
				})
			} else {
				err = mcp.Logout(c, state.Agent, state.Server)
			}
			if err != nil {
				return err
			}
			return show(a, state, func(p *page, l login) { p.line("%s is %s %s.", l.Agent, done, l.Server) })
		})
	}
	return group("mcp", "Inspect and log in to MCP servers",
		byAgent(a, "list AGENT", "Start an agent's servers and report on each", admin.Tools.MCPServers,
			table("The agent has no MCP servers.", "SERVER TRANSPORT TOOLS STATE", func(s mcp.ServerStatus) []any {
				return []any{s.Name, s.Transport, len(s.Tools), cmp.Or(s.Error, "up")}
			})),
		session("login AGENT SERVER", "Give an agent access to a hosted server", true),
		session("logout AGENT SERVER", "Delete an agent's tokens for a server", false),
	)
}
