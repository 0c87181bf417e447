package openclaw_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"roost/bot/openclaw"
	"roost/channels"
	"roost/config"
	"roost/routing"
)

func TestIncludesMergeAndVariablesAreFilledIn(t *testing.T) {
	m := move(t, files{
		"openclaw.json": "\uFEFF" + `{ $include: ["parts/a.json5", "parts/b.json5"], env: {MODEL: "ollama/old"},
			bindings: [{agentId: "c", match: {channel: "discord", guildId: 900000000000000001}}] } // the end`,
		"parts/a.json5":      `{agents: {defaults: {model: "${MODEL}"}, list: [{id: "a", name: "$${MODEL}"}]}, channels: {discord: {token: 't'}}}`,
		"parts/b.json5":      `{agents: {list: {$include: "agents.json5"}}, bindings: [{agentId: "My_Bot", match: {channel: "discord"}}]}`,
		"parts/agents.json5": `[{id: "my_bot"}, {id: "my-bot"}, {id: "c"},]`,
		".env":               "MODEL=ollama/new\n",
	})
	same(t, m.Agents.IDs(), "a", "c", "my-bot", "my-bot-2")
	equal(t, m.Agents.Default, "a")
	equal(t, m.Agents.Entries["a"].Description, "${MODEL}")
	equal(t, m.Agents.Entries["c"].Model.Primary, "ollama/new")
	equal(t, m.Bindings[0].Agent, "my-bot")
	equal(t, m.Bindings[1].Match.Guild, "900000000000000001")
	check(t, m.Ready())
}

func TestWhatCannotBeReadRightlyStopsTheImport(t *testing.T) {
	for want, text := range map[string]string{
		"openclaw.json:2: not valid JSON5": "{\nagents: ?}",
		"openclaw.json:1: not valid JSON5": "{} {}",
		"not valid JSON5":                  "",
		"must hold one object":             "[]",
		"goes round in a circle":           `{$include: "openclaw.json"}`,
		"outside the config's folder":      `{$include: "../other.json"}`,
		"no such file":                     `{$include: "other.json"}`,
		"WHO is not set":                   `{channels: {slack: {allowFrom: ["${WHO}"]}}}`,
		`dmPolicy: "closed" is not one of`: `{channels: {slack: {dmPolicy: "closed"}}}`,
		"groups: expected an object":       `{channels: {telegram: {groups: ["-1"]}}}`,
		"add the guildId":                  `{channels: {discord: {}}, bindings: [{agentId: "main", match: {channel: "discord", roles: ["1"]}}]}`,
		`there is no agent "c"`:            `{agents: {entries: {a: {}, b: {}}}, channels: {slack: {}}, bindings: [{agentId: "c", match: {channel: "slack"}}]}`,
	} {
		home := newHome(t)
		_, err := openclaw.Prepare(files{"openclaw.json": text}.writeTo(t, t.TempDir()), home, config.Identity{})
		if _, absent := os.Stat(home.Dir); err == nil || !strings.Contains(err.Error(), want) || absent == nil {
			t.Errorf("%s: got %v, want %q and no home", text, err, want)
		}
	}
}

