package access

import (
	"cmp"
	"slices"

	"roost/channels"
	"roost/config"
	"roost/routing"
	"roost/store"
)

// Readmit asks what would become of someone's request if they made it again. Their role can only go down.
func (p *Policy) Readmit(tx *store.Tx, from store.Requester, in channels.Address) (store.Requester, routing.Decision) {
	identity := from.Identity
	m := channels.Message{
		Address: in, Guild: identity.Guild, Team: identity.Team, Addressed: true,
		Sender: channels.Sender{ID: identity.User, Name: from.Name, Roles: identity.Roles, Staff: identity.Staff},
	}
	paired := tx.Paired(in.Account, identity.User)
	decision := p.Router.Admit(m, paired)
	if !in.Direct() {
		moved := m
		moved.Address.Chat = tx.LatestChatID(in)
		decision = routing.Either(decision, p.Router.Admit(moved, paired))
	}
	requester := Requester(p.Config, m, decision)
	requester.Role = min(requester.Role, from.Role)
	return requester, decision
}

// Recheck returns the role that an item's requester has today, or else why they have lost access.
// It judges work that stems from a message to a bot that is switched on. Jobs and teams have checks of their own.
func (c *Current) Recheck(tx *store.Tx, item store.Item) (role config.Role, lost string) {
	policy := c.Policy()
	fromMessage := item.From.Identity.User != "" && item.Origin.Job == "" && item.Origin.Team == "" && item.Kind != store.Teamwork
	if !fromMessage || !policy.Router.Serves(item.ReplyTo.Account) {
		return item.From.Role, ""
	}
	requester, decision := policy.Readmit(tx, item.From, item.ReplyTo)
	// Binding the chat to another agent takes nothing from what was asked before.
	rebound := decision.Role != 0 && decision.Route.Agent != cmp.Or(item.Origin.Session, item.Session).Agent()
	if decision.Outcome != routing.Admitted && !rebound {
		return config.Guest, decision.Reason
	}
	asListed := slices.Contains(item.From.Scopes, store.PersonScope(config.PersonID(item.From.Sender)))
	if asListed && decision.Person != "" && !slices.Contains(requester.Scopes, item.From.Scopes[0]) {
		return config.Guest, "their id is now another person's"
	}
	return requester.Role, ""
}
