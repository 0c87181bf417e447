package openclaw

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"roost/channels"
	"roost/config"
)

type groups map[string]group

type group struct {
	Enabled        *bool             `yaml:"enabled,omitempty"`
	RequireMention *bool             `yaml:"requireMention,omitempty"`
	AutoThread     bool              `yaml:"autoThread,omitempty"`
	Role           string            `yaml:"role,omitempty"`
	Users          []channels.UserID `yaml:"users,omitempty"`
	Channels       groups            `yaml:"channels,omitempty"`
}

func closedGroup() group { return group{Enabled: new(false)} }

// terms is a group that hears some senders. scopes are its settings and those that it inherits.
func (c *converter) terms(a *account, id string, scopes layers, heard senders, needsMention bool) group {
	if !heard.everyone && len(heard.users) == 0 {
		return closedGroup()
	}
	if c.narrows(scopes, c.mayAnswer(a, channels.Peer{Kind: channels.Group, ID: channels.PeerID(id)})) {
		cmp.Or(scopes...).remark("Roost has no tool rules for one group, so it is switched off; bind it to an agent with fewer tools, and switch it on")
		return closedGroup()
	}
	var g group
	if !needsMention {
		g.RequireMention = new(false)
	}
	if heard.everyone {
		c.omit("groups open to all on "+a.String(), "their people are guests, who get no tool with side effects; role: member gives those back")
	} else {
		g.Role = config.Member.String()
		g.Users = heard.users
	}
	return g
}

// listing converts a map of groups. With open, those that it does not list are admitted too.
// A key that is a name cannot come, and if it set limits, "*" must not take its place.
func listing(platform channels.Platform, listed *setting, open bool, convert func(id string, entry *setting) group) groups {
	converted := groups{}
	limitedByName := false
	for key, entry := range listed.each() {
		if id, ok := chatID(platform, key); ok {
			converted[id] = convert(id, entry)
			continue
		}
		entry.leaveBehind("Roost lists groups by id, not by name; /whoami there shows the id")
		limits := layers{entry}
		limitedByName = limitedByName || limits.get("enabled", "allow").isFalse() || limits.get("users", "roles", "tools", "toolsBySender", "channels") != nil
	}
	if _, stated := converted[config.Any]; open && !stated {
		converted[config.Any] = convert(config.Any, nil)
	}
	if _, wild := converted[config.Any]; wild && limitedByName {
		delete(converted, config.Any)
		listed.remark("only the groups listed by id are admitted, since one that was listed by name had limits")
	}
	return converted
}

func (c *converter) groupPolicy(scopes ...*setting) string {
	return append(layers(scopes), c.root.get("channels.defaults")).get("groupPolicy").oneOf("allowlist", "open", "disabled")
}

func (c *converter) telegramGroups(a *account) groups {
	listed := a.settings.get("groups")
	return listing(a.Platform, listed, listed.isEmpty() && c.groupPolicy(a.settings...) == "open", func(id string, entry *setting) group {
		// Only the need for a mention falls back on "*".
		mention := layers{entry, listed.field(config.Any)}
		usual := c.heardOnTelegram(a, id, layers{entry})
		heard := usual
		needsMention := !mention.get("requireMention").isFalse()
		scopes := slices.Clone(mention)
		topics := entry.get("topics")
		for key, topic := range topics.each() {
			inherited := layers{topic, topics.field(config.Any), entry}
			if own := c.heardOnTelegram(a, id, inherited); own.everyone != usual.everyone || !slices.Equal(own.users, usual.users) {
				heard = heard.within(own)
				topic.remark("Roost's terms are for a whole group, so it hears only those whom the group and all its topics heard")
			}
			if own := topic.get("requireMention"); own != nil && own.isTrue() != needsMention {
				needsMention = true
				own.leaveBehind("Roost's terms are for a whole group, so all of it needs a mention")
			}
			scopes = append(scopes, topic)
			if id == config.Any && topic.get("agentId") != nil {
				heard = senders{}
				topic.leaveBehind(`topic %s of every group cannot be bound to an agent, so "*" is switched off; list the groups by id`, key)
			}
		}
		c.bindTopics(a, channels.Peer{Kind: channels.Group, ID: channels.PeerID(id)}, topics)
		return c.terms(a, id, scopes, heard, needsMention)
	})
}

