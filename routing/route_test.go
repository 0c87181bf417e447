package routing_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"roost/channels"
	"roost/config"
	"roost/routing"
)

const accounts = `
agents: {default: main, entries: {main: , other: }}
channels:
  telegram: {accounts: {a: }}
  slack: {accounts: {a: , b: }}
  discord: {accounts: {a: , b: }}
`

func parse(t testing.TB, text string) *config.Config {
	t.Helper()
	c, err := config.Parse(config.HomeAt(t.TempDir()), []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func withBindings(t testing.TB, matches ...string) *config.Config {
	t.Helper()
	text := []byte(accounts + "bindings:\n")
	for _, match := range matches {
		text = fmt.Appendf(text, "  - {agentId: other, match: {%s}}\n", match)
	}
	return parse(t, string(text))
}

func TestEachTierOutranksTheNext(t *testing.T) {
	leastSpecificFirst := []string{
		`channel: discord, accountId: "*"`,
		`channel: discord, accountId: a`,
		`channel: discord, accountId: "*", teamId: T1`,
		`channel: discord, accountId: "*", guildId: 1`,
		`channel: discord, accountId: "*", guildId: 1, roles: [7, 8]`,
		`channel: discord, accountId: "*", peer: {kind: channel, id: "*"}`,
		`channel: discord, accountId: "*", peer: {kind: group, id: 10}`,
		`channel: discord, accountId: "*", peer: {kind: group, id: 11}`,
	}
	origin := routing.OriginOf(channels.Message{
		Address: channels.Address{Account: channels.Account{Platform: channels.Discord, ID: "a"}, Chat: "10", Thread: "11"},
		Sender:  channels.Sender{Roles: []channels.RoleID{"6", "8"}}, Guild: "1", Team: "T1",
	})
	for n := range len(leastSpecificFirst) + 1 {
		want := routing.Route{Agent: "other", Tier: routing.Tier(9 - n), Binding: n}
		if n == 0 {
			want.Agent = "main"
		}
		if got := routing.New(withBindings(t, leastSpecificFirst[:n]...)).Route(origin); got != want {
			t.Errorf("with %d bindings: got %+v, want %+v", n, got, want)
		}
	}
}

func TestExplanationsAndWarningsSayWhy(t *testing.T) {
	router := routing.New(withBindings(t,
		`channel: slack, accountId: a`,
		`channel: slack, accountId: "*", teamId: T1`,
		`channel: slack, accountId: a, teamId: T1`,
		`channel: slack, accountId: b`,
		`channel: telegram, guildId: 1`,
	))
	origin := routing.OriginAt(channels.Address{Account: channels.Account{Platform: channels.Slack, ID: "a"}, Chat: "C1"})
	origin.Team = "T1"
	var got []string
	for _, verdict := range router.Explain(origin).Bindings {
		got = append(got, verdict.Reason)
	}
	for _, warning := range router.Warnings() {
		got = append(got, fmt.Sprint(warning.Line, ": ", warning.Message))
	}
	want := []string{
		"matches by account (tier 7), but binding 2 is more specific",
		"wins by team (tier 6)",
		"matches too, but binding 2 comes first in the file",
		"the account does not match",
		"the channel does not match",
		"10: binding 3 can never win: binding 2 (slack/* team T1) takes its messages",
		"12: binding 5 can never win: no message on telegram can match it",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}

// tierOf is the table of tiers read literally. It is 0 if the binding does not match.
func tierOf(m config.Match, o routing.Origin) routing.Tier {
	hasRole := false
	for _, role := range m.Roles {
		hasRole = hasRole || slices.Contains(o.Roles, role)
	}
	switch {
	case m.Channel != o.Account.Platform, m.Account != "*" && m.Account != o.Account.ID,
		m.Guild != "" && m.Guild != o.Guild, m.Team != "" && m.Team != o.Team, m.Roles != nil && !hasRole:
		return 0
	case m.Peer.ID != "":
		return routing.Tier(1 + slices.Index([]channels.Peer{o.Peer, o.Parent, {Kind: o.Peer.Kind, ID: "*"}}, m.Peer))
	default:
		return routing.Tier(4 + slices.Index([]bool{hasRole, m.Guild != "", m.Team != "", m.Account != "*", true}, true))
	}
}

func randomMatch(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	channel := pick("slack", "discord", "discord")
	thread := map[string]string{"slack": "1:thread:5", "discord": "5"}[channel]
	return "channel: " + channel + ", accountId: " + pick("a", "b", `"*"`) +
		pick("", "", ", peer: {kind: "+pick("group", "group", "direct")+", id: '"+pick("1", "2", "*", thread)+"'}") +
		pick("", "", ", guildId: "+pick("1", "2")+pick("", ", roles: "+pick("[7]", "[8]", "[7, 8]"))) +
		pick("", "", "", "", ", teamId: "+pick("T1", "T2"))
}

// everyOrigin lists each message that randomMatch can tell apart, ids that it never names included.
func everyOrigin() (origins []routing.Origin) {
	for _, account := range []channels.AccountID{"a", "b"} {
		for _, id := range []string{"1", "2", "3", "5"} {
			for _, thread := range []channels.ThreadID{"", "5", "6"} {
				for _, at := range []channels.Address{{Chat: channels.ChatID(id), Thread: thread}, {User: channels.UserID(id), Thread: thread}} {
					for _, org := range []string{"1", "2", "3"} {
						at.Account = channels.Account{Platform: channels.Slack, ID: account}
						origins = append(origins, routing.OriginOf(channels.Message{Address: at, Team: channels.TeamID("T" + org)}))
						at.Platform = channels.Discord
						for _, roles := range [][]channels.RoleID{nil, {"7"}, {"8"}, {"8", "7"}} {
							m := channels.Message{Address: at}
							if !at.Direct() {
								m.Guild, m.Sender.Roles = channels.GuildID(org), roles
							}
							origins = append(origins, routing.OriginOf(m))
						}
					}
				}
			}
		}
	}
	return origins
}

func TestRandomBindingsFollowTheTable(t *testing.T) {
	random, origins := rand.New(rand.NewPCG(1, 2)), everyOrigin()
	for range 200 {
		matches := make([]string, random.IntN(16))
		for i := range matches {
			matches[i] = randomMatch(random)
		}
		c, file := withBindings(t, matches...), strings.Join(matches, "\n")
		router, wins := routing.New(c), map[int]bool{}
		for _, o := range origins {
			want := routing.Route{Agent: "main", Tier: 9}
			for i, binding := range c.Bindings {
				if tier := tierOf(binding.Match, o); tier != 0 && tier < want.Tier {
					want = routing.Route{Agent: binding.Agent, Tier: tier, Binding: i + 1}
				}
			}
			wins[want.Binding] = true
			explained := router.Explain(o)
			if got := router.Route(o); got != want || explained.Route != want {
				t.Fatalf("%+v went to %+v, explained as %+v; want %+v\n%s", o, got, explained.Route, want, file)
			}
			for _, v := range explained.Bindings {
				if v.Won != (v.Number == want.Binding) || strings.HasSuffix(v.Reason, "does not match") != (tierOf(v.Match, o) == 0) {
					t.Fatalf("%+v: wrong verdict %+v\n%s", o, v, file)
				}
			}
		}
		warnings := router.Warnings().Error()
		for n := 1; n <= len(matches); n++ {
			if wins[n] == strings.Contains(warnings, fmt.Sprintf("binding %d can never win", n)) {
				t.Fatalf("binding %d can win: %v\n%s\n%s", n, wins[n], warnings, file)
			}
		}
	}
}

func BenchmarkRouter(b *testing.B) {
	for _, size := range []int{1_000, 10_000} {
		for _, by := range []struct{ name, field string }{{"peer", "peer: {kind: group, id: %d}"}, {"role", "guildId: 1, roles: [%d]"}} {
			matches := make([]string, size)
			for i := range matches {
				matches[i] = fmt.Sprintf("channel: discord, accountId: a, "+by.field, i+1)
			}
			router, last := routing.New(withBindings(b, matches...)), fmt.Sprint(size)
			origin := routing.OriginAt(channels.Address{Account: channels.Account{Platform: channels.Discord, ID: "a"}, Chat: channels.ChatID(last)})
			origin.Guild, origin.Roles = "1", []channels.RoleID{channels.RoleID(last)}
			b.Run("Route/"+by.name+"/"+last, func(b *testing.B) {
				for b.Loop() {
					router.Route(origin)
				}
			})
			b.Run("Warnings/"+by.name+"/"+last, func(b *testing.B) {
				for b.Loop() {
					_ = router.Warnings()
				}
			})
		}
	}
}
