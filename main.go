// Roost connects Slack, Telegram and Discord bots to resident AI agents.
package main

import (
	"os"

	"roost/agents/workspace/pdf"
	"roost/agents/workspace/sandbox"
	"roost/bot/cli"
)

func main() {
	// Two kinds of work run in a process of their own, which is this binary again.
	sandbox.Main()
	pdf.Main()
	os.Exit(cli.Main())
}
