package config

import (
	"cmp"
	"net/url"
	"strings"
	"sync"

	"roost/channels"
	"roost/docs"
)

// This file holds all that the config, the console and `roost init` know of particular platforms.
// A new platform needs a field of Channels, an entry in platformSpecs, and a type for its keys.

// Channels is the "channels" section, as written. Config.Accounts has it resolved.
type Channels struct {
	Telegram Channel[TelegramAccount] `yaml:"telegram"`
	Slack    Channel[SlackAccount]    `yaml:"slack"`
	Discord  Channel[DiscordAccount]  `yaml:"discord"`
	Matrix   Channel[MatrixAccount]   `yaml:"matrix"`
}

// platformSpec is how one platform is configured.
type platformSpec struct {
	platform channels.Platform
	title    string
	apiRoot  string
	// fields are what a bot signs in with, and steps say how to get them.
	fields []BotField
	steps  func() []Instruction
	// wayTo says how a person gets to a direct chat with a bot.
	wayTo func(channels.Identity) Instruction
	// section picks the platform's field of Channels.
	section func(Channels) section
	// groupsKey is the key that lists an account's admitted groups, or its guilds.
	groupsKey string
	// autoThread means that accounts and groups take the key autoThread.
	autoThread bool

	// isID and isThreadID recognize the platform's ids. The first is for users, chats, guilds, roles and teams.
	isID       func(string) bool
	isThreadID func(string) bool
	// shortPrefix may stand before an id in allowFrom, as the platform's name may.
	shortPrefix string
	// negativeGroups means that the ids of groups start with a minus, and those of people do not.
	negativeGroups bool
}

// platformSpecs is made once, because every id in a config is checked against it.
var platformSpecs = sync.OnceValue(func() []platformSpec {
	return []platformSpec{telegramSpec(), slackSpec(), discordSpec(), matrixSpec()}
})

func telegramSpec() platformSpec {
	return platformSpec{
		platform: channels.Telegram,
		title:    "Telegram",
		apiRoot:  "https://api.telegram.org",
		fields:   []BotField{{Key: "botToken", Variable: "TELEGRAM_BOT_TOKEN", Label: "Bot token", Example: "123456789:AAH…", slot: tokenSlot}},
		steps: func() []Instruction {
			return []Instruction{
				{Text: "Send /newbot to @BotFather.", Link: &Link{"Open BotFather", "https://t.me/BotFather"}},
				{Text: "Answer with a name for the bot, and then a username that ends in “bot”."},
				{Text: "Copy the token from BotFather's answer."},
			}
		},
		wayTo: func(bot channels.Identity) Instruction {
			return Instruction{"Open @" + bot.Name + " in Telegram, and press Start.", &Link{"Open the chat", "https://t.me/" + url.PathEscape(bot.Name)}}
		},
		section:        func(c Channels) section { return c.Telegram },
		groupsKey:      "groups",
		isID:           isNumber,
		isThreadID:     isDecimal,
		shortPrefix:    "tg:",
		negativeGroups: true,
	}
}

// TelegramAccount is one Telegram bot.
type TelegramAccount struct {
	AccountSettings `yaml:",inline"`
	BotToken        Secret `yaml:"botToken"`
	Groups          Groups `yaml:"groups"`
	// TrustedLocalFileRoots are the folders in which a self-hosted server's files may be read.
	TrustedLocalFileRoots []string `yaml:"trustedLocalFileRoots"`
}

func (t TelegramAccount) resolve() Account {
	a := t.account()
	a.Token = t.BotToken
	a.Groups = t.Groups
	a.LocalFileRoots = pathListOf(t.TrustedLocalFileRoots)
	return a
}

func slackSpec() platformSpec {
	return platformSpec{
		platform: channels.Slack,
		title:    "Slack",
		apiRoot:  "https://slack.com",
		fields: []BotField{
			{Key: "botToken", Variable: "SLACK_BOT_TOKEN", Label: "Bot User OAuth Token", Example: "xoxb-…", slot: tokenSlot},
			{Key: "appToken", Variable: "SLACK_APP_TOKEN", Label: "App-level token", Example: "xapp-…", slot: appTokenSlot},
		},
		steps: func() []Instruction {
			manifest := strings.ReplaceAll(url.QueryEscape(docs.SlackManifest()), "+", "%20")
			return []Instruction{
				{
					Text: "Create an app in your workspace from Roost's manifest, docs/slack-manifest.yaml.",
					Link: &Link{"Create it, with the manifest filled in", "https://api.slack.com/apps?new_app=1&manifest_yaml=" + manifest},
				},
				{Text: "Under Install App, install it to the workspace, and copy the Bot User OAuth Token."},
				{Text: "Under Basic Information, generate an app-level token with the scope connections:write, and copy it."},
			}
		},
		wayTo: func(bot channels.Identity) Instruction {
			return Instruction{Text: "Find " + bot.Name + " among your workspace's apps, and send it a direct message."}
		},
		section:    func(c Channels) section { return c.Slack },
		groupsKey:  "channels",
		isID:       isSlackID,
		isThreadID: isDecimal,
	}
}

// SlackAccount is one Slack app in one workspace.
type SlackAccount struct {
	AccountSettings `yaml:",inline"`
	BotToken        Secret `yaml:"botToken"`
	AppToken        Secret `yaml:"appToken"`
	Channels        Groups `yaml:"channels"`
	AllowWorkspace  bool   `yaml:"allowWorkspace"`
}

