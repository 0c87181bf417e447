package openclaw_test

import (
	"testing"

	"roost/channels"
	"roost/config"
)

func TestAMatrixAccountKeepsItsRulesAndTheCaseOfItsIDs(t *testing.T) {
	m := move(t, files{
		"openclaw.json": `{
			agents: {defaults: {model: "ollama/qwen3"}, list: [{id: "home", default: true}, {id: "work"}]},
			commands: {ownerAllowFrom: ["matrix:@ana:example.org"]},
			channels: {matrix: {
				homeserver: "https://matrix.example.org", accessToken: "hush-token", password: "hush-password", encryption: true,
				dm: {policy: "open", allowFrom: ["*", "user:@ana:example.org", "Ben"]}, allowlistOnly: true,
				groupPolicy: "open", groupAllowFrom: ["@ana:example.org", "@ben:example.org"], threadReplies: "always",
				rooms: {
					"!AbC:example.org": {autoReply: true, users: ["@ben:example.org"]},
					"!other:example.org": {account: "ops"},
					"#alias:example.org": {},
				},
			}},
			bindings: [{agentId: "work", match: {channel: "matrix", peer: {kind: "channel", id: "room:!AbC:example.org"}}}],
		}`,
	})
	check(t, m.Ready())
	account := m.Accounts()[0]
	equal(t, account.APIRoot, "https://matrix.example.org")
	equal(t, account.Token.Reveal()+" "+account.Password.Reveal(), "hush-token hush-password")
	equal(t, account.DMPolicy, config.Allowlist)
	same(t, account.AllowFrom, "@ana:example.org")
	equal(t, len(account.Groups), 2)
	equal(t, account.Groups["!other:example.org"].Open(), false)
	room := account.Groups["!AbC:example.org"]
	same(t, room.Users, "@ben:example.org")
	equal(t, !room.NeedsMention() && *room.AutoThread, true)
	equal(t, m.Bindings[0].Match.Peer, channels.Peer{Kind: channels.Group, ID: "!AbC:example.org"})
	equal(t, m.People[m.PersonWith(config.Identity{Platform: channels.Matrix, User: "@ana:example.org"})].Role, config.Owner)
}
