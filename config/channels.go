package config

import (
	"cmp"
	"strings"

	"roost/channels"
)

// Platforms lists the chat services that Roost connects to.
func Platforms() []channels.Platform {
	var names []channels.Platform
	for _, spec := range platformSpecs() {
		names = append(names, spec.platform)
	}
	return names
}

// PlatformChoices words the platforms for help texts, as in "telegram, slack or discord".
func PlatformChoices() string { return either(Platforms()) }

// specOf returns the zero value for a platform that is not among Platforms.
func specOf(platform channels.Platform) platformSpec {
	for _, spec := range platformSpecs() {
		if spec.platform == platform {
			return spec
		}
	}
	return platformSpec{}
}

// APIRoot is where a platform's accounts connect unless they say otherwise.
func (c *Config) APIRoot(platform channels.Platform) string {
	return cmp.Or(c.env.get(strings.ToUpper(string(platform))+"_API_ROOT"), specOf(platform).apiRoot)
}

const (
	// DefaultAccount is the one account of a channel that lists none.
	DefaultAccount channels.AccountID = "default"
	// Any stands for every account, group or peer.
	Any = "*"
)

// Channel is one platform's accounts, and the keys that they inherit.
type Channel[A accountKeys] struct {
	Shared   A                        `yaml:",inline"`
	Accounts map[channels.AccountID]A `yaml:"accounts" inherit:"Shared"`
}

// accountKeys are the keys of one platform's account, as written.
type accountKeys interface {
	resolve() Account
	proxyURL() Secret
}

// section is a Channel of any platform.
type section interface {
	sharedKeys() accountKeys
	listedAccounts() map[channels.AccountID]accountKeys
}

func (c Channel[A]) sharedKeys() accountKeys { return c.Shared }

func (c Channel[A]) listedAccounts() map[channels.AccountID]accountKeys {
	accounts := make(map[channels.AccountID]accountKeys, len(c.Accounts))
	for id, keys := range c.Accounts {
		accounts[id] = keys
	}
	return accounts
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
	// AutoThread answers each call in a group in a new thread. A platform that cannot refuses the key.
	AutoThread bool `yaml:"autoThread"`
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

// Guild is an admitted server: all of it, or the channels listed.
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
		Connection: Connection{
			APIRoot:   s.APIRoot,
			Paced:     onByDefault(s.PaceSends),
			DeafAfter: s.DeafAfter.Std(),
			Streaming: onByDefault(s.Streaming),
		},
		Enabled:    onByDefault(s.Enabled),
		DMPolicy:   cmp.Or(s.DMPolicy, Pairing),
		AllowFrom:  s.AllowFrom,
		AutoThread: s.AutoThread,
	}
}

func (s AccountSettings) proxyURL() Secret { return s.ProxyURL }
