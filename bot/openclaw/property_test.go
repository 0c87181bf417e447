package openclaw_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"roost/agents/tools/browser"
	"roost/bot"
	"roost/bot/admin"
	"roost/bot/openclaw"
	"roost/channels"
	"roost/config"
	"roost/routing"
)

// dice makes configs and messages from so few ids that they often meet.
type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// some is nil half of the time.
func (d dice) some(choices ...string) []string {
	if d.IntN(2) == 0 {
		return nil
	}
	return slices.DeleteFunc(choices, func(string) bool { return d.IntN(len(choices)) > 1 || d.IntN(3) == 0 })
}

func (d dice) flag() *bool { return pick(d, nil, nil, nil, new(true), new(false)) }

func userIDs(platform channels.Platform) []string {
	if platform == channels.Slack {
		return []string{"U1", "U2", "U3"}
	}
	return []string{"1", "2", "3"}
}

func chatIDs(platform channels.Platform) []string {
	return map[channels.Platform][]string{channels.Telegram: {"-11", "-12"}, channels.Slack: {"C1", "C2"}, channels.Discord: {"11", "12"}}[platform]
}

func (d dice) senders(platform channels.Platform) []string {
	ids := userIDs(platform)
	return d.some(ids[0], string(platform)+":"+ids[1], ids[2], "*", "@someone")
}

func (d dice) rooms(ids []string, room func(id string) *clawRoom) (rooms clawRooms) {
	if keys := d.some(append(ids, "*")...); keys != nil {
		rooms = clawRooms{}
		for _, id := range keys {
			rooms[id] = room(id)
		}
	}
	return rooms
}

func (d dice) account(platform channels.Platform, name string, agents []string) *clawAccount {
	policy := func() string { return pick(d, "", "", "", "allowlist", "open", "open", "disabled") }
	a := &clawAccount{DMPolicy: pick(d, "pairing", policy()), GroupPolicy: policy(), AllowFrom: d.senders(platform)}
	token := "token-" + name
	room := func(string) *clawRoom {
		return &clawRoom{Enabled: d.flag(), RequireMention: d.flag(), Users: d.senders(platform)}
	}
	switch platform {
	case channels.Telegram:
		terms := func() *clawRoom {
			return &clawRoom{Enabled: d.flag(), RequireMention: d.flag(), GroupPolicy: pick(d, "", policy()), AllowFrom: pick(d, nil, d.senders(platform))}
		}
		a.BotToken, a.GroupAllowFrom = token, d.senders(platform)
		a.Groups = d.rooms(chatIDs(platform), func(id string) *clawRoom {
			group := terms()
			group.Topics = d.rooms([]string{"7", "8"}, func(string) *clawRoom {
				if topic := terms(); id == "*" || d.IntN(2) == 0 {
					return topic
				}
				return &clawRoom{AgentID: pick(d, agents...)}
			})
			return group
		})
	case channels.Slack:
		a.BotToken, a.AppToken, a.Channels = token, "app-"+token, d.rooms(chatIDs(platform), room)
	default:
		a.Token, a.Guilds = token, d.rooms([]string{"91", "92"}, func(string) *clawRoom {
			return &clawRoom{RequireMention: d.flag(), Users: d.senders(platform), Roles: pick(d, nil, d.some("51", "52")), Channels: d.rooms(chatIDs(platform), room)}
		})
	}
	return a
}

func (d dice) tools() clawTools {
	names := func() []string {
		return d.some("read", "Write", "bash", "cron", "message", "web_*", "*_search", "*", "browser", "group:fs", "group:web", "group:memory", "group:runtime", "group:sessions", "group:openclaw")
	}
	tools := clawTools{Profile: pick(d, "", "", "minimal", "messaging", "coding", "full"), Deny: names()}
	*pick(d, &tools.Allow, &tools.AlsoAllow) = names() // OpenClaw refuses both at once
	return tools
}

