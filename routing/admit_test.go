package routing_test

import (
	"strings"
	"testing"

	"roost/channels"
	"roost/config"
	"roost/routing"
)

const household = `
agents: {default: family, entries: {family: , work: }}
people:
  owner: {role: owner, ids: ["telegram:1"]}
  member: {ids: ["telegram:2"]}
  kid: {role: guest, ids: ["telegram:3"], agents: [family]}
channels:
  telegram:
    accounts:
      home:
        groups:
          "-1":
          "-2": {requireMention: false, role: member}
          "-3": {users: [9]}
          "-4": {users: []}
      office: {allowFrom: [4], groups: {"*": , "-1": {enabled: false}}}
      public: {dmPolicy: open}
      strict: {dmPolicy: allowlist}
      silent: {dmPolicy: disabled}
      retired: {enabled: false}
  slack: {allowWorkspace: true, channels: {C1: }}
  discord:
    guilds:
      "1":
      "2": {role: member, channels: {"20": {requireMention: false}}}
      "3": {channels: {}}
bindings:
  - {agentId: work, match: {channel: telegram, accountId: office}}
  - {agentId: work, match: {channel: telegram, accountId: public}}
`

// message reads "PLATFORM/ACCOUNT SENDER [[GUILD/]GROUP]".
func message(where string) channels.Message {
	words := strings.Fields(where)
	platform, account, _ := strings.Cut(words[0], "/")
	m := channels.Message{Sender: channels.Sender{ID: channels.UserID(words[1]), Staff: words[1] == "USTAFF"}}
	m.Address.Account = channels.Account{Platform: channels.Platform(platform), ID: channels.AccountID(account)}
	if len(words) == 2 {
		m.Address.User = m.Sender.ID
	} else if guild, chat, found := strings.Cut(words[2], "/"); found {
		m.Guild, m.Address.Chat, m.Address.Thread = channels.GuildID(guild), channels.ChatID(chat), "99"
	} else {
		m.Address.Chat = channels.ChatID(words[2])
	}
	return m
}

func TestAccessAndRoles(t *testing.T) {
	router := routing.New(parse(t, household))
	for name, c := range map[string]struct {
		where         string
		paired, aside bool
		outcome       routing.Outcome
		role          config.Role
	}{
		"an owner reaches every agent":       {where: "telegram/office 1", outcome: routing.Admitted, role: config.Owner},
		"a person reaches the default agent": {where: "telegram/home 2", outcome: routing.Admitted, role: config.Member},
		"a binding grants nothing":           {where: "telegram/office 2", outcome: routing.Unpaired, role: config.Member},
		"a listed guest stays one if paired": {where: "telegram/office 3", paired: true, outcome: routing.Admitted, role: config.Guest},
		"an id counts on its platform only":  {where: "discord/default 1", outcome: routing.Unpaired},
		"allowFrom makes a member":           {where: "telegram/office 4", outcome: routing.Admitted, role: config.Member},
		"allowFrom is for one account":       {where: "telegram/home 4", outcome: routing.Unpaired},
		"pairing makes a member":             {where: "telegram/home 9", paired: true, outcome: routing.Admitted, role: config.Member},
		"open admits guests":                 {where: "telegram/public 9", outcome: routing.Admitted, role: config.Guest},
		"a member is a guest elsewhere":      {where: "telegram/public 2", outcome: routing.Admitted, role: config.Guest},
		"allowlist gives no code":            {where: "telegram/strict 9"},
		"disabled refuses an owner":          {where: "telegram/silent 1", role: config.Owner},
		"an account that is off":             {where: "telegram/retired 1"},
		"an account that is gone":            {where: "telegram/gone 1"},

		"a listed group admits guests":     {where: "telegram/home 9 -1", outcome: routing.Admitted, role: config.Guest},
		"a group needs a mention":          {where: "telegram/home 9 -1", aside: true, outcome: routing.Unaddressed, role: config.Guest},
		"a group sets its terms":           {where: "telegram/home 9 -2", aside: true, outcome: routing.Admitted, role: config.Member},
		"a group does not raise the kid":   {where: "telegram/home 3 -2", outcome: routing.Admitted, role: config.Guest},
		"a group's user":                   {where: "telegram/home 9 -3", outcome: routing.Admitted, role: config.Guest},
		"not a group's user":               {where: "telegram/home 8 -3"},
		"no users means nobody":            {where: "telegram/home 8 -4"},
		"an owner in an unlisted group":    {where: "telegram/home 1 -5", role: config.Owner},
		"a star admits any group":          {where: "telegram/office 9 -5", outcome: routing.Admitted, role: config.Guest},
		"but not one that is off":          {where: "telegram/office 9 -1"},
		"staff in private":                 {where: "slack/default USTAFF", outcome: routing.Admitted, role: config.Member},
		"staff in any channel":             {where: "slack/default USTAFF C2", outcome: routing.Admitted, role: config.Member},
		"an outsider in private":           {where: "slack/default UOUT", outcome: routing.Unpaired},
		"an outsider in a shared channel":  {where: "slack/default UOUT C2"},
		"an outsider in a listed channel":  {where: "slack/default UOUT C1", outcome: routing.Admitted, role: config.Guest},
		"a whole guild":                    {where: "discord/default 9 1/10", outcome: routing.Admitted, role: config.Guest},
		"a channel inherits from a guild":  {where: "discord/default 9 2/20", aside: true, outcome: routing.Admitted, role: config.Member},
		"a guild's other channels are out": {where: "discord/default 9 2/21"},
		"no channels means none":           {where: "discord/default 9 3/30"},
		"an unlisted guild":                {where: "discord/default 9 4/10"},
	} {
		m := message(c.where)
		m.Addressed = !c.aside
		d := router.Admit(m, c.paired)
		if d.Outcome != c.outcome || d.Role != c.role || (d.Reason == "") != (d.Outcome == routing.Admitted) {
			t.Errorf("%s: got %+v", name, d)
		}
	}
}

func TestNobodyAnswersWithoutADefault(t *testing.T) {
	router := routing.New(parse(t, strings.Replace(household, "default: family, ", "", 1)))
	for _, where := range []string{"telegram/home 1", "telegram/home 2", "telegram/home 9 -2"} {
		if d := router.Admit(message(where), false); d.Outcome != routing.Refused || !strings.Contains(d.Reason, "agents.default") {
			t.Errorf("%s: got %+v", where, d)
		}
	}
}

func TestAutoThreadIsInheritedAndOverridden(t *testing.T) {
	router := routing.New(parse(t, `
channels:
  discord:
    dmPolicy: open
    guilds:
      "1":
      "2": {autoThread: false, channels: {"20": , "21": {autoThread: true}}}
      "3": {autoThread: true, channels: {"30": , "31": {autoThread: false}}}
    accounts: {plain: , threaded: {autoThread: true}}
`))
	for where, want := range map[string]bool{
		"plain 5 1/10": false, "plain 5 2/21": true, "plain 5 3/30": true, "plain 5 3/31": false,
		"threaded 5 1/10": true, "threaded 5 2/20": false, "threaded 5": false,
	} {
		if got := router.Admit(message("discord/"+where), false).AutoThread; got != want {
			t.Errorf("%s: AutoThread is %v", where, got)
		}
	}
}