func (s SlackAccount) resolve() Account {
	a := s.account()
	a.Token = s.BotToken
	a.AppToken = s.AppToken
	a.Groups = s.Channels
	a.AllowWorkspace = s.AllowWorkspace
	return a
}

func discordSpec() platformSpec {
	return platformSpec{
		platform: channels.Discord,
		title:    "Discord",
		apiRoot:  "https://discord.com",
		fields:   []BotField{{Key: "token", Variable: "DISCORD_BOT_TOKEN", Label: "Bot token", slot: tokenSlot}},
		steps: func() []Instruction {
			return []Instruction{
				{Text: "Choose New Application in the Developer Portal.", Link: &Link{"Open the portal", "https://discord.com/developers/applications"}},
				{Text: "On its Bot page, turn on Message Content Intent, and save."},
				{Text: "On the same page, choose Reset Token, and copy the token."},
			}
		},
		wayTo: func(bot channels.Identity) Instruction {
			const permissions = "70677981940800" // those that docs/discord.md lists
			// A bot has the id of its application.
			invite := url.Values{"client_id": {string(bot.ID)}, "scope": {"bot"}, "permissions": {permissions}}
			return Instruction{
				"Invite " + bot.Name + " to your Discord server, and then send it a direct message.",
				&Link{"Invite the bot", "https://discord.com/oauth2/authorize?" + invite.Encode()},
			}
		},
		section:    func(c Channels) section { return c.Discord },
		groupsKey:  "guilds",
		autoThread: true,
		isID:       isNumber,
		isThreadID: isDecimal,
	}
}

// DiscordAccount is one Discord bot.
type DiscordAccount struct {
	AccountSettings `yaml:",inline"`
	Token           Secret                     `yaml:"token"`
	Guilds          map[channels.GuildID]Guild `yaml:"guilds"`
}

func (d DiscordAccount) resolve() Account {
	a := d.account()
	a.Token = d.Token
	a.Guilds = d.Guilds
	return a
}

func matrixSpec() platformSpec {
	return platformSpec{
		platform: channels.Matrix,
		title:    "Matrix",
		fields: []BotField{
			{Key: "homeserver", Variable: "MATRIX_HOMESERVER", Label: "Homeserver", Example: "https://matrix.example.org", Public: true, slot: serverSlot},
			{Key: "accessToken", Variable: "MATRIX_ACCESS_TOKEN", Label: "Access token", slot: tokenSlot},
			{Key: "password", Variable: "MATRIX_PASSWORD", Label: "Password, for cross-signing", Optional: true, slot: passwordSlot},
		},
		steps: func() []Instruction {
			const login = `curl https://HOMESERVER/_matrix/client/v3/login -d ` +
				`'{"type":"m.login.password","identifier":{"type":"m.id.user","user":"NAME"},"password":"PASSWORD"}'`
			return []Instruction{
				{Text: "Register an account for the bot on your homeserver."},
				{Text: "Get an access token that no other app uses, since Element's own comes with keys that Roost cannot have: " + login},
				{Text: "Give the password too if the homeserver is Dendrite, or if you have signed in to the account with an app."},
			}
		},
		wayTo: func(bot channels.Identity) Instruction {
			return Instruction{"Start a direct chat with " + bot.Name + " in your Matrix app.", &Link{"Open the chat", "https://matrix.to/#/" + url.PathEscape(bot.Name)}}
		},
		section:    func(c Channels) section { return c.Matrix },
		groupsKey:  "groups",
		autoThread: true,
		isID:       isMatrixID,
		isThreadID: func(id string) bool { return len(id) > 1 && id[0] == '$' },
	}
}

// MatrixAccount is one Matrix bot.
type MatrixAccount struct {
	AccountSettings `yaml:",inline"`
	Homeserver      string `yaml:"homeserver"`
	AccessToken     Secret `yaml:"accessToken"`
	// Password is used only to publish cross-signing keys.
	Password Secret `yaml:"password"`
	Groups   Groups `yaml:"groups"`
}

func (m MatrixAccount) resolve() Account {
	a := m.account()
	a.APIRoot = cmp.Or(m.Homeserver, m.APIRoot)
	a.Token = m.AccessToken
	a.Password = m.Password
	a.Groups = m.Groups
	return a
}

// isMatrixID takes a user's id and a room's, which from room version 12 on names no server. It refuses a room's alias.
func isMatrixID(id string) bool {
	name, server, _ := strings.Cut(id, ":")
	return len(name) > 1 && (name[0] == '!' || name[0] == '@' && server != "") && !strings.ContainsAny(id, " \t")
}

const digits = "0123456789"

func isNumber(id string) bool  { return madeOf(strings.TrimPrefix(id, "-"), digits) }
func isDecimal(id string) bool { return madeOf(id, digits+".") }

func isSlackID(id string) bool {
	return madeOf(strings.TrimPrefix(id, "-"), digits+"ABCDEFGHIJKLMNOPQRSTUVWXYZ_")
}

// madeOf reports that text is not empty, and has only characters of the alphabet.
func madeOf(text, alphabet string) bool { return text != "" && strings.Trim(text, alphabet) == "" }
