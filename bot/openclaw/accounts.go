package openclaw

import (
	"slices"
	"strings"
	"time"

	"roost/channels"
	"roost/config"
	"roost/store"
)

const defaultAccount = config.DefaultAccount

type accountEntry struct {
	Enabled        *bool             `yaml:"enabled,omitempty"`
	BotToken       config.Reference  `yaml:"botToken,omitempty"`
	AppToken       config.Reference  `yaml:"appToken,omitempty"`
	Token          config.Reference  `yaml:"token,omitempty"`
	Homeserver     word              `yaml:"homeserver,omitempty"`
	AccessToken    config.Reference  `yaml:"accessToken,omitempty"`
	Password       config.Reference  `yaml:"password,omitempty"`
	APIRoot        string            `yaml:"apiRoot,omitempty"`
	Proxy          word              `yaml:"proxy,omitempty"`
	LocalFileRoots []string          `yaml:"trustedLocalFileRoots,omitempty"`
	Streaming      *bool             `yaml:"streaming,omitempty"`
	DMPolicy       config.DMPolicy   `yaml:"dmPolicy"`
	AllowFrom      []channels.UserID `yaml:"allowFrom,omitempty"`
	Groups         groups            `yaml:"groups,omitempty"`
	Channels       groups            `yaml:"channels,omitempty"`
	Guilds         groups            `yaml:"guilds,omitempty"`
}

// channel is a platform's accounts.
type channel map[channels.AccountID]*accountEntry

func (c channel) MarshalYAML() (any, error) {
	if only := c[defaultAccount]; only != nil && len(c) == 1 {
		return only, nil
	}
	return map[string]map[channels.AccountID]*accountEntry{"accounts": c}, nil
}

type account struct {
	channels.Account
	entry accountEntry
	// settings are its own, and then its channel's.
	settings layers
	paired   []channels.UserID
}

// admits reports whether someone's direct messages are heard.
func (a *account) admits(user channels.UserID) bool {
	return a.entry.DMPolicy == config.Open || slices.Contains(a.entry.AllowFrom, user) || slices.Contains(a.paired, user)
}

func (a *account) takesDirect() bool {
	return a.entry.Enabled == nil && a.entry.DMPolicy != config.Disabled
}

func (c *converter) findAccounts() {
	c.out.Channels = map[channels.Platform]channel{} // even an empty section keeps tokens in the environment from adding bots
	for _, platform := range platforms() {
		shared := c.root.get("channels").field(string(platform))
		for id, own := range shared.get("accounts").each() {
			c.addAccount(channels.Account{Platform: platform, ID: accountID(id)}, own, shared)
		}
		token := config.Tokens(platform)[0]
		hasToken := layers{shared}.get(token.Key, "tokenFile") != nil || c.variables.get(token.Variable) != ""
		if listed := c.out.Channels[platform]; shared != nil && listed[defaultAccount] == nil && (hasToken || len(listed) == 0) {
			c.addAccount(channels.Account{Platform: platform, ID: defaultAccount}, nil, shared)
		}
	}
}

func accountID(written string) channels.AccountID {
	if id := normalID(written); id != "" {
		return channels.AccountID(id)
	}
	return defaultAccount
}

func (c *converter) addAccount(id channels.Account, own, shared *setting) {
	a := &account{Account: id, settings: layers{own, shared}}
	if slices.ContainsFunc(a.settings, func(s *setting) bool { return s.get("enabled").isFalse() }) {
		a.entry.Enabled = new(false)
	}
	tokens := map[string]*config.Reference{
		"botToken": &a.entry.BotToken, "appToken": &a.entry.AppToken, "token": &a.entry.Token, "accessToken": &a.entry.AccessToken,
	}
	for _, key := range config.Tokens(id.Platform) {
		*tokens[key.Key] = c.keep(c.tokenOf(a, key))
	}
	for _, other := range c.accounts {
		if other.entry.Enabled == nil && c.sameToken(a, other) {
			a.entry.Enabled = new(false)
			c.omit(id.String(), "it has the same token as "+other.String()+", so it is switched off")
		}
	}
	a.entry.APIRoot = a.settings.get("apiRoot").text()
	a.entry.Proxy = c.proxyIn(a.settings.get("proxy"), string(id.Platform), string(id.ID))
	if id.Platform == channels.Telegram {
		a.entry.LocalFileRoots = c.localFileRoots(a)
	}
	if id.Platform == channels.Matrix {
		c.matrixSignIn(a)
	}
	streaming := a.settings.get("streaming.mode", "streamMode")
	if short := a.settings.get("streaming"); streaming == nil && !short.isObject() {
		streaming = short
	}
	if mode := streaming.text(); mode == "off" || mode == "false" {
		a.entry.Streaming = new(false)
	}
	c.accounts = append(c.accounts, a)
	listed := c.out.Channels[id.Platform]
	put(&listed, id.ID, &a.entry)
	c.out.Channels[id.Platform] = listed
}

