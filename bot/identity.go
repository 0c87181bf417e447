package bot

import (
	"cmp"
	"strings"

	"roost/channels"
	"roost/config"
	"roost/routing"
	"roost/store"
)

// This file decides what is kept apart from what: whose history, memory and private folder a message uses.

// The terminal is one owner, whoever sits at it.
const (
	terminalSender store.Sender = "terminal:owner"
	terminalScope  store.Scope  = "terminal"
)

func terminalOwner() store.Requester {
	return store.Requester{Sender: terminalSender, Role: config.Owner, Scopes: []store.Scope{terminalScope}}
}

// sessionAt is an agent's session at an address. person is who is there, if it is a listed person's direct chat.
func sessionAt(c *config.Config, agent config.AgentID, at channels.Address, person config.PersonID) store.SessionKey {
	switch {
	case at.Platform == channels.Terminal:
		return store.SessionOf(agent, at.Account.String())
	case c.Session.DMScope == config.PerPerson && person != "" && at.Direct() && at.Thread == "":
		return store.SessionOf(agent, "person", string(person))
	default:
		return store.SessionOf(agent, at.Account.String(), at.Peer().String())
	}
}

func requester(c *config.Config, m channels.Message, d routing.Decision) store.Requester {
	identity := config.Identity{Platform: m.Address.Platform, User: m.Sender.ID}
	from := store.Requester{
		Sender: store.Sender(cmp.Or(string(d.Person), identity.String())),
		Name:   m.Sender.Name, Role: d.Role, Scopes: scopesAt(c, m.Address, d.Person),
		Metered: c.BudgetOf(d.Person).Allowance != config.Allowance{},
		Badge:   badgeOf(m),
	}
	if m.Address.Platform == channels.Terminal {
		from.Sender = terminalSender
	}
	return from
}

func badgeOf(m channels.Message) store.Badge {
	return store.Badge{User: m.Sender.ID, Guild: m.Guild, Roles: m.Sender.Roles, Team: m.Team, Staff: m.Sender.Staff}
}

// readmit asks what would become of someone's request if they made it again. Their role can only go down.
func (s *settings) readmit(tx *store.Tx, from store.Requester, in channels.Address) (store.Requester, routing.Decision) {
	badge := from.Badge
	m := channels.Message{
		Address: in, Guild: badge.Guild, Team: badge.Team, Addressed: true,
		Sender: channels.Sender{ID: badge.User, Name: from.Name, Roles: badge.Roles, Staff: badge.Staff},
	}
	paired := tx.Paired(in.Account, badge.User)
	d := s.router.Admit(m, paired)
	if moved := m; !in.Direct() {
		moved.Address.Chat = tx.LatestChatID(in)
		d = routing.Either(d, s.router.Admit(moved, paired))
	}
	who := requester(s.Config, m, d)
	who.Role = min(who.Role, from.Role)
	return who, d
}

// Standing judges the work that stems from a message to a bot that is switched on. Jobs and teams have checks of their own.
func (h host) Standing(tx *store.Tx, item store.Item) (config.Role, string) {
	s := h.settings.Load()
	if item.From.Badge.User == "" || !s.router.Serves(item.ReplyTo.Account) ||
		item.Origin.Job != "" || item.Origin.Team != "" || item.Kind == store.Teamwork {
		return item.From.Role, ""
	}
	who, d := s.readmit(tx, item.From, item.ReplyTo)
	// That the chat has been bound elsewhere takes nothing from what was asked before.
	rebound := d.Role != 0 && d.Route.Agent != cmp.Or(item.Origin.Session, item.Session).Agent()
	if d.Outcome != routing.Admitted && !rebound {
		return config.Guest, d.Reason
	}
	return who.Role, ""
}

// scopesAt lists the memory that may be read at an address. The first is the one written to.
func scopesAt(c *config.Config, at channels.Address, person config.PersonID) []store.Scope {
	group := func(id string) store.Scope { return store.Scope("group:" + string(at.Platform) + ":" + id) }
	switch {
	case at.Platform == channels.Terminal && strings.HasPrefix(string(at.ID), trialPrefix):
		return []store.Scope{store.TrialScope(string(at.ID))}
	case at.Platform == channels.Terminal:
		return []store.Scope{terminalScope}
	case at.Platform == channels.Discord && at.Thread != "":
		// A Discord thread may be private, so what is saved there stays there.
		return []store.Scope{group(string(at.Thread)), group(string(at.Chat))}
	case !at.Direct():
		return []store.Scope{group(string(at.Chat))}
	case person == "":
		return []store.Scope{store.UserScope(config.Identity{Platform: at.Platform, User: at.User})}
	}
	// A person keeps what they saved before they were listed.
	scopes := []store.Scope{store.PersonScope(person)}
	for _, id := range c.People[person].IDs {
		scopes = append(scopes, store.UserScope(id))
	}
	return scopes
}
