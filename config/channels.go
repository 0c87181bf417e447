package config

import (
	"cmp"

	"roost/channels"
)

// Platforms lists the chat services that Roost connects to.
func Platforms() []channels.Platform {
	return []channels.Platform{channels.Telegram, channels.Slack, channels.Discord}
}

const (
	// DefaultAccount is the one account of a channel that lists none.
	DefaultAccount channels.AccountID = "default"
	// Any stands for every account, group or peer.
	Any = "*"
)

// Channels is the "channels" section, as written. Config.Accounts has it resolved.
type Channels struct {
	Telegram Channel[TelegramAccount] `yaml:"telegram"`
	Slack    Channel[SlackAccount]    `yaml:"slack"`
	Discord  Channel[DiscordAccount]  `yaml:"discord"`

	accounts []Account
}

// Channel is one platform's accounts, and the keys that they inherit.
type Channel[A any] struct {
	Shared   A                        `yaml:",inline"`
	Accounts map[channels.AccountID]A `yaml:"accounts" inherit:"Shared"`
}

// AccountSettings are the keys that every platform has.
type AccountSettings struct {
	Enabled   *bool             `yaml:"enabled"`
	APIRoot   string            `yaml:"apiRoot"`
	ProxyURL  Secret            `yaml:"proxy"`
	DMPolicy  DMPolicy          `yaml:"dmPolicy"`
	AllowFrom []channels.UserID `yaml:"allowFrom"`
	// PaceSends can be turned off for a server of one's own that has no rate limits.
	PaceSends *bool `yaml:"paceSends"`
	// DeafAfter is how long a connection may be silent. Zero leaves it to the adapter.
	DeafAfter Duration `yaml:"deafAfter"`
	// Streaming shows a slow answer as it is written.
	Streaming *bool `yaml:"streaming"`
	// AutoThread answers each call in a Discord channel in a new thread. Other platforms refuse the key.
	AutoThread bool `yaml:"autoThread"`
}

// TelegramAccount is one Telegram bot.
type TelegramAccount struct {
	AccountSettings `yaml:",inline"`
	BotToken        Secret `yaml:"botToken"`
	Groups          Groups `yaml:"groups"`
	// TrustedLocalFileRoots are the folders in which a self-hosted server's files may be read.
	TrustedLocalFileRoots []string `yaml:"trustedLocalFileRoots"`
}

// SlackAccount is one Slack app in one workspace.
type SlackAccount struct {
	AccountSettings `yaml:",inline"`
	BotToken        Secret `yaml:"botToken"`
	AppToken        Secret `yaml:"appToken"`
	Channels        Groups `yaml:"channels"`
	AllowWorkspace  bool   `yaml:"allowWorkspace"`
}

// DiscordAccount is one Discord bot.
type DiscordAccount struct {
	AccountSettings `yaml:",inline"`
	Token           Secret                     `yaml:"token"`
	Guilds          map[channels.GuildID]Guild `yaml:"guilds"`
}

// Groups lists the admitted groups. The key Any admits all the others.
type Groups map[channels.ChatID]Group

// Group is the terms on which a group is admitted.
type Group struct {
	Enabled        *bool `yaml:"enabled"`
	RequireMention *bool `yaml:"requireMention"`
	// AutoThread, if stated, overrides the account's setting.
	AutoThread *bool `yaml:"autoThread"`
	// Role is that of the people in it who have none of their own.
	Role Role `yaml:"role"`
	// Users, if stated, are the only ones heard there.
	Users []channels.UserID `yaml:"users"`
}

// Open reports that the group has not been switched off.
func (g Group) Open() bool { return onByDefault(g.Enabled) }

// NeedsMention reports that the bot answers there only when addressed.
func (g Group) NeedsMention() bool { return onByDefault(g.RequireMention) }

// Guild is an admitted Discord server: all of it, or the channels listed.
type Guild struct {
	Group    `yaml:",inline"`
	Channels Groups `yaml:"channels" inherit:"Group"`
}

// DMPolicy says whose direct messages are admitted.
type DMPolicy string

// All but Disabled admit listed people, allowFrom and those already paired.
const (
	Pairing   DMPolicy = "pairing"   // strangers get a code
	Allowlist DMPolicy = "allowlist" // strangers get nothing
	Open      DMPolicy = "open"      // strangers are guests
	Disabled  DMPolicy = "disabled"
)

// UnmarshalText refuses unknown policies.
func (p *DMPolicy) UnmarshalText(text []byte) error {
	return oneOf(p, text, Pairing, Allowlist, Open, Disabled)
}

func onByDefault(setting *bool) bool { return setting == nil || *setting }

func (s AccountSettings) account() Account {
	return Account{
		Connection: Connection{APIRoot: s.APIRoot, Paced: onByDefault(s.PaceSends), DeafAfter: s.DeafAfter.Std(), Streaming: onByDefault(s.Streaming)},
		Enabled:    onByDefault(s.Enabled),
		DMPolicy:   cmp.Or(s.DMPolicy, Pairing),
		AllowFrom:  s.AllowFrom,
		AutoThread: s.AutoThread,
	}
}

func (s AccountSettings) proxyURL() Secret { return s.ProxyURL }

func (t TelegramAccount) resolve() Account {
	a := t.account()
	a.Token, a.Groups = t.BotToken, t.Groups
	a.LocalFileRoots = pathListOf(t.TrustedLocalFileRoots)
	return a
}

func (s SlackAccount) resolve() Account {
	a := s.account()
	a.Token, a.AppToken, a.Groups, a.AllowWorkspace = s.BotToken, s.AppToken, s.Channels, s.AllowWorkspace
	return a
}

func (d DiscordAccount) resolve() Account {
	a := d.account()
	a.Token, a.Guilds = d.Token, d.Guilds
	return a
}
