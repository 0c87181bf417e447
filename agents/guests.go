package agents

import (
	"slices"

	"roost/config"
	"roost/store"
)

// A group's history is shared by its members and its guests. Everyone there has read the messages and the
// answers, but not what the tools brought for a member. This file keeps that out of a guest's turn.

const textWithheld = "(Left out: this came from a member's request, and you now work for a guest.)"

// forGuestInGroup reports whether the turn works for a guest, in a history that members may have added to.
func (t *turn) forGuestInGroup() bool {
	item := t.Principal()
	return item.From.Role < config.Member && !item.ReplyTo.Direct()
}

// withAudience marks a new message with what decides later whether a guest may see it.
func (t *turn) withAudience(message store.Message) store.Message {
	if message.Speaker == store.User && !t.Principal().Kind.Traits().FromPerson {
		return t.unposted(message)
	}
	message.ForGuest = t.forGuestInGroup()
	return message
}

// unposted is withAudience for a message that does not appear in the chat.
func (t *turn) unposted(message store.Message) store.Message {
	message.ForGuest = t.forGuestInGroup()
	message.Unposted = !t.Principal().ReplyTo.Direct()
	return message
}

// visibleContext is the summary and the history as the turn's requester may have them.
func (t *turn) visibleContext() (string, []store.Message) {
	if !t.forGuestInGroup() {
		return t.session.Summary, t.history
	}
	summary := t.session.Summary
	if summary != "" && t.session.SummaryForMembers {
		summary = textWithheld
	}
	history := slices.Clone(t.history)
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
