// Roost connects Slack, Telegram, Discord and Matrix bots to resident AI agents.
package main

import (
	"os"

	"roost/agents/documents"
	"roost/agents/workspace/sandbox"
	"roost/bot/cli"
)

func main() {
	// Two kinds of work run in a process of their own, which is this binary again.
	sandbox.Main()
	documents.Main()
	os.Exit(cli.Main())
}
