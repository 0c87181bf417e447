package conversation

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"roost/agents/tools"
	"roost/bot/access"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// This file says whom a model may write to on someone's behalf, and whose names it is told.

// maxContactsNamed keeps a company's staff list out of every request.
const maxContactsNamed = 30

// isVouchedFor reports a sender whose name a recipient can rely on: a listed person, or the operator at the terminal.
func isVouchedFor(c *config.Config, from store.Requester) bool {
	return from.Person(c) != "" || from.Sender == access.TerminalSender
}

// inReach reports whether someone in a role may have an agent pass words on to a person.
func inReach(from config.Role, agent config.AgentID, to config.Person) bool {
	betweenGuests := from < config.Member && to.Role < config.Member
	return !betweenGuests && to.Uses(agent) && len(to.IDs) > 0
}

// whyNoContacts says why a caller may write to nobody, or is "" if they may write to some.
func whyNoContacts(c *tools.Caller) string {
	from := c.Item.From
	switch {
	case !isVouchedFor(c.Config, from):
		return "only people whom the operator has listed can have messages passed on"
	case from.OnTrial() || c.Item.Spec != nil || c.Team != nil && !c.Leads():
		return "only the agent that the person talks to can pass on messages"
	case tools.Denial(c, tools.Tool{Name: messageTool, Groups: []config.ToolPattern{tools.GroupMessaging}, Effect: tools.Stored}) != "":
		return "passing on messages is not enabled here"
	default:
		return ""
	}
}

// contacts yields, in no order, the other people in a caller's reach.
func contacts(c *tools.Caller) iter.Seq[config.PersonID] {
	self := c.Item.From.Person(c.Config)
	return func(yield func(config.PersonID) bool) {
		for id, person := range c.Config.People {
			if id != self && inReach(c.Item.From.Role, c.Item.Agent, person) && !yield(id) {
				return
			}
		}
	}
}

// OffersContacts reports whether a caller's tools should mention other people. In a group, that does not depend on who speaks.
func OffersContacts(c *tools.Caller) bool {
	if !c.Item.ReplyTo.Direct() {
		return len(c.Config.People) > 0
	}
	for range contacts(c) {
		return whyNoContacts(c) == ""
	}
	return false
}

// contactsGuide tells the model whom else it serves. A group is given no names: it may hold anyone, and all there share one prompt.
func contactsGuide(c *tools.Caller) string {
	const how = "To tell or remind one, give the name as `to` of message or cron."
	if c.Item.Firing != nil || c.Item.Spec != nil || !OffersContacts(c) {
		return ""
	}
	if !c.Item.ReplyTo.Direct() {
		return "You may serve people who are not here. " + how
	}
	names := slices.Collect(contacts(c))
	if len(names) > maxContactsNamed {
		return fmt.Sprintf("You also serve %d others, too many to list. %s", len(names), how)
	}
	return fmt.Sprintf("You also serve %s, whose chats you cannot see. %s", joinNames(names), how)
}

func joinNames(names []config.PersonID) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = string(name)
	}
	slices.Sort(texts)
	return strings.Join(texts, ", ")
}

// FindContact finds the listed person whom a model names. It returns "" for the requester in their own direct chat,
// where nothing needs passing on. Someone out of reach gets the same answer as someone who does not exist.
func FindContact(c *tools.Caller, name string) (config.PersonID, error) {
	self := c.Item.From.Person(c.Config)
	id := config.PersonID(strings.ToLower(strings.Join(strings.Fields(strings.TrimLeft(name, "@ ")), "-")))
	if _, listed := c.Config.People[id]; !listed {
		switch id {
		case "me", "myself", "self":
			id = self
		case "user", "the-user", "you", "here", "this-chat", "current": // what small models put where they should put nothing
			return "", nil
		}
	}
	if id == self && c.Item.ReplyTo.Direct() {
		return "", nil
	}
	if reason := whyNoContacts(c); reason != "" {
		return "", invalid.Errorf("you cannot write to %q: %s. Leave out to for this chat", name, reason)
	}
	if c.SeveralSenders {
		return "", invalid.Errorf("several people wrote at once, so it is not certain whom this is from: ask them to say it again")
	}
	names := slices.Collect(contacts(c))
	if id == self && id != "" || slices.Contains(names, id) {
		return id, nil
	}
	hint := "ask for the name that the operator has listed"
	if c.Item.ReplyTo.Direct() && len(names) > 0 {
		hint = config.Suggest(id, names)
	}
	return "", invalid.Errorf("%q is nobody whom you can write to; %s. Leave out to for this chat", name, hint)
}
