package agents

import (
	"slices"

	"roost/config"
	"roost/store"
)

// A group's history is shared by its members and its guests. Everyone there has read the messages and the
// answers, but not what the tools brought for a member. This file keeps that out of a guest's turn.

const textWithheld = "(Left out: this came from a member's request, and you now work for a guest.)"

// audience is whom a turn works for, and where.
type audience struct {
	principal *store.Item
}

func audienceOf(turn *store.Turn) audience { return audience{principal: turn.Principal()} }

// guestInGroup reports whether the turn works for a guest, in a history that members may have added to.
func (a audience) guestInGroup() bool {
	return a.principal.From.Role < config.Member && !a.principal.ReplyTo.Direct()
}

// mark notes on a new message what decides later whether a guest may see it.
func (a audience) mark(message store.Message) store.Message {
	if message.Speaker == store.User && !a.principal.Kind.Traits().FromPerson {
		return a.markUnposted(message)
	}
	message.ForGuest = a.guestInGroup()
	return message
}

// markUnposted is mark for a message that does not appear in the chat.
func (a audience) markUnposted(message store.Message) store.Message {
	message.ForGuest = a.guestInGroup()
	message.Unposted = !a.principal.ReplyTo.Direct()
	return message
}

// visibleContext is the summary and the history as the turn's requester may have them.
func (a audience) visibleContext(session store.Session, history []store.Message) (string, []store.Message) {
	if !a.guestInGroup() {
		return session.Summary, history
	}
	summary := session.Summary
	if summary != "" && session.SummaryForMembers {
		summary = textWithheld
	}
	history = slices.Clone(history)
	for i, message := range history {
		if forMembers(message) {
			history[i] = withheld(message)
		}
	}
	return summary, history
}

// forMembers reports whether a message holds more than the group has seen.
func forMembers(message store.Message) bool {
	return !message.ForGuest && (message.Unposted || message.Speaker == store.Tool || len(message.Calls) > 0)
}

// withheld keeps of a message only what pairs a call with its result.
func withheld(message store.Message) store.Message {
	if len(message.Calls) == 0 {
		return store.Message{Speaker: message.Speaker, Answers: message.Answers, Text: textWithheld}
	}
	calls := slices.Clone(message.Calls)
	for i := range calls {
		calls[i].Arguments = "{}"
	}
	return store.Message{Speaker: message.Speaker, Calls: calls}
}