func TestSecretsOfEveryKindEndUpInTheEnvFileAlone(t *testing.T) {
	home := newHome(t)
	files{".env": "# mine\nSLACK_BOT_TOKEN=another-bot\n"}.writeTo(t, home.Dir)
	t.Setenv("FROM_SHELL", "hush-shell")
	m := moveInto(t, home, files{
		"openclaw.json": `{
			agents: {defaults: {model: {primary: "google/gemini-3", fallbacks: ["openai-codex/gpt", "lab/x", "ollama/y"]}}},
			models: {providers: {lab: {baseUrl: "https://lab.invalid/v1?key=hush-url", apiKey: "$FROM_SHELL", headers: {"X-Org": "org ${ORG}"}},
				ollama: {baseUrl: "http://127.0.0.1:9", api: "ollama"}}},
			env: {vars: {ORG: "hush-org", SPARE: "hush-spare"}},
			secrets: {providers: {disk: {source: "file", path: "~/.openclaw/secrets.json"}}},
			channels: {
				telegram: {accounts: {a: {tokenFile: "a.token"}, b: {botToken: {source: "exec", provider: "vault", id: "b"}}, twin: {botToken: "hush-file"}}},
				slack: {botToken: "hush $lack's", appToken: {source: "file", provider: "disk", id: "/slack/app~1token"}},
				discord: {},
			},
			mcp: {servers: {My_Docs: {command: "npx", args: ["-y", "docs", "--api-key", "hush-arg"], env: {KEY: "hush-env"}}}},
			gateway: {auth: {token: "hush-gateway"}},
		}`,
		".env": "DISCORD_BOT_TOKEN=hush-dotenv", "a.token": "hush-file\n", "secrets.json": `{"slack": {"app/token": "hush-json"}}`,
		"agents/main/agent/auth-profiles.json": `{"profiles": {"google:default": {"type": "api_key", "provider": "google", "key": "hush-profile"}}}`,
	}.writeTo(t, t.TempDir()))

	var tokens []config.Secret
	for _, account := range m.Accounts() {
		tokens = append(tokens, account.Token+account.AppToken)
	}
	same(t, tokens, "hush-file", "", "hush-file", "hush $lack'shush-json", "hush-dotenv")
	lab, docs := m.Models.Providers["lab"], m.Agents.Entries["main"].MCP.Servers["my-docs"]
	same(t, []config.Secret{lab.APIKey, lab.Headers["X-Org"], m.Models.Providers["gemini"].APIKey, docs.Env["KEY"]}, "hush-shell", "org hush-org", "hush-profile", "hush-env")
	same(t, docs.Args, "-y", "docs", "--api-key", "hush-arg")
	same(t, m.Agents.Defaults.Model.All(), "gemini/gemini-3", "lab/x", "ollama/y")
	equal(t, m.Models.Providers["ollama"].BaseURL, "http://127.0.0.1:9/v1")

	if shown := fmt.Sprint(m.report, m.read("roost.yaml")); strings.Contains(shown, "hush") {
		t.Errorf("a secret is in:\n%s", shown)
	}
	if env := m.read(".env"); !strings.HasPrefix(env, "# mine\nSLACK_BOT_TOKEN=another-bot\n") || strings.Contains(env, "hush-spare") {
		t.Errorf(".env is now:\n%s", env)
	}
	m.left("accounts.b.botToken", "TELEGRAM_B_BOT_TOKEN")
	m.left("telegram/twin", "same token")
	m.left("env.vars.SPARE", "nothing that was imported")
	m.left("fallbacks[0]", "cannot call openai-codex/gpt")
	m.left("gateway", "its own")
	if missing := m.report.Missing; len(missing) != 1 || !strings.Contains(missing[0], "TELEGRAM_B_BOT_TOKEN") {
		t.Errorf("missing: %q", missing)
	}
}

func (m moved) hears(account string, chat channels.ChatID, user channels.UserID) bool {
	platform, id, _ := strings.Cut(account, "/")
	message := channels.Message{Address: channels.Address{Chat: chat}, Addressed: true}
	message.Address.Platform, message.Address.ID, message.Sender.ID = channels.Platform(platform), channels.AccountID(id), user
	if chat == "" {
		message.Address.User = user
	}
	return routing.New(m.Config).Admit(message, false).Outcome == routing.Admitted
}

func TestLimitsThatRoostCannotStateShutPeopleOutInstead(t *testing.T) {
	m := move(t, files{"openclaw.json": `{
		agents: {list: [{id: "main"}, {id: "reader", tools: {allow: ["read"]}}]},
		accessGroups: {staff: {type: "message.senders", members: {telegram: ["tg:1"], "*": [2]}}},
		bindings: [{agentId: "reader", match: {channel: "telegram", peer: {kind: "group", id: "-2"}}}],
		channels: {
			telegram: {allowFrom: ["accessGroup:staff"], direct: {"2": {tools: {deny: ["exec"]}}},
				groups: {"-1": {tools: {deny: ["exec"]}}, "-2": {tools: {deny: ["exec"]}}, "-3": {toolsBySender: {"*": {allow: ["read"]}}}, "-4": {}}},
			slack: {groupPolicy: "open", channels: {"#board": {users: ["U1"]}, c0ab1: {}, general: {}}},
			whatsapp: {allowFrom: ["+15550100"]},
		},
	}`})
	const telegram, slack = "telegram/default", "slack/default"
	same(t, []bool{m.hears(telegram, "", "1"), m.hears(telegram, "-2", "1"), m.hears(telegram, "-4", "2"), m.hears(slack, "C0AB1", "U9")}, true, true, true, true)
	same(t, []bool{m.hears(telegram, "", "2"), m.hears(telegram, "-1", "1"), m.hears(telegram, "-3", "1"), m.hears(slack, "C0BOARD", "U9")}, false, false, false, false)
	m.left("groups.-1", "switched off")
	m.left("direct", "2 is no longer admitted")
	m.left("channels.general", "by id")
	m.left("channels.whatsapp", "Telegram, Slack, Discord and Matrix only")
}

