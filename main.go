// Roost connects Slack, Telegram and Discord bots to resident AI agents.
package main

import (
	"os"

	"roost/agents/workspace/sandbox"
	"roost/bot/cli"
)

func main() {
	sandbox.Main()
	os.Exit(cli.Main())
}
