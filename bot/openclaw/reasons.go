package openclaw

import (
	"path"
	"strings"
)

// reasonFor says why a setting that the conversion never read has no place in Roost.
func reasonFor(setting string) string {
	// The first pattern that fits the whole path, or its start, gives the reason.
	for _, rule := range [][2]string{
		{"env", "nothing that was imported refers to it; commands get variables from tools.exec.env"},
		{"meta wizard update $schema", "it was OpenClaw's own bookkeeping"},
		{"*.heartbeat", "an idle Roost makes no model call; roost cron can run a prompt at intervals"},
		{"*.sandbox tools.elevated *.tools.elevated", "commands run in Roost's own sandbox, which needs no containers and has no way out"},
		{"*.execApprovals approvals", "the owners approve, in their direct chats"},
		{"tools.exec *.tools.exec", "no agent's commands depend on it here"},
		{"*.memorySearch *.memory memory", "Roost searches memory by words, and needs no set-up"},
		{"tools.agentToAgent tools.sessions", "no agent reads another's chats; subagents.allowAgents says whom each may call"},
		{"*.maxChildrenPerAgent", "Roost limits the tasks of a whole request, with subagents.maxChildren"},
		{"agents.defaults.maxConcurrent", "turns are limited by gateway.maxConcurrent, and by each provider's maxConcurrent"},
		{"*.systemPrompt", "a prompt belongs to an agent: bind the chat to one that has it"},
		{"channels.*.skills", "skills belong to an agent: bind the chat to one that has them"},
		{"*.defaultAccount", "replies leave by the account that the message came to, and jobs name theirs"},
		{"session.reset* session.idleMinutes", "conversations do not expire: long ones are summarised, and /new starts afresh"},
		{"bindings*.session", "session.dmScope is one setting for the whole gateway"},
		{"messages.queue messages.inbound", "messages that arrive during a turn are answered together in the next"},
		{"channels.slack*.replyToMode channels.slack*.thread", "Roost has one way with Slack's threads: see docs/slack.md"},
		{"channels.*.mode channels.*.webhook* channels.*.signingSecret", "Roost connects outwards, by long polling or Socket Mode"},
		{"channels.matrix*.autoJoin*", "Roost joins the rooms that are listed, and those to which an owner or a member invites it"},
		{"channels.telegram channels.slack channels.discord channels.matrix channels.defaults", "Roost's accounts have no such setting"},
		{"channels", "Roost connects to Telegram, Slack, Discord and Matrix only"},
		{"gateway", "Roost has its own address and token"},
		{"auth", "logins and subscriptions do not carry over: Roost calls models with API keys"},
		{"plugins", "Roost has no plugins; MCP servers add tools"},
		{"hooks", "Roost's webhooks have their own addresses and secrets, so they are set up anew"},
		{"broadcast", "one agent answers each message: the one that the bindings pick"},
		{"skills", "Roost's skills have no settings; commands get variables from tools.exec.env"},
		{"models", "Roost keeps only a model's id, limits and prices"},
	} {
		for pattern := range strings.FieldsSeq(rule[0]) {
			flat := strings.ReplaceAll(setting, "/", "_") // which * would not cross
			whole, _ := path.Match(pattern, flat)
			if start, _ := path.Match(pattern+".*", flat); whole || start {
				return rule[1]
			}
		}
	}
	return "Roost has no such setting"
}
