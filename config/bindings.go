package config

import (
	"roost/channels"
	"roost/internal/invalid"
)

// Binding sends the messages that match to an agent. It admits nobody.
type Binding struct {
	Agent   AgentID `yaml:"agentId" json:"agentId"`
	Match   Match   `yaml:"match,flow" json:"match"`
	Comment string  `yaml:"comment,omitempty" json:"comment,omitempty"`
}

// Match holds what a message must have. Loading fills in an omitted Account.
type Match struct {
	Channel channels.Platform  `yaml:"channel" json:"channel"`
	Account channels.AccountID `yaml:"accountId,omitempty" json:"accountId,omitempty"`
	Peer    channels.Peer      `yaml:"peer,omitempty" json:"peer,omitzero"`
	Guild   channels.GuildID   `yaml:"guildId,omitempty" json:"guildId,omitempty"`
	Roles   []channels.RoleID  `yaml:"roles,omitempty" json:"roles,omitempty"`
	Team    channels.TeamID    `yaml:"teamId,omitempty" json:"teamId,omitempty"`
}

func (m Match) String() string {
	text := string(m.Channel) + "/" + string(m.Account)
	if m.Peer.ID != "" {
		text += " " + m.Peer.String()
	}
	if m.Guild != "" {
		text += " guild " + string(m.Guild)
	}
	if len(m.Roles) > 0 {
		text += " role " + either(m.Roles)
	}
	if m.Team != "" {
		text += " team " + string(m.Team)
	}
	return text
}

// AtBinding places a message at a binding's line.
func (c *Config) AtBinding(index int, message string) Problem {
	return c.source.problem(path("bindings").index(index), message)
}

func (c *Config) resolveBindings() {
	for i := range c.Bindings {
		binding := &c.Bindings[i]
		at := path("bindings").index(i)
		if binding.Agent == "" {
			c.source.fault(at, "a binding needs an agentId")
		} else {
			c.checkAgent(child(at, "agentId"), binding.Agent)
		}
		c.resolveMatch(child(at, "match"), &binding.Match)
	}
}

func (c *Config) resolveMatch(at path, m *Match) {
	if err := oneOf(&m.Channel, []byte(m.Channel), Platforms()...); err != nil {
		c.source.fault(child(at, "channel"), "%v", err)
		return
	}
	if m.Account != Any {
		account, err := c.FindAccount(m.Channel, m.Account)
		if err != nil {
			c.source.fault(child(at, "accountId"), "%v", err)
		}
		m.Account = account.ID
	}
	anyOfKind := m.Peer.ID == Any && m.Peer.Kind != ""
	if c.source.has(child(at, "peer")) && !anyOfKind {
		if err := CheckPeer(m.Channel, m.Peer); err != nil {
			c.source.fault(child(at, "peer"), "%v", err)
		}
		c.checkSign(child(at, "peer"), m.Channel, m.Peer)
	}
	// On a platform without guilds or teams, the router warns that such a binding never matches.
	if m.Channel.Traits().Guilds {
		warnUnlessID(c, child(at, "guildId"), m.Channel, m.Guild)
		warnUnlessID(c, child(at, "roles"), m.Channel, m.Roles...)
	}
	if m.Channel.Traits().Teams {
		warnUnlessID(c, child(at, "teamId"), m.Channel, m.Team)
	}
	// An empty value would widen the binding silently.
	for key, empty := range map[string]bool{"guildId": m.Guild == "", "teamId": m.Team == "", "roles": len(m.Roles) == 0} {
		if empty && c.source.has(child(at, key)) {
			c.source.fault(child(at, key), "is empty: give it a value or remove it")
		}
	}
	if len(m.Roles) > 0 && m.Guild == "" {
		c.source.fault(child(at, "roles"), "roles need the guildId that they belong to")
	}
}

func warnUnlessID[S ~string](c *Config, at path, platform channels.Platform, ids ...S) {
	for _, id := range ids {
		if err := checkID(platform, string(id)); id != "" && err != nil {
			c.source.warn(at, "%v", err)
		}
	}
}

// IsThreadID reports that a text has the shape of a thread's id on a platform.
func IsThreadID(platform channels.Platform, text string) bool {
	isThreadID := specOf(platform).isThreadID
	return isThreadID != nil && isThreadID(text)
}

// CheckPeer refuses a peer that no message on the platform can have.
func CheckPeer(platform channels.Platform, peer channels.Peer) error {
	if peer.Kind == "" || peer.ID == "" {
		return invalid.Errorf("a peer needs a kind (%s or %s) and an id", channels.Direct, channels.Group)
	}
	address := channels.AddressOf(channels.Account{Platform: platform}, peer)
	if address.Thread != "" && !IsThreadID(platform, string(address.Thread)) {
		return invalid.Errorf("%q is not a thread's id; /whoami in the thread shows it", address.Thread)
	}
	return checkID(platform, string(address.Parent().ID))
}
