package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"roost/channels"
	"roost/internal/invalid"
)

// Account is one bot with its inherited keys applied, in the same shape on every platform.
type Account struct {
	Connection
	Enabled   bool
	DMPolicy  DMPolicy
	AllowFrom []channels.UserID
	Groups    Groups
	Guilds    map[channels.GuildID]Guild
	// AutoThread holds for the groups that do not state their own.
	AutoThread bool
}

// Connection is the part of an account that its adapter is built from.
// It must stay comparable: a reload reconnects the accounts whose Connection has changed.
type Connection struct {
	channels.Account
	Token          Secret
	AppToken       Secret
	APIRoot        string
	Proxy          Proxy
	DeafAfter      time.Duration
	Streaming      bool
	Paced          bool
	AllowWorkspace bool
	LocalFileRoots PathList
}

// PathList is a list of paths that can be compared with ==. Each path ends in a NUL.
type PathList string

func pathListOf(paths []string) PathList {
	var list PathList
	for _, name := range paths {
		list += PathList(name) + "\x00"
	}
	return list
}

// Paths returns the list's items.
func (l PathList) Paths() []string {
	if l == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(l), "\x00"), "\x00")
}

// Accounts lists every bot, by platform and then by id.
func (c *Config) Accounts() []Account { return c.Channels.accounts }

// FindAccount resolves an account's id, which may be empty if the platform has only one.
func (c *Config) FindAccount(platform channels.Platform, id channels.AccountID) (channels.Account, error) {
	if err := oneOf(&platform, []byte(platform), Platforms()...); err != nil {
		return channels.Account{}, err
	}
	var ids []channels.AccountID
	for _, account := range c.Accounts() {
		if account.Platform == platform {
			if account.ID == id {
				return account.Account, nil
			}
			ids = append(ids, account.ID)
		}
	}
	switch {
	case len(ids) == 0 && !c.source.has("channels"):
		const fix = "if another shell gives the gateway its token, put %s in %s"
		return channels.Account{}, invalid.Errorf("channels has no %s account; "+fix, platform, TokenKeys(platform)[0].Variable, c.Home.EnvFile())
	case len(ids) == 0:
		return channels.Account{}, invalid.Errorf("channels has no %s account", platform)
	case id != "":
		return channels.Account{}, invalid.Errorf("%s has no account %q; %s", platform, id, Suggest(id, ids))
	case len(ids) > 1:
		return channels.Account{}, invalid.Errorf("%s has several accounts, so accountId must name one: %s", platform, either(ids))
	}
	return channels.Account{Platform: platform, ID: ids[0]}, nil
}

// TokenKey is a secret that an account needs: its key in the file, and the variable
// that stands in for it when there is no file.
type TokenKey struct{ Key, Variable string }

// TokenKeys lists a platform's secrets in the order Token, AppToken.
func TokenKeys(platform channels.Platform) []TokenKey {
	switch platform {
	case channels.Slack:
		return []TokenKey{{"botToken", "SLACK_BOT_TOKEN"}, {"appToken", "SLACK_APP_TOKEN"}}
	case channels.Discord:
		return []TokenKey{{"token", "DISCORD_BOT_TOKEN"}}
	case channels.Telegram:
		return []TokenKey{{"botToken", "TELEGRAM_BOT_TOKEN"}}
	default:
		return nil
	}
}

// APIRoot is where a platform's accounts connect unless they say otherwise.
func (c *Config) APIRoot(platform channels.Platform) string {
	return cmp.Or(c.env.get(strings.ToUpper(string(platform))+"_API_ROOT"), map[channels.Platform]string{
		channels.Telegram: "https://api.telegram.org",
		channels.Slack:    "https://slack.com",
		channels.Discord:  "https://discord.com",
	}[platform])
}

func (c *Config) settleChannels(env environment) {
	settleChannel(c, env, channels.Telegram, c.Channels.Telegram)
	settleChannel(c, env, channels.Slack, c.Channels.Slack)
	settleChannel(c, env, channels.Discord, c.Channels.Discord)
}

// accountKeys are the keys of one platform's account, as written.
type accountKeys interface {
	resolve() Account
	proxyURL() Secret
}

func settleChannel[A accountKeys](c *Config, env environment, platform channels.Platform, channel Channel[A]) {
	at := child("channels", platform)
	inEnvironment := slices.ContainsFunc(TokenKeys(platform), func(k TokenKey) bool { return env.get(k.Variable) != "" })
	if len(channel.Accounts) == 0 && (c.source.has(at) || inEnvironment && !c.source.has("channels")) {
		c.addAccount(at, channels.Account{Platform: platform, ID: DefaultAccount}, channel.Shared, env)
	}
	for _, id := range slices.Sorted(maps.Keys(channel.Accounts)) {
		at := child(child(at, "accounts"), id)
		if err := setName(new(string), []byte(strings.ToLower(strings.ReplaceAll(string(id), "_", "-")))); err != nil {
			c.source.fault(at, "%v", err)
		}
		c.addAccount(at, channels.Account{Platform: platform, ID: id}, channel.Accounts[id], env)
	}
}

