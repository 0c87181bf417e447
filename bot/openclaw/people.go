package openclaw

import (
	"slices"
	"strings"

	"roost/channels"
	"roost/config"
	"roost/store"
)

type person struct {
	Role string            `yaml:"role,omitempty"`
	IDs  []config.Identity `yaml:"ids"`
	// Agents is empty for all but owners, so that being listed admits nobody.
	Agents *[]config.AgentID `yaml:"agents,omitempty"`
}

func (c *converter) convertPeople(named config.Identity) {
	links := map[config.Identity]string{}
	for name, ids := range c.root.get("session.identityLinks").each() {
		for _, id := range c.identitiesIn(ids) {
			if _, taken := links[id]; !taken {
				links[id] = name
			}
		}
	}
	stated := c.root.get("commands.ownerAllowFrom")
	owners := c.identitiesIn(stated)
	if named != (config.Identity{}) {
		owners = []config.Identity{named}
		stated.leaveBehind("--owner takes its place")
	}
	c.listOwners(owners, links, named)
	for name, ids := range c.root.get("session.identityLinks").each() {
		others := slices.DeleteFunc(c.identitiesIn(ids), func(id config.Identity) bool { return links[id] != name || slices.Contains(owners, id) })
		switch {
		case len(others) == 0:
		case slices.ContainsFunc(owners, func(id config.Identity) bool { return links[id] == name }):
			ids.remark("%s did not have an owner's rights, so it is not among the owner's ids", others[0])
		default:
			put(&c.out.People, freeID(c.out.People, name, "person"), person{IDs: others, Agents: &[]config.AgentID{}})
		}
	}
	if len(owners) == 0 {
		c.NotesScope = c.scopeWithoutOwner()
		c.omit("commands.ownerAllowFrom", "it names nobody, so only the terminal is an owner; import with --owner PLATFORM:ID to name one")
	}

	scope := c.root.get("session.dmScope")
	switch scope.text() {
	case "main":
		scope.leaveBehind("Roost never pools different people's chats: each has their own history")
		fallthrough
	case "", "per-peer":
		if len(links) > 0 {
			c.out.Session.DMScope = config.PerPerson
		}
	}
}

// listOwners makes a person of each owner. Two ids are one person only if they were linked.
func (c *converter) listOwners(owners []config.Identity, links map[config.Identity]string, named config.Identity) {
	for i, first := range owners {
		ids := slices.DeleteFunc(slices.Clone(owners), func(id config.Identity) bool { return id != first && (links[id] == "" || links[id] != links[first]) })
		if ids[0] != first {
			continue
		}
		name := freeID(c.out.People, links[first], "owner")
		entry := person{Role: config.Owner.String(), IDs: ids}
		for _, id := range ids {
			// In Roost an owner may write to every bot.
			for _, a := range c.accounts {
				if id != named && a.Platform == id.Platform && a.takesDirect() && !a.admits(id.User) {
					entry.Role = ""
					entry.Agents = &[]config.AgentID{}
					c.omit("owner "+id.String(), "an owner would reach "+a.String()+", which did not admit them, so they are a member; if that is fine, set people."+string(name)+".role to owner")
				}
			}
		}
		put(&c.out.People, name, entry)
		if i == 0 {
			c.NotesScope = store.PersonScope(name)
		}
	}
}

// scopeWithoutOwner gives the notes to the one person who could write in private, or else to the terminal.
func (c *converter) scopeWithoutOwner() store.Scope {
	const terminal = store.TerminalScope
	var only config.Identity
	for _, a := range c.accounts {
		for _, user := range slices.Concat(a.entry.AllowFrom, a.paired) {
			id := config.Identity{Platform: a.Platform, User: user}
			if only.User != "" && only != id || a.entry.DMPolicy == config.Open || !a.takesDirect() {
				return terminal
			}
			only = id
		}
	}
	if only.User == "" || c.state.unread || len(c.out.People) > 0 {
		return terminal
	}
	return store.UserScope(only)
}

// identitiesIn reads a list of PLATFORM:ID. A bare id stands for whoever is admitted under it.
func (c *converter) identitiesIn(list *setting) (ids []config.Identity) {
	for _, entry := range list.list() {
		prefix, _, prefixed := strings.Cut(strings.Replace(strings.ToLower(entry.text()), "tg:", "telegram:", 1), ":")
		found := false
		for _, platform := range platforms() {
			user, ok := userID(platform, entry.text())
			known := slices.ContainsFunc(c.accounts, func(a *account) bool {
				return a.Platform == platform && slices.Contains(slices.Concat(a.entry.AllowFrom, a.paired), user)
			})
			id := config.Identity{Platform: platform, User: user}
			if ok && (channels.Platform(prefix) == platform || (!prefixed || platform == channels.Matrix) && known) {
				found = true
				if !slices.Contains(ids, id) {
					ids = append(ids, id)
				}
			}
		}
		if !found {
			entry.leaveBehind("it is not one user's id on Telegram, Slack, Discord or Matrix")
		}
	}
	return ids
}
