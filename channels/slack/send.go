package slack

import (
	"context"
	"errors"
	"time"

	slackapi "github.com/slack-go/slack"

	"roost/channels"
)

const (
	// Each post carries its Outgoing.Key as metadata, since Slack has no idempotent send.
	metadataType = "roost_message"
	metadataKey  = "key"
	clockSkew    = 5 * time.Minute
)

// Send posts in the address's thread, or at the top level if it has none.
func (b *Bot) Send(ctx context.Context, out channels.Outgoing) (channels.MessageID, error) {
	chat, err := b.chatAt(ctx, out.To)
	if err != nil {
		return "", err
	}
	if out.MaybeSent {
		// If history can never be read, a repeat is better than a loss.
		if id, err := b.findSent(ctx, chat, out); id != "" || passing(err) {
			return id, err
		}
	}
	options := []slackapi.MsgOption{
		slackapi.MsgOptionText(out.Part.Markup, false),
		slackapi.MsgOptionDisableLinkUnfurl(),
		slackapi.MsgOptionDisableMediaUnfurl(),
		slackapi.MsgOptionMetadata(slackapi.SlackMetadata{EventType: metadataType, EventPayload: map[string]any{metadataKey: out.Key}}),
	}
	if out.To.Thread != "" {
		options = append(options, slackapi.MsgOptionTS(string(out.To.Thread)))
	}
	_, ts, err := b.api.PostMessageContext(ctx, string(chat), options...)
	if err == nil && ts == "" {
		err = errors.New("the answer names no message")
	}
	return channels.MessageID(ts), classify("chat.postMessage", err)
}

func (b *Bot) chatAt(ctx context.Context, to channels.Address) (channels.ChatID, error) {
	if to.Chat != "" {
		return to.Chat, nil
	}
	chat, _, _, err := b.api.OpenConversationContext(ctx, &slackapi.OpenConversationParameters{Users: []string{string(to.User)}})
	switch {
	case answered(err, "missing_scope"):
		return channels.ChatID(to.User), nil // good for posting, though not for reading history
	case err != nil:
		return "", classify("conversations.open", err)
	}
	return channels.ChatID(chat.ID), nil
}

// findSent looks for an earlier attempt that arrived, and gives "" if none did.
func (b *Bot) findSent(ctx context.Context, chat channels.ChatID, out channels.Outgoing) (channels.MessageID, error) {
	self, err := b.whoAmI(ctx)
	if err != nil {
		return "", err
	}
	since := later(timestampOf(out.Queued.Add(-clockSkew)), ago(horizon))
	for page, err := range b.pages(ctx, archive{chat: chat, thread: timestamp(out.To.Thread), oldest: since}) {
		if err != nil {
			return "", err
		}
		for _, entry := range page {
			ours := channels.UserID(entry.User) == self.ID && entry.Metadata.EventType == metadataType
			if ours && entry.Metadata.EventPayload[metadataKey] == out.Key {
				return channels.MessageID(entry.Timestamp), nil
			}
		}
	}
	return "", nil
}
