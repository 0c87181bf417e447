package openclaw_test

import (
	"regexp"
	"strings"
	"testing"

	"roost/bot/openclaw"
	"roost/config"
)

func FuzzAPlanHoldsAConfigThatLoads(f *testing.F) {
	f.Add(`{agents: {defaults: {model: "openai/gpt"}, list: [{id: "A b", default: true, tools: {deny: ["exec"]}}, {id: "c"}]}, session: {dmScope: "main"}}`)
	f.Add(`{channels: {telegram: {botToken: "1:abcdefghij", allowFrom: [7, "*"], groups: {"-100": {requireMention: false, topics: {"3": {}}}}}},
bindings: [{agentId: "main", match: {channel: "telegram", peer: {kind: "group", id: "-100"}}}]}`)
	f.Add(`{channels: {discord: {accounts: {x: {token: "abcdefghij", guilds: {"1": {users: ["2"], channels: {"3": {allow: true}}}}}}},
slack: {botToken: "xoxb-1", appToken: "xapp-1", dm: {policy: "open"}}}, mcp: {servers: {s: {command: "x", args: ["y"], env: {K: "v"}}}}}`)
	f.Add(`{mcp: {servers: {s: {comand: "x"}}}}`)
	// An import reads the paths that a config names, and these could lie outside the test's folder.
	leaves := regexp.MustCompile(`[^a-z]/|\.\.|\\|\$\{`)
	f.Fuzz(func(t *testing.T, text string) {
		if leaves.MatchString(text) {
			return
		}
		home := newHome(t)
		plan, err := openclaw.Prepare(files{"openclaw.json": " " + text}.writeTo(t, t.TempDir()), home, config.Identity{})
		if err != nil {
			if strings.Contains(err.Error(), "would not load") {
				t.Errorf("it made a config that does not load: %v", err)
			}
			return
		}
		check(t, plan.Apply(t.Context()))
		c, err := config.Load(home)
		check(t, err)
		equal(t, len(c.Agents.Entries), len(plan.Agents))
	})
}