// heardOnTelegram is who may talk in a group or a topic. Unlike elsewhere, the account's lists apply.
func (c *converter) heardOnTelegram(a *account, id string, scopes layers) senders {
	own := scopes.get("allowFrom")
	shared := a.settings.get("groupAllowFrom")
	policy := c.groupPolicy(slices.Concat(scopes, a.settings)...)
	switch {
	case policy == "disabled" || slices.ContainsFunc(scopes, func(s *setting) bool { return s.get("enabled").isFalse() }):
		return senders{}
	case own != nil:
		return c.sendersIn(a.Platform, own.list())
	case policy == "open":
		return senders{everyone: true}
	case !shared.isEmpty():
		return c.sendersIn(a.Platform, shared.list())
	case !a.settings.get("allowFrom").isEmpty():
		return c.allowFrom(a)
	}
	return senders{everyone: id != config.Any} // with no list of senders, naming the group is enough
}

// channelTerms reads a Slack or Discord channel, where no list of users means everyone.
func (c *converter) channelTerms(a *account, id string, scopes layers, mention *setting) group {
	heard := senders{everyone: true}
	users := scopes.get("users")
	roles := scopes.get("roles")
	if !users.isEmpty() || !roles.isEmpty() {
		heard = c.sendersIn(a.Platform, users.list())
	}
	markRead(users, roles)
	if !roles.isEmpty() {
		roles.leaveBehind("Roost admits people by id, not by role: add them to users")
	}
	if scopes.get("enabled", "allow").isFalse() {
		heard = senders{}
	}
	g := c.terms(a, id, scopes, heard, !cmp.Or(scopes.get("requireMention"), mention).isFalse())
	if a.Platform == channels.Discord {
		g.AutoThread = slices.Concat(scopes, a.settings).get("autoThread").isTrue()
	}
	return g
}

func (c *converter) slackChannels(a *account) groups {
	listed := a.settings.get("channels")
	policy := c.groupPolicy(a.settings...)
	if policy == "disabled" {
		listed.leaveBehind("groupPolicy was disabled")
		return nil
	}
	return listing(a.Platform, listed, policy == "open", func(id string, entry *setting) group {
		return c.channelTerms(a, id, layers{entry, listed.field(config.Any)}, a.settings.get("requireMention"))
	})
}

func (c *converter) discordGuilds(a *account) groups {
	listed := a.settings.get("guilds")
	policy := c.groupPolicy(a.settings...)
	if policy == "disabled" {
		listed.leaveBehind("groupPolicy was disabled")
		return nil
	}
	return listing(a.Platform, listed, policy == "open" && listed.isEmpty(), func(_ string, guild *setting) group {
		markRead(guild.get("slug"))
		if guild.get("channels").isEmpty() {
			markRead(guild.get("channels"))
			return c.channelTerms(a, config.Any, layers{guild}, nil)
		}
		// Each channel states all its terms, since in Roost it could not undo the server's list of users.
		inside := listing(a.Platform, guild.get("channels"), false, func(id string, entry *setting) group {
			return c.channelTerms(a, id, layers{entry, guild}, nil)
		})
		if len(inside) == 0 {
			return closedGroup()
		}
		return group{Channels: inside}
	})
}

// mayAnswer lists the agents that a chat's messages could be routed to.
func (c *converter) mayAnswer(a *account, chat channels.Peer) (agents []*agent) {
	nearby := map[config.AgentID]bool{c.out.Agents.Default: true}
	inside := map[config.AgentID]bool{}
	claimed := false
	for _, b := range c.out.Bindings {
		m := b.Match
		switch {
		case m.Channel != a.Platform || m.Account != a.ID && m.Account != config.Any || m.Peer.Kind != chat.Kind && m.Peer.Kind != "":
		case m.Peer.ID == "" || m.Peer.ID == config.Any:
			nearby[b.Agent] = true
		// Any peer on Discord may be one of the chat's threads.
		case chat.ID == config.Any || a.Platform == channels.Discord || strings.HasPrefix(string(m.Peer.ID)+":", string(chat.ID)+":"):
			inside[b.Agent] = true
			claimed = claimed || m.Peer == chat && m.Guild == "" && m.Team == ""
		}
	}
	if !claimed {
		maps.Copy(inside, nearby)
	}
	return slices.DeleteFunc(slices.Clone(c.agents), func(agent *agent) bool { return !inside[agent.id] })
}
