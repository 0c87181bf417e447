package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"time"

	"roost/channels"
)

const notHere = "I can't answer in this chat. Add me to it with /invite, or write to me directly."

// invocation is a button press or a use of the slash command. Slack offers each only once.
type invocation struct {
	id    channels.MessageID
	by    channels.UserID
	at    channels.Address
	text  string
	typed bool // a slash command, which Slack lets people type in chats that the bot is not in
}

// routeInvocation handles a command or a press, and skips every other interaction.
func (l *listener) routeInvocation(in invocation, envelopeID string) (channels.ChatID, handler) {
	if in.id == "" || in.by == "" || in.at.Chat == "" || !strings.HasPrefix(in.text, "/") {
		id := cmp.Or(in.id, channels.MessageID(envelopeID))
		return l.skip(in.at, id, in.by, "it is neither one of Roost's buttons nor its command")
	}
	return in.at.Chat, func(ctx context.Context, d delivery) error { return l.invoke(ctx, d, in) }
}

// commandIn ignores the command's own name, so that an operator may choose another.
func commandIn(payload json.RawMessage) invocation {
	var command struct {
		Trigger channels.MessageID `json:"trigger_id"`
		User    channels.UserID    `json:"user_id"`
		Chat    channels.ChatID    `json:"channel_id"`
		Text    string             `json:"text"`
	}
	decodeLeniently(payload, &command)
	text := "/" + cmp.Or(strings.TrimPrefix(strings.TrimSpace(command.Text), "/"), "help")
	return invocation{id: command.Trigger, by: command.User, at: addressOf(command.Chat, "", command.User), text: text, typed: true}
}

func pressIn(payload json.RawMessage) invocation {
	var press struct {
		Trigger channels.MessageID `json:"trigger_id"`
		User    struct{ ID channels.UserID }
		Channel struct{ ID channels.ChatID }
		Message post
		Actions [1]struct{ Value string }
	}
	decodeLeniently(payload, &press)
	at := addressOf(press.Channel.ID, press.Message.parent(), press.User.ID)
	return invocation{id: press.Trigger, by: press.User.ID, at: at, text: press.Actions[0].Value}
}

// invoke stores an invocation when its turn comes, and then acknowledges it.
func (l *listener) invoke(ctx context.Context, d delivery, in invocation) error {
	patient, cancel := context.WithDeadline(ctx, d.deadline)
	defer cancel()
	sender, err := l.sender(patient, in.by)
	var unseen error
	if in.typed {
		in.text, _ = readable(in.text, l.self.Identity, l.people.namer(patient))
		unseen = l.checkMembership(patient, in.at.Chat)
	}
	if unseen != nil && in.at.Direct() {
		// The chat may be between two people, and a command lets the bot post there.
		// An address without a chat leads to the person's own chat with the bot.
		in.at.Chat = ""
	}
	<-d.turn

	switch {
	case answered(unseen, "channel_not_found", "not_in_channel"):
		return l.socket.ackSaying(d.envelopeID, notHere)
	case retryable(err):
		// With no ack, Slack tells the person that it did not work.
		slog.Warn("Slack command dropped, as its sender could not be looked up", "chat", in.at.Chat, "error", err)
		return nil
	case err != nil:
		return err
	}
	message := channels.Message{
		Address: in.at, ID: in.id, Sender: sender, Team: l.self.team,
		Text: in.text, Addressed: true, Kind: channels.Invoked, Sent: time.Now(),
	}
	return l.accept(d, message, nil)
}

// checkMembership fails unless Slack confirms that the bot is in a chat.
func (b *Bot) checkMembership(ctx context.Context, chat channels.ChatID) error {
	_, _, err := b.page(ctx, archive{chat: chat, oldest: ago(0)}, "")
	return err
}
