// Package routing decides who is heard and which agent answers. It does no I/O.
package routing

import (
	"iter"
	"slices"

	"roost/channels"
	"roost/config"
)

// Origin is what bindings can tell about a message.
type Origin struct {
	Account channels.Account
	Peer    channels.Peer
	Parent  channels.Peer // the chat that holds Peer, if Peer is a thread
	Guild   channels.GuildID
	Roles   []channels.RoleID
	Team    channels.TeamID
}

// OriginAt is the origin of a message at an address, with nothing known of its sender.
func OriginAt(at channels.Address) Origin {
	origin := Origin{Account: at.Account, Peer: at.Peer()}
	if at.Thread != "" {
		origin.Parent = at.Parent()
	}
	return origin
}

// OriginOf is a message's origin.
func OriginOf(m channels.Message) Origin {
	origin := OriginAt(m.Address)
	origin.Guild, origin.Roles, origin.Team = m.Guild, m.Sender.Roles, m.Team
	return origin
}

// Tier ranks a match. The lowest wins.
type Tier int

// The tiers.
const (
	ByPeer Tier = iota + 1
	ByParent
	ByPeerKind
	ByRole
	ByGuild
	ByTeam
	ByAccount
	ByChannel
	ByDefault
)

func (t Tier) String() string {
	return [...]string{"", "the exact peer", "the thread's parent", "any peer of the kind", "guild and role",
		"guild", "team", "account", "any account", "the default agent"}[t]
}

// Route is where a message goes.
type Route struct {
	Agent config.AgentID `json:"agent"` // empty if nobody answers
	Tier  Tier           `json:"tier"`
	// Binding counts from 1 in file order, and is 0 when no binding matched.
	Binding int `json:"binding,omitempty"`
}

// Router applies one config. It is safe for concurrent use.
type Router struct {
	config   *config.Config
	accounts map[channels.Account]admission
	people   map[config.Identity]config.PersonID
	// shelves files the bindings by their most specific field, so that routing
	// reads a handful of them however many there are.
	shelves map[shelf][]int
}

type shelf struct {
	channel channels.Platform
	tier    Tier
	kind    channels.PeerKind
	id      string
	role    channels.RoleID
}

// forRoles yields a guild's shelf for each role if it is one of ByRole, and otherwise the shelf as it is.
func (s shelf) forRoles(roles []channels.RoleID) iter.Seq[shelf] {
	return func(yield func(shelf) bool) {
		if s.tier != ByRole {
			yield(s)
			return
		}
		for _, s.role = range roles {
			if !yield(s) {
				return
			}
		}
	}
}

// New indexes a config.
func New(c *config.Config) *Router {
	r := &Router{
		config:   c,
		accounts: map[channels.Account]admission{},
		people:   map[config.Identity]config.PersonID{},
		shelves:  map[shelf][]int{},
	}
	for _, account := range c.Accounts() {
		r.accounts[account.Account] = newAdmission(account)
	}
	for id, person := range c.People {
		for _, identity := range person.IDs {
			r.people[identity] = id
		}
	}
	for i, binding := range c.Bindings {
		for at := range shelfOf(binding.Match).forRoles(binding.Match.Roles) {
			r.shelves[at] = append(r.shelves[at], i)
		}
	}
	return r
}

func shelfOf(m config.Match) shelf {
	switch {
	case m.Peer.ID == config.Any:
		return shelf{m.Channel, ByPeerKind, m.Peer.Kind, "", ""}
	case m.Peer.ID != "":
		return shelf{m.Channel, ByPeer, m.Peer.Kind, string(m.Peer.ID), ""}
	case len(m.Roles) > 0:
		return shelf{m.Channel, ByRole, "", string(m.Guild), ""}
	case m.Guild != "":
		return shelf{m.Channel, ByGuild, "", string(m.Guild), ""}
	case m.Team != "":
		return shelf{m.Channel, ByTeam, "", string(m.Team), ""}
	case m.Account != config.Any:
		return shelf{m.Channel, ByAccount, "", string(m.Account), ""}
	default:
		return shelf{m.Channel, ByChannel, "", "", ""}
	}
}

// Route picks the first binding that matches in the lowest tier that has one.
func (r *Router) Route(o Origin) Route {
	channel := o.Account.Platform
	matches := func(i int) bool { return mismatch(r.config.Bindings[i].Match, o) == "" }
	for tier, at := range [...]shelf{
		ByPeer:     {channel, ByPeer, o.Peer.Kind, string(o.Peer.ID), ""},
		ByParent:   {channel, ByPeer, o.Parent.Kind, string(o.Parent.ID), ""},
		ByPeerKind: {channel, ByPeerKind, o.Peer.Kind, "", ""},
		ByRole:     {channel, ByRole, "", string(o.Guild), ""},
		ByGuild:    {channel, ByGuild, "", string(o.Guild), ""},
		ByTeam:     {channel, ByTeam, "", string(o.Team), ""},
		ByAccount:  {channel, ByAccount, "", string(o.Account.ID), ""},
		ByChannel:  {channel, ByChannel, "", "", ""},
	} {
		first := len(r.config.Bindings)
		for at := range at.forRoles(o.Roles) {
			if n := slices.IndexFunc(r.shelves[at], matches); n >= 0 {
				first = min(first, r.shelves[at][n])
			}
		}
		if first < len(r.config.Bindings) {
			return Route{Agent: r.config.Bindings[first].Agent, Tier: Tier(tier), Binding: first + 1}
		}
	}
	return Route{Agent: r.config.Agents.Default, Tier: ByDefault}
}

// mismatch names the first field of m that o does not meet.
func mismatch(m config.Match, o Origin) string {
	anyOfKind := channels.Peer{Kind: o.Peer.Kind, ID: config.Any}
	switch {
	case m.Channel != o.Account.Platform:
		return "channel"
	case m.Account != config.Any && m.Account != o.Account.ID:
		return "account"
	case m.Peer.ID != "" && m.Peer != o.Peer && m.Peer != o.Parent && m.Peer != anyOfKind:
		return "peer"
	case m.Guild != "" && m.Guild != o.Guild:
		return "guild"
	case len(m.Roles) > 0 && !slices.ContainsFunc(m.Roles, func(id channels.RoleID) bool { return slices.Contains(o.Roles, id) }):
		return "role"
	case m.Team != "" && m.Team != o.Team:
		return "team"
	default:
		return ""
	}
}