func TestOwnersStayApartAndReachNoNewBot(t *testing.T) {
	m := move(t, files{"openclaw.json": `{
		commands: {ownerAllowFrom: ["telegram:1", "slack:U1", "2", "whatsapp:+15550100"]},
		session: {identityLinks: {Ana: ["telegram:1", "slack:U1", "slack:U7"], ben: ["telegram:3", "slack:U3"]}},
		channels: {telegram: {accounts: {a: {allowFrom: [1, 2]}, b: {allowFrom: [1]}}}, slack: {allowFrom: ["U1"]}},
	}`})
	equal(t, fmt.Sprint(m.People["ana"].Role, m.People["ana"].IDs), "owner [telegram:1 slack:U1]")
	equal(t, fmt.Sprint(m.People["owner"].Role, m.People["owner"].IDs), "member [telegram:2]")
	same(t, []bool{m.hears("telegram/a", "", "2"), m.hears("telegram/b", "", "2"), m.hears("telegram/a", "", "3")}, true, false, false)
	equal(t, m.report.NotesScope, "person:ana")
	m.left("owner telegram:2", "telegram/b")
	equal(t, strings.Contains(fmt.Sprint(toolsOf(t, m.Config, "main", config.Member)), "cron"), false)
}

func TestEveryRuleOnToolsStillHolds(t *testing.T) {
	m := move(t, files{
		"openclaw.json": `{
			agents: {defaults: {model: "ollama/a"}, entries: {
				free: {}, host: {}, asks: {tools: {exec: {mode: "ask"}}}, listed: {tools: {exec: {security: "allowlist"}}},
				reader: {tools: {allow: ["group:web"]}},
				small: {model: "vllm/b"}, picky: {tools: {allow: ["mail__read_*", "mail__admin_x"]}}, senders: {tools: {toolsBySender: {"id:1": {deny: ["*"]}}}},
				boxed: {sandbox: {mode: "all"}, subagents: {allowAgents: ["*"]}},
			}},
			tools: {byProvider: {vllm: {profile: "minimal"}}, deny: ["*__delete"]},
			mcp: {servers: {mail: {url: "https://mail.invalid/mcp", toolFilter: {exclude: ["admin_*"]}}}},
		}`,
		"exec-approvals.json": `{"agents": {"host": {"security": "deny"}}}`,
	})
	for id, want := range map[config.AgentID]string{
		"free":    "coding [group:fs group:web group:memory exec sessions_spawn cron message mail__*] [mail*__delete mail__admin_*] [] 1",
		"asks":    "coding [group:fs group:web group:memory exec sessions_spawn cron message mail__*] [mail*__delete mail__admin_*] [exec] 1",
		"host":    " [group:fs group:web group:memory sessions_spawn cron message mail__*] [mail*__delete mail__admin_*] [] 1",
		"listed":  " [group:fs group:web group:memory sessions_spawn cron message mail__*] [mail*__delete mail__admin_*] [] 1",
		"picky":   " [mail__read_*] [mail*__delete mail__admin_*] [] 1",
		"boxed":   "coding [group:fs exec sessions_spawn] [] [] 0",
		"reader":  " [web_fetch web_search] [] [] 0",
		"small":   "minimal [] [] [] 0",
		"senders": "minimal [] [] [] 0",
	} {
		a := m.Agents.Entries[id]
		equal(t, fmt.Sprint(id, ": ", a.Tools.Profile, " ", a.Tools.Allow, a.Tools.Deny, a.Tools.RequireApproval, len(a.MCP.Servers)), string(id)+": "+want)
	}
	same(t, m.Agents.Entries["boxed"].Subagents.AllowAgents)
}

func TestGroupsCallAnAgentAsTheyDid(t *testing.T) {
	m := move(t, files{"openclaw.json": `{agents: {list: [{id: "a", identity: {name: "Zoë"}}, {id: "b", groupChat: {mentionPatterns: ["\\bbee\\b", "(?<!x)y"]}}]}}`})
	name, own := m.Agents.Entries["a"].GroupChat.MentionPatterns, m.Agents.Entries["b"].GroupChat.MentionPatterns
	same(t, []bool{name[0].Matches("hi, zoë!"), name[0].Matches("protozoën"), own[0].Matches("Bee?"), len(own) == 1}, true, false, true, true)
	m.left("mentionPatterns[1]", "not a regular expression")
}

func TestFileRootsAndAutoThreadComeOver(t *testing.T) {
	m := move(t, files{"openclaw.json": `{channels: {
		telegram: {botToken: "1:a", trustedLocalFileRoots: ["/srv/bot-api", "files"]},
		discord: {token: "t", guilds: {"1": {channels: {"10": {autoThread: true}, "11": {}}}}},
	}}`})
	same(t, m.Accounts()[0].LocalFileRoots.Paths(), "/srv/bot-api")
	m.left("trustedLocalFileRoots[1]", "not an absolute path")
	for chat, want := range map[channels.ChatID]bool{"10": true, "11": false} {
		message := channels.Message{Guild: "1", Address: channels.Address{Account: m.Accounts()[1].Account, Chat: chat}}
		equal(t, routing.New(m.Config).Admit(message, false).AutoThread, want)
	}
}
