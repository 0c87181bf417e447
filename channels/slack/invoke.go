package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"time"

	"github.com/slack-go/slack/socketmode"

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

// invocationIn finds the invocation in an envelope, if there is one.
func invocationIn(envelope socketmode.Request) (in invocation, ok bool) {
	switch envelope.Type {
	case socketmode.RequestTypeSlashCommands:
		in = commandIn(envelope.Payload)
	case socketmode.RequestTypeInteractive:
		in = pressIn(envelope.Payload)
	}
	return in, in.id != "" && in.by != "" && in.at.Chat != "" && strings.HasPrefix(in.text, "/")
}

// commandIn ignores the command's own name, so that an operator may choose another.
func commandIn(payload json.RawMessage) invocation {
	var command struct {
		Trigger channels.MessageID `json:"trigger_id"`
		User    channels.UserID    `json:"user_id"`
		Chat    channels.ChatID    `json:"channel_id"`
		Text    string             `json:"text"`
	}
	_ = json.Unmarshal(payload, &command) // what is malformed stays empty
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
	_ = json.Unmarshal(payload, &press) // what is malformed stays empty
	at := addressOf(press.Channel.ID, press.Message.parent(), press.User.ID)
	return invocation{id: press.Trigger, by: press.User.ID, at: at, text: press.Actions[0].Value}
}

// invoke stores an invocation when its turn comes, and then acknowledges it.
func (l *listener) invoke(ctx context.Context, envelopeID string, in invocation, turn <-chan struct{}, deadline time.Time) error {
	patient, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	sender, err := l.sender(patient, in.by)
	text, elsewhere := in.text, false
	if in.typed {
		text, _ = readable(in.text, l.self.Identity, l.people.namer(patient))
		_, _, unread := l.page(patient, archive{chat: in.at.Chat, oldest: ago(0)}, "")
		elsewhere = answered(unread, "channel_not_found", "not_in_channel")
	}
	<-turn

	switch {
	case elsewhere:
		return l.socket.ackSaying(envelopeID, notHere)
	case passing(err):
		// With no ack, Slack tells the person that it did not work.
		slog.Warn("Slack command dropped, as its sender could not be looked up", "chat", in.at.Chat, "error", err)
		return nil
	case err != nil:
		return err
	}
	message := channels.Message{
		Address: in.at, ID: in.id, Sender: sender, Team: l.self.team,
		Text: text, Addressed: true, Kind: channels.Invoked, Sent: time.Now(),
	}
	if err := l.sink.Accept([]channels.Message{message}, nil); err != nil {
		return err
	}
	return l.socket.ack(envelopeID)
}