func (c *converter) localFileRoots(a *account) []string {
	var roots []string
	for _, root := range a.settings.get("trustedLocalFileRoots").list() {
		if err := c.home.CheckGrant(root.text()); err != nil {
			root.leaveBehind("%v", err)
		} else {
			roots = append(roots, root.text())
		}
	}
	return roots
}

func (c *converter) sameToken(a, b *account) bool {
	key := config.Tokens(a.Platform)[0]
	token := c.tokenOf(a, key).value
	return a.Platform == b.Platform && token != "" && token == c.tokenOf(b, key).value
}

func (c *converter) tokenOf(a *account, key config.BotField) secret {
	name := key.Variable
	if a.ID != defaultAccount {
		name = variableName(strings.Replace(name, "_", "_"+string(a.ID)+"_", 1))
	}
	written := a.settings.get("tokenFile", key.Key)
	switch {
	case written != nil && strings.HasSuffix(written.path, ".tokenFile"):
		value, err := readSecretFile(c.locate(written.text()))
		if err != nil {
			written.remark("%v: put the token in .env as %s", err, name)
		}
		return secret{name, value}
	case written != nil:
		return c.secretIn(written, name)
	case a.ID == defaultAccount || a.Platform == channels.Matrix: // which alone has variables for named accounts
		return c.variable(name)
	}
	return secret{variable: name}
}

func (c *converter) convertAccess() {
	for _, a := range c.accounts {
		c.convertDirect(a)
		switch a.Platform {
		case channels.Telegram:
			a.entry.Groups = c.telegramGroups(a)
		case channels.Slack:
			a.entry.Channels = c.slackChannels(a)
		case channels.Discord:
			a.entry.Guilds = c.discordGuilds(a)
		case channels.Matrix:
			a.entry.Groups = c.matrixRooms(a)
		case channels.Terminal: // it has no accounts
		}
	}
}

// allowFrom is who may write to an account in private.
func (c *converter) allowFrom(a *account) senders {
	stated := a.settings.get("allowFrom", "dm.allowFrom").list()
	allowed := c.sendersIn(a.Platform, stated)
	// On Telegram, an account cannot open itself to more than its channel lists.
	if outer := a.settings[1].get("allowFrom"); allowed.everyone && a.Platform == channels.Telegram && !outer.isEmpty() {
		limit := c.sendersIn(a.Platform, outer.list())
		allowed.everyone = limit.everyone
		if len(stated) == 1 {
			allowed.users = limit.users
		}
	}
	return allowed
}

func (c *converter) convertDirect(a *account) {
	stated := a.settings.get("dmPolicy", "dm.policy")
	allowed := c.allowFrom(a)
	policy := config.DMPolicy(stated.oneOf("pairing", "allowlist", "open", "disabled"))
	switch {
	case a.settings.get("dm.enabled").isFalse():
		policy = config.Disabled
	case policy == config.Open && (!allowed.everyone || a.settings.get("allowlistOnly").isTrue()):
		policy = config.Allowlist
	case policy == config.Open:
		stated.remark("strangers are guests, who get no tool with side effects")
	case allowed.everyone:
		a.settings.get("allowFrom", "dm.allowFrom").remark(`"*" counts only with dmPolicy: open`)
	}
	a.entry.DMPolicy = policy
	a.entry.AllowFrom = allowed.users
	if policy == config.Pairing {
		a.paired = c.sendersIn(a.Platform, c.pairedWith(a.Account)).users
	}
	c.closeRestrictedChats(a)
	for _, user := range a.paired {
		c.pairings = append(c.pairings, store.Pairing{Address: channels.Address{Account: a.Account, User: user}, Approved: time.Now()})
	}
}

// closeRestrictedChats takes out those whose direct chat had limits of its own, since admitting them would lift these.
func (c *converter) closeRestrictedChats(a *account) {
	chats := a.settings.get("direct")
	restricted := func(user string) bool {
		chat := layers{chats.field(user), chats.field(config.Any)}
		if chat[0] != nil {
			chat = chat[:1]
		}
		closed := chat.get("enabled").isFalse() || chat.get("dmPolicy", "allowFrom") != nil ||
			c.narrows(chat, c.mayAnswer(a, channels.Peer{Kind: channels.Direct, ID: channels.PeerID(user)}))
		if closed {
			chats.remark("Roost has no rules for one direct chat, so %s is no longer admitted; a listed person can be given a role and agents", strings.Replace(user, config.Any, "anyone unlisted", 1))
		}
		return closed
	}
	for user, chat := range chats.each() {
		c.bindTopics(a, channels.Peer{Kind: channels.Direct, ID: channels.PeerID(user)}, chat.get("topics"))
		if restricted(user) && a.entry.DMPolicy == config.Open {
			a.entry.DMPolicy = config.Allowlist
		}
	}
	for _, users := range []*[]channels.UserID{&a.entry.AllowFrom, &a.paired} {
		*users = slices.DeleteFunc(*users, func(user channels.UserID) bool { return restricted(string(user)) })
	}
}

// platforms are those whose rules in OpenClaw the importer knows. Roost may connect to more.
func platforms() []channels.Platform {
	return []channels.Platform{channels.Telegram, channels.Slack, channels.Discord, channels.Matrix}
}
