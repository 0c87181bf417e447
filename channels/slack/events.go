package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/slack-go/slack/socketmode"

	"roost/channels"
)

// event is what the Events API's kinds of event have in common.
type event struct {
	Type string          `json:"type"`
	TS   timestamp       `json:"event_ts"`
	Chat channels.ChatID `json:"channel"`
	User channels.UserID `json:"user"`
	// Pane is set in the events of the older agent pane, whose messages come as replies in a direct chat.
	Pane struct {
		Chat channels.ChatID `json:"channel_id"`
		User channels.UserID `json:"user_id"`
	} `json:"assistant_thread"`
}

// route picks an envelope's handler, and the chat in whose order it runs.
// The handler is nil for the bot's own echoes and for noise, which get only an ack.
func (l *listener) route(envelope socketmode.Request) (channels.ChatID, handler) {
	switch envelope.Type {
	case socketmode.RequestTypeEventsAPI:
		return l.routeEvent(envelope)
	case socketmode.RequestTypeSlashCommands:
		return l.routeInvocation(commandIn(envelope.Payload), envelope.EnvelopeID)
	case socketmode.RequestTypeInteractive:
		return l.routeInvocation(pressIn(envelope.Payload), envelope.EnvelopeID)
	}
	if envelope.EnvelopeID == "" {
		return "", nil
	}
	reason := fmt.Sprintf("Roost does not know Slack's envelopes of the type %q", envelope.Type)
	return l.skip(addressOf("", "", ""), channels.MessageID(envelope.EnvelopeID), "", reason)
}

func (l *listener) routeEvent(envelope socketmode.Request) (channels.ChatID, handler) {
	var payload struct {
		ID    string          `json:"event_id"`
		Event json.RawMessage `json:"event"`
	}
	decodeLeniently(envelope.Payload, &payload)
	var e event
	decodeLeniently(payload.Event, &e)
	id := channels.MessageID(cmp.Or(payload.ID, envelope.EnvelopeID))

	reason := fmt.Sprintf("Slack's %s event needs no answer", e.Type)
	switch e.Type {
	case "message", "app_mention":
		return l.routeMessage(e, id, payload.Event)
	case "reaction_added", "reaction_removed":
		return l.routeReaction(e, id, payload.Event)
	case "":
		reason = "the event could not be read"
	}
	user := cmp.Or(e.User, e.Pane.User)
	return l.skip(addressOf(cmp.Or(e.Chat, e.Pane.Chat), "", user), id, user, reason)
}

func (l *listener) routeMessage(e event, id channels.MessageID, raw json.RawMessage) (channels.ChatID, handler) {
	var p post
	decodeLeniently(raw, &p)
	switch {
	case p.Subtype == "message_changed" || p.Subtype == "message_deleted":
		return l.routeChange(p, id, raw)
	case p.Subtype == "message_replied" || p.isOwn(l.self):
		return "", nil
	case e.Type == "app_mention" && p.Edited.TS != "": // message_changed tells of the same edit
		return "", nil
	case !p.TS.valid():
		return l.skip(addressOf(p.Chat, "", p.Author), id, p.Author, p.reasonToSkip())
	}
	build := func(ctx context.Context) (channels.Message, error) { return l.message(ctx, p) }
	switch {
	case !p.byPerson(l.self):
		return p.Chat, l.storeEvent(p.Chat, build)
	case e.Type == "app_mention":
		twin := l.twins.await(p)
		build = func(ctx context.Context) (channels.Message, error) { return l.message(ctx, l.fullCopy(ctx, p, twin)) }
	case mentions(p.Text, l.self.ID):
		l.twins.offer(p)
	}
	return p.Chat, l.storePost(p, build)
}

// routeChange handles an edit or a deletion. The outer post has only the chat and the time of the change.
func (l *listener) routeChange(outer post, id channels.MessageID, raw json.RawMessage) (channels.ChatID, handler) {
	var change struct {
		After  post `json:"message"`
		Before post `json:"previous_message"`
	}
	decodeLeniently(raw, &change)
	change.After.Chat = outer.Chat
	change.Before.Chat = outer.Chat
	before, after := change.Before, change.After

	if outer.Subtype == "message_deleted" {
		if !before.byPerson(l.self) {
			return "", nil
		}
		return l.skip(before.address(), id, before.Author, "it is the deletion of a message")
	}
	// Slack also sends message_changed when it adds a preview or counts a reply.
	edited := after.Edited.TS != "" && (after.Edited.TS != before.Edited.TS || after.Text != before.Text)
	if !edited || !after.byPerson(l.self) {
		return "", nil
	}
	return after.Chat, l.storeEvent(after.Chat, func(ctx context.Context) (channels.Message, error) {
		message, err := l.message(ctx, after)
		message.Kind = channels.Edited
		message.Sent = later(outer.TS, after.Edited.TS).time()
		return message, err
	})
}

// routeReaction reports people's reactions to the bot's own messages.
func (l *listener) routeReaction(e event, id channels.MessageID, raw json.RawMessage) (channels.ChatID, handler) {
	var reaction struct {
		Name   string          `json:"reaction"`
		Author channels.UserID `json:"item_user"`
		Item   struct {
			Chat channels.ChatID    `json:"channel"`
			TS   channels.MessageID `json:"ts"`
		} `json:"item"`
	}
	decodeLeniently(raw, &reaction)
	if e.User == l.self.ID || reaction.Author != l.self.ID {
		return "", nil
	}
	at := addressOf(reaction.Item.Chat, "", e.User)
	if e.User == "" || at.Chat == "" || reaction.Item.TS == "" || reaction.Name == "" {
		return l.skip(at, id, e.User, "the reaction names no message, sender or emoji")
	}
	kind := channels.Reacted
	if e.Type == "reaction_removed" {
		kind = channels.Unreacted
	}
	return at.Chat, l.storeEvent(at.Chat, func(ctx context.Context) (channels.Message, error) {
		sender, err := l.sender(ctx, e.User)
		if err != nil {
			return channels.Message{}, err
		}
		message := channels.Message{
			Kind: kind, Address: at, ID: id, Sender: sender, Team: l.self.team,
			Text: emojiNamed(reaction.Name), Target: reaction.Item.TS, Sent: e.TS.time(),
		}
		// Unlike a post, a reaction does not say whether a bot made it.
		if person, _ := l.people.find(ctx, e.User); person.isBot {
			message.Kind = channels.Skipped
			message.Reason = "it is another bot's reaction"
		}
		return message, nil
	})
}

// skip gives a handler that reports an event as Skipped.
func (l *listener) skip(at channels.Address, id channels.MessageID, by channels.UserID, reason string) (channels.ChatID, handler) {
	message := channels.Message{
		Kind: channels.Skipped, Address: at, ID: id, Sender: channels.Sender{ID: by},
		Team: l.self.team, Sent: time.Now(), Reason: reason,
	}
	return at.Chat, l.storeEvent(at.Chat, func(context.Context) (channels.Message, error) { return message, nil })
}
