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
	Password       Secret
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
func (c *Config) Accounts() []Account { return c.accounts }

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
		return channels.Account{}, invalid.Errorf("channels has no %s account; "+fix, platform, Tokens(platform)[0].Variable, c.Home.EnvFile())
	case len(ids) == 0:
		return channels.Account{}, invalid.Errorf("channels has no %s account", platform)
	case id != "":
		return channels.Account{}, invalid.Errorf("%s has no account %q; %s", platform, id, Suggest(id, ids))
	case len(ids) > 1:
		return channels.Account{}, invalid.Errorf("%s has several accounts, so accountId must name one: %s", platform, either(ids))
	}
	return channels.Account{Platform: platform, ID: ids[0]}, nil
}

// resolveAccounts turns the "channels" section, or else the usual variables, into c.accounts.
func (c *Config) resolveAccounts() {
	for _, spec := range platformSpecs() {
		at := child("channels", spec.platform)
		written := spec.section(c.Channels)
		listed := written.listedAccounts()
		if len(listed) == 0 && (c.source.has(at) || c.onlyInEnvironment(spec)) {
			c.addAccount(at, channels.Account{Platform: spec.platform, ID: DefaultAccount}, written.sharedKeys())
		}
		for _, id := range slices.Sorted(maps.Keys(listed)) {
			at := child(child(at, "accounts"), id)
			if err := CheckName(strings.ToLower(strings.ReplaceAll(string(id), "_", "-"))); err != nil {
				c.source.fault(at, "%v", err)
			}
			c.addAccount(at, channels.Account{Platform: spec.platform, ID: id}, listed[id])
		}
	}
}

// onlyInEnvironment reports that a variable holds one of the platform's tokens, and the file lists no channels.
func (c *Config) onlyInEnvironment(spec platformSpec) bool {
	isSet := func(f BotField) bool { return c.env.get(f.Variable) != "" }
	return !c.source.has("channels") && slices.ContainsFunc(Tokens(spec.platform), isSet)
}

func (c *Config) addAccount(at path, id channels.Account, keys accountKeys) {
	a := keys.resolve()
	a.Account = id
	// key is the place that a setting came from: the account, or the channel.
	key := func(name string) path {
		own := child(at, name)
		shared := child(child("channels", a.Platform), name)
		if !c.source.has(own) && c.source.has(shared) {
			return shared
		}
		return own
	}
	for _, field := range BotFields(a.Platform) {
		value := field.In(&a.Connection)
		if !c.source.has(key(field.Key)) && a.ID == DefaultAccount {
			*value = cmp.Or(*value, strings.TrimSpace(c.env.get(field.Variable)))
		}
		if *value == "" && a.Enabled && !field.Optional {
			c.source.lacks(key(field.Key), "%s needs its %s, or %s in the environment", a.Account, field.Key, field.Variable)
		}
	}
	if !a.Enabled {
		c.source.missing = slices.DeleteFunc(c.source.missing, func(p Problem) bool { return strings.HasPrefix(p.Key, string(at)+".") })
	}
	if a.APIRoot = cmp.Or(a.APIRoot, c.APIRoot(a.Platform)); a.APIRoot != "" { // a platform without a usual server has it among its fields
		a.APIRoot = c.resolveURL(key(serverKey(a.Platform)), a.APIRoot, "https://example.com")
	}
	a.Proxy = c.ownProxy(key("proxy"), keys.proxyURL())
	a.AllowFrom = c.resolveAllowFrom(key("allowFrom"), a)
	c.checkAutoThread(key("autoThread"), a.Platform)
	c.checkLocalFileRoots(key("trustedLocalFileRoots"), a.LocalFileRoots)
	groups := key(specOf(a.Platform).groupsKey)
	c.checkGroups(groups, a.Platform, a.Groups)
	for id, guild := range a.Guilds {
		c.checkGroups(groups, a.Platform, Groups{channels.ChatID(id): guild.Group})
		c.checkGroups(child(child(groups, id), "channels"), a.Platform, guild.Channels)
	}
	for _, other := range c.accounts {
		if a.Enabled && other.Enabled && a.Token != "" && a.Token == other.Token && a.APIRoot == other.APIRoot {
			c.source.fault(at, "has the same token as %s: each account needs a bot of its own", other.Account)
		}
	}
	c.accounts = append(c.accounts, a)
}

func (c *Config) resolveAllowFrom(at path, a Account) []channels.UserID {
	var users []channels.UserID
	for i, entry := range a.AllowFrom {
		user := strings.TrimPrefix(string(entry), string(a.Platform)+":")
		user = strings.TrimPrefix(user, specOf(a.Platform).shortPrefix)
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
	if !c.source.has(at) || specOf(platform).autoThread {
		return
	}
	var others []string
	for _, spec := range platformSpecs() {
		if spec.autoThread {
			others = append(others, spec.title)
		}
	}
	c.source.fault(at, "only %s has this setting: remove it from %s", either(others), platform)
}

func (c *Config) checkLocalFileRoots(at path, roots PathList) {
	for i, root := range roots.Paths() {
		if err := c.Home.CheckGrant(root); err != nil {
			c.source.fault(at.index(i), "%v", err)
		}
	}
}

// checkSign catches a group's id that was copied without its minus, or taken for a person's.
func (c *Config) checkSign(at path, platform channels.Platform, peer channels.Peer) {
	spec := specOf(platform)
	if !spec.negativeGroups || peer.ID == Any {
		return
	}
	negative := strings.HasPrefix(string(peer.ID), "-")
	if negative != (peer.Kind == channels.Group) {
		c.source.warn(at, `no message can match %s: on %s, the ids of groups start with "-" and those of people do not`, peer, spec.title)
	}
}

// checkID catches names, and numbers that a spreadsheet has rounded, which would never match.
func checkID(platform channels.Platform, id string) error {
	isID := specOf(platform).isID
	if isID == nil || !isID(id) {
		return invalid.Errorf("%q is not a %s id; /whoami in the chat shows the ids", id, platform)
	}
	return nil
}