func (c *Config) addAccount(at path, id channels.Account, keys accountKeys, env environment) {
	a := keys.resolve()
	a.Account = id
	// key is the place that a setting came from: the account, or the channel.
	key := func(name string) path {
		if shared := child(child("channels", a.Platform), name); !c.source.has(child(at, name)) && c.source.has(shared) {
			return shared
		}
		return child(at, name)
	}
	for i, token := range TokenKeys(a.Platform) {
		secret := [...]*Secret{&a.Token, &a.AppToken}[i]
		if !c.source.has(key(token.Key)) && a.ID == DefaultAccount {
			*secret = Secret(strings.TrimSpace(env.get(token.Variable)))
		}
		if *secret == "" && a.Enabled {
			c.source.lacks(key(token.Key), "%s needs its %s, or %s in the environment", a.Account, token.Key, token.Variable)
		}
	}
	if !a.Enabled {
		c.source.missing = slices.DeleteFunc(c.source.missing, func(p Problem) bool { return strings.HasPrefix(p.Key, string(at)+".") })
	}
	a.APIRoot = c.settleURL(key("apiRoot"), cmp.Or(a.APIRoot, c.APIRoot(a.Platform)), "https://example.com")
	a.Proxy = c.ownProxy(key("proxy"), keys.proxyURL())
	a.AllowFrom = c.settleAllowFrom(key("allowFrom"), a)
	c.checkAutoThread(key("autoThread"), a.Platform)
	c.checkLocalFileRoots(key("trustedLocalFileRoots"), a.LocalFileRoots)
	c.checkGroups(key(map[channels.Platform]string{channels.Telegram: "groups", channels.Slack: "channels"}[a.Platform]), a.Platform, a.Groups)
	for id, guild := range a.Guilds {
		c.checkGroups(key("guilds"), a.Platform, Groups{channels.ChatID(id): guild.Group})
		c.checkGroups(child(child(key("guilds"), id), "channels"), a.Platform, guild.Channels)
	}
	for _, other := range c.Accounts() {
		if a.Enabled && other.Enabled && a.Token != "" && a.Token == other.Token && a.APIRoot == other.APIRoot {
			c.source.fault(at, "has the same token as %s: each account needs a bot of its own", other.Account)
		}
	}
	c.Channels.accounts = append(c.Channels.accounts, a)
}

func (c *Config) settleAllowFrom(at path, a Account) []channels.UserID {
	var users []channels.UserID
	for i, entry := range a.AllowFrom {
		user := strings.TrimPrefix(strings.TrimPrefix(string(entry), string(a.Platform)+":"), "tg:")
		if user == Any {
			if a.DMPolicy != Open {
				c.source.fault(at.index(i), `to admit everyone, set dmPolicy: open`)
			}
			continue
		}
		if err := checkID(a.Platform, user); err != nil {
			c.source.fault(at.index(i), "%v", err)
		}
		users = append(users, channels.UserID(user))
	}
	return users
}

func (c *Config) checkGroups(at path, platform channels.Platform, groups Groups) {
	for id, group := range groups {
		if err := checkID(platform, string(id)); err != nil && id != Any {
			c.source.fault(child(at, id), "%v", err)
		}
		c.checkSign(child(at, id), platform, channels.Peer{Kind: channels.Group, ID: channels.PeerID(id)})
		c.checkAutoThread(child(child(at, id), "autoThread"), platform)
		if group.Role == Owner {
			c.source.fault(child(child(at, id), "role"), "a group cannot make owners: list them under people")
		}
		for i, user := range group.Users {
			if err := checkID(platform, string(user)); err != nil {
				c.source.fault(child(child(at, id), "users").index(i), "%v", err)
			}
		}
	}
}

func (c *Config) checkAutoThread(at path, platform channels.Platform) {
	if platform != channels.Discord && c.source.has(at) {
		c.source.fault(at, "only Discord has this setting: remove it from %s", platform)
	}
}

func (c *Config) checkLocalFileRoots(at path, roots PathList) {
	for i, root := range roots.Paths() {
		if err := c.Home.CheckGrant(root); err != nil {
			c.source.fault(at.index(i), "%v", err)
		}
	}
}

// checkSign catches a Telegram group's id that was copied without its minus, or taken for a person's.
func (c *Config) checkSign(at path, platform channels.Platform, peer channels.Peer) {
	if platform == channels.Telegram && peer.ID != Any && strings.HasPrefix(string(peer.ID), "-") != (peer.Kind == channels.Group) {
		c.source.warn(at, `no message can match %s: on Telegram, the ids of groups start with "-" and those of people do not`, peer)
	}
}

// checkID catches names, and numbers that a spreadsheet has rounded, which would never match.
func checkID(platform channels.Platform, id string) error {
	alphabet := "0123456789"
	if platform == channels.Slack {
		alphabet += "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	}
	if digits := strings.TrimPrefix(id, "-"); digits == "" || strings.Trim(digits, alphabet) != "" {
		return invalid.Errorf("%q is not a %s id; /whoami in the chat shows the ids", id, platform)
	}
	return nil
}