func (d dice) config() *clawConfig {
	c := &clawConfig{Channels: map[string]*clawAccount{}, Tools: d.tools(), Env: map[string]string{"BRAVE_API_KEY": "key"}}
	c.Agents.Defaults.Model = "ollama/qwen3"
	agents := []string{"zed", "Ada", "max"}[:1+d.IntN(3)]
	listed := d.IntN(2) == 0
	if !listed {
		c.Agents.Ownership, c.Agents.Entries = "explicit", map[string]clawAgent{}
		c.Agents.Defaults.SystemAgent = pick(d, nil, map[string]string{"agentId": pick(d, agents...)})
	}
	for _, id := range agents {
		a := clawAgent{Tools: d.tools(), Sandbox: pick(d, nil, nil, map[string]string{"mode": pick(d, "all", "off"), "workspaceAccess": pick(d, "ro", "rw", "none")})}
		if listed {
			a.ID, a.Default = id, d.IntN(3) == 0
			c.Agents.List = append(c.Agents.List, a)
		} else {
			c.Agents.Entries[id] = a
		}
	}
	for _, platform := range []channels.Platform{channels.Telegram, channels.Slack, channels.Discord} { // those whose rules the oracle has
		base := d.account(platform, "base", agents)
		c.Channels[string(platform)], base.Accounts = base, map[string]*clawAccount{}
		for _, id := range d.some("default", "work") {
			base.Accounts[id] = d.account(platform, id, agents)
		}
		if len(base.Accounts) > 0 && d.IntN(2) == 0 {
			base.BotToken, base.Token = "", ""
		}
		c.Commands.OwnerAllowFrom = append(c.Commands.OwnerAllowFrom, d.some(string(platform)+":"+userIDs(platform)[0])...)
		for range d.IntN(7) {
			c.Bindings = append(c.Bindings, d.binding(platform, agents))
		}
	}
	return c
}

func (d dice) binding(platform channels.Platform, agents []string) (b clawBinding) {
	b.AgentID = pick(d, agents...)
	m, chat := &b.Match, pick(d, chatIDs(platform)...)
	m.Channel, m.AccountID = pick(d, string(platform), strings.ToUpper(string(platform))), pick(d, "", "", "*", "default", "Work", "gone")
	thread := map[channels.Platform]string{channels.Telegram: chat + ":topic:7", channels.Slack: chat + ":thread:7", channels.Discord: "7"}[platform]
	m.Peer = pick(d, nil, &clawPeer{pick(d, "group", "channel"), pick(d, chat, thread, "*")}, nil, &clawPeer{pick(d, "direct", "dm"), pick(d, append(userIDs(platform), "*")...)})
	if platform == channels.Slack {
		m.TeamID = pick(d, "", "T1", "T2")
	} else if platform == channels.Discord && d.IntN(3) > 0 {
		m.GuildID, m.Roles = pick(d, "91", "92"), d.some("51", "52")
	}
	return b
}

func (d dice) message(c *clawConfig, account channels.Account) (m channels.Message) {
	platform := account.Platform
	m.Address.Account, m.Addressed = account, d.IntN(3) > 0
	m.Sender.ID = channels.UserID(pick(d, userIDs(platform)...))
	if platform == channels.Slack {
		m.Team = pick[channels.TeamID](d, "T1", "T2")
	}
	if d.IntN(3) == 0 {
		m.Address.User = m.Sender.ID
		return m
	}
	m.Address.Chat, m.Address.Thread = channels.ChatID(pick(d, chatIDs(platform)...)), pick[channels.ThreadID](d, "", "7", "8")
	if group := c.account(account).Groups[string(m.Address.Chat)]; group != nil && len(group.Topics) > 0 && m.Address.Thread == "" {
		m.Address.Thread = "9" // in a forum, every message is in a topic
	}
	if platform == channels.Discord {
		m.Guild, m.Sender.Roles = pick[channels.GuildID](d, "91", "92"), pick(d, nil, []channels.RoleID{"51"}, []channels.RoleID{"52", "53"})
	}
	return m
}

// eachConfig converts random configs.
func eachConfig(t *testing.T, count int, try func(dice, *clawConfig, *openclaw.Plan, *config.Config)) {
	d, home, dir := dice{rand.New(rand.NewPCG(1, 2))}, newHome(t), t.TempDir()
	for range count {
		before := d.config()
		text, err := json.Marshal(before)
		check(t, err)
		plan, err := openclaw.Prepare(files{"openclaw.json": string(text)}.writeTo(t, dir), home, config.Identity{})
		check(t, err)
		after, err := config.Parse(home, []byte(plan.Config))
		check(t, err)
		if try(d, before, plan, after); t.Failed() {
			t.Fatalf("from %s\ncame\n%s", text, plan.Config)
		}
	}
}

