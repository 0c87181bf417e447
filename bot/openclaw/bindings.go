package openclaw

import (
	"slices"
	"strings"

	"roost/channels"
	"roost/config"
)

// Both products rank bindings alike, so they come over in their order, with all that OpenClaw implied written out.
func (c *converter) convertBindings() {
	for _, s := range c.root.get("bindings").list() {
		if kind := s.get("type").text(); kind != "" && kind != "route" {
			s.leaveBehind("Roost runs no %s sessions, so the other bindings decide who answers there", kind)
			continue
		}
		if match, never := c.matchIn(s.get("match")); never != "" {
			s.leaveBehind("%s", never)
		} else {
			c.out.Bindings = append(c.out.Bindings, config.Binding{Agent: c.agentIn(s.get("agentId")), Match: match, Comment: s.get("comment").text()})
		}
	}
}

// agentIn resolves an agent's id. OpenClaw sent what was meant for an unknown one to the default agent.
func (c *converter) agentIn(id *setting) config.AgentID {
	if a := c.findAgent(id.text()); a != nil && id != nil {
		return a.id
	}
	if c.out.Agents.Default == "" && id != nil {
		id.fault("there is no agent %q, and no default agent to take its place", id.text())
	}
	id.remark("there is no such agent, so the default agent takes its place, as it did before")
	return c.out.Agents.Default
}

// matchIn converts a match, or says why no message could meet it.
func (c *converter) matchIn(s *setting) (m config.Match, never string) {
	m = config.Match{
		Channel: channels.Platform(strings.ToLower(s.get("channel").text())), Account: config.Any,
		Guild: channels.GuildID(s.get("guildId").text()), Team: channels.TeamID(s.get("teamId").text()),
	}
	if id := s.get("accountId").text(); id != config.Any {
		m.Account = accountID(id)
	}
	accounts := c.out.Channels[m.Channel]
	switch {
	case !slices.Contains(platforms(), m.Channel):
		return m, "Roost does not connect to " + string(m.Channel)
	case len(accounts) == 0 || m.Account != config.Any && accounts[m.Account] == nil:
		return m, "it matched nothing: there is no account " + string(m.Channel) + "/" + string(m.Account)
	}
	if peer := s.get("peer"); peer != nil {
		var ok bool
		m.Peer, ok = peerIn(m.Channel, peer)
		if !ok {
			return m, "it matched nothing: no chat is known by that peer"
		}
	}
	for _, role := range s.get("roles").texts() {
		m.Roles = append(m.Roles, channels.RoleID(role))
	}
	if len(m.Roles) > 0 && m.Guild == "" {
		s.fault("Roost matches roles within a server: add the guildId, and import again")
	}
	return m, ""
}

func peerIn(platform channels.Platform, s *setting) (peer channels.Peer, ok bool) {
	kind := strings.ToLower(s.get("kind").text())
	id := s.get("id").text()
	if kind == "dm" {
		kind = string(channels.Direct)
	}
	if platform == channels.Slack {
		id = strings.TrimPrefix(strings.TrimPrefix(id, "channel:"), "user:")
	}
	if platform == channels.Matrix && id != config.Any {
		return matrixPeer(id)
	}
	peer, err := channels.ParsePeer(kind + ":" + id)
	// Of all threads, only a Telegram group's topics were peers with a name of their own.
	if strings.Contains(id, ":") && (platform != channels.Telegram || peer.Kind != channels.Group) {
		return peer, false
	}
	return peer, err == nil && (id == config.Any || config.CheckPeer(platform, peer) == nil)
}

// bindTopics turns the agents that a Telegram chat's topics name into bindings. They outranked all others, so they go first.
func (c *converter) bindTopics(a *account, chat channels.Peer, topics *setting) {
	var first []config.Binding
	bind := func(peer channels.PeerID, agent *setting) {
		match := config.Match{Channel: a.Platform, Account: a.ID, Peer: channels.Peer{Kind: chat.Kind, ID: peer}}
		if config.CheckPeer(a.Platform, match.Peer) == nil && !slices.ContainsFunc(first, func(b config.Binding) bool { return b.Match.Peer == match.Peer }) {
			first = append(first, config.Binding{Agent: c.agentIn(agent), Match: match})
		}
	}
	prefix := string(chat.ID) + ":topic:"
	for key, topic := range topics.each() {
		if agent := topic.get("agentId"); agent != nil && key != config.Any {
			bind(channels.PeerID(prefix+key), agent)
		}
	}
	if agent := topics.field(config.Any).get("agentId"); agent != nil {
		for _, b := range c.out.Bindings {
			if b.Match.Channel == a.Platform && strings.HasPrefix(string(b.Match.Peer.ID), prefix) {
				bind(b.Match.Peer.ID, agent)
			}
		}
		bind(chat.ID, agent)
	}
	c.out.Bindings = append(first, c.out.Bindings...)
}

// checkGeneralTopics points out bindings for a forum's first topic, which Telegram does not mark on messages.
func (c *converter) checkGeneralTopics() {
	for _, b := range c.out.Bindings {
		if b.Match.Peer.Kind == channels.Group && strings.HasSuffix(string(b.Match.Peer.ID), ":topic:1") {
			c.omit("binding for "+b.Match.String(), "Roost takes the General topic for the group itself, so the group's agent answers there")
		}
	}
}
