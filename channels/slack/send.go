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
	chat, sent, err := b.prepare(ctx, out)
	if sent != "" || err != nil {
		return sent, err
	}
	options := []slackapi.MsgOption{
		content(out),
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

// prepare finds the chat to post in, and the post if an earlier attempt has already made it.
func (b *Bot) prepare(ctx context.Context, out channels.Outgoing) (chat channels.ChatID, sent channels.MessageID, err error) {
	if chat, err = b.chatAt(ctx, out.To); err != nil || !out.MaybeSent {
		return chat, "", err
	}
	if sent, err = b.findSent(ctx, chat, out); !passing(err) {
		err = nil // if history can never be read, a repeat is better than a loss
	}
	return chat, sent, err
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
			if channels.UserID(entry.User) == self.ID && carries(entry, out.Key) {
				return channels.MessageID(entry.Timestamp), nil
			}
		}
	}
	return "", nil
}

// carries looks for a key in a post's metadata, or in an upload's caption.
func carries(entry slackapi.Message, key string) bool {
	if entry.Metadata.EventType == metadataType {
		return entry.Metadata.EventPayload[metadataKey] == key
	}
	blocks := entry.Blocks.BlockSet
	return len(entry.Files) > 0 && len(blocks) > 0 && blocks[0].ID() == key
}