func TestMessagesReachTheSameAgentAndNobodyGainsAccess(t *testing.T) {
	answered := 0
	eachConfig(t, 200, func(d dice, before *clawConfig, plan *openclaw.Plan, after *config.Config) {
		router := routing.New(after)
		for platform, base := range before.Channels {
			for _, id := range []string{"default", "work"} {
				account := channels.Account{Platform: channels.Platform(platform), ID: channels.AccountID(id)}
				existed := base.Accounts[id] != nil || id == "default" && base.BotToken+base.Token != ""
				if _, err := after.FindAccount(account.Platform, account.ID); existed != (err == nil) {
					t.Errorf("%s existed: %v; now: %v", account, existed, err)
				}
				for i := 0; i < 60 && existed && !t.Failed(); i++ {
					m := d.message(before, account)
					decision, agent := router.Admit(m, false), before.route(m)
					was, is := before.answers(m) && agent != "", decision.Outcome == routing.Admitted
					switch {
					case string(decision.Route.Agent) != agent:
						t.Errorf("%+v went to %q, and now goes to %q", m, agent, decision.Route.Agent)
					case is && !was:
						t.Errorf("%+v was ignored, and is now answered", m)
					case was && !is && !explainsALoss(plan, platform):
						t.Errorf("%+v was answered, and is now ignored without a word: %s", m, decision.Reason)
					case is:
						answered++
					}
				}
			}
		}
	})
	if t.Log(answered, "messages were answered"); answered < 5000 {
		t.Error("too few to prove anything")
	}
}

func explainsALoss(plan *openclaw.Plan, platform string) bool {
	return slices.ContainsFunc(plan.LeftBehind, func(o openclaw.Omission) bool {
		return strings.HasPrefix(o.Setting, "channels."+platform) &&
			slices.ContainsFunc([]string{"for a whole group", "not by role", "only with dmPolicy: open"}, func(why string) bool { return strings.Contains(o.Reason, why) })
	})
}

func toolsOf(t *testing.T, c *config.Config, agent string, role config.Role) (allowed []string) {
	t.Helper()
	g, err := bot.Open(c, slog.New(slog.DiscardHandler))
	check(t, err)
	defer g.Close()
	tools, err := g.Admin.Tools.List(t.Context(), admin.ToolQuery{Agent: config.AgentID(strings.ToLower(agent)), Role: role})
	check(t, err)
	for _, tool := range tools {
		if tool.Allowed {
			allowed = append(allowed, fmt.Sprint(tool.Name))
		}
	}
	return allowed
}

func TestAgentsKeepTheirToolsAndGainNone(t *testing.T) {
	t.Setenv("BRAVE_API_KEY", "key")
	eachConfig(t, 60, func(_ dice, before *clawConfig, _ *openclaw.Plan, after *config.Config) {
		for _, agent := range before.agents() {
			had, has := before.tools(agent), toolsOf(t, after, agent.ID, config.Owner)
			if slices.Contains(had, "read") {
				had = append(had, "search")
			}
			if slices.Contains(had, "memory_search") && (slices.Contains(had, "write") || slices.Contains(had, "edit")) {
				had = append(had, "memory_save", "memory_forget")
			}
			if agent.Sandbox["mode"] == "all" && agent.Sandbox["workspaceAccess"] == "ro" { // Roost's commands could write
				had = slices.DeleteFunc(had, func(tool string) bool { return tool == "exec" })
			}
			if _, err := browser.Find(after.Tools.Browser); err != nil { // it is offered only where it can run
				had = slices.DeleteFunc(had, func(tool string) bool { return tool == "browser" })
			}
			slices.Sort(had)
			if slices.Sort(has); !slices.Equal(slices.Compact(had), has) {
				t.Errorf("%s had %v, and has %v", agent.ID, had, has)
			}
		}
	})
}
