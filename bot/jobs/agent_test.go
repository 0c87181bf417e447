package jobs

import (
	"testing"

	"roost/channels"
	"roost/config"
	"roost/routing"
)

func TestAJobGetsNoAgentWhereItsChatMayHaveAnother(t *testing.T) {
	c, err := config.Parse(config.HomeAt(t.TempDir()), []byte(`
agents: {default: home, defaults: {model: ollama/small}, entries: {home: {}, work: {}}}
channels: {discord: {token: x}}
bindings:
  - {agentId: work, match: {channel: discord, guildId: "900000000000000001"}}
  - {agentId: work, match: {channel: discord, peer: {kind: group, id: "800000000000000001"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	bot := channels.Account{Platform: channels.Discord, ID: "default"}
	for to, want := range map[channels.Address]config.AgentID{
		{}: "home",
		{Account: bot, User: "700000000000000001"}: "home",
		{Account: bot, Chat: "800000000000000001"}: "work",
		{Account: bot, Chat: "800000000000000002"}: "",
	} {
		if got := usualAgent(c, routing.New(c), to); got != want {
			t.Errorf("%s gets %q, want %q", to, got, want)
		}
	}
}
