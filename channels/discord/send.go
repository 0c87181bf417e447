package discord

import (
	"cmp"
	"context"
	"net/url"
	"time"

	"roost/channels"
)

// typingEvery renews the indicator, which Discord shows for ten seconds.
const typingEvery = 8 * time.Second

type newMessage struct {
	Content         string          `json:"content"`
	Nonce           string          `json:"nonce,omitempty"`
	EnforceNonce    bool            `json:"enforce_nonce,omitempty"`
	AllowedMentions allowedMentions `json:"allowed_mentions"`
	Reference       reference       `json:"message_reference,omitzero"`
}

// allowedMentions always encodes as an empty list, so nothing can ping.
type allowedMentions struct {
	Parse [0]string `json:"parse"`
}

type reference struct {
	Message         channels.MessageID `json:"message_id"`
	FailIfNotExists bool               `json:"fail_if_not_exists"`
}

// Send implements channels.Channel.
func (b *Bot) Send(ctx context.Context, out channels.Outgoing) (channels.MessageID, error) {
	path, err := b.pathTo(ctx, out.To)
	if err != nil {
		return "", err
	}
	body := newMessage{Content: out.Part.Markup, Nonce: out.Key, EnforceNonce: out.Key != "", Reference: reference{Message: out.ReplyTo}}
	sent, err := post[message](ctx, b.rest, path+"/messages", body)
	if hasCode(err, codeReplyNeedsHistory) {
		// The answer matters more than the quote.
		body.Reference = reference{}
		sent, err = post[message](ctx, b.rest, path+"/messages", body)
	}
	if err != nil {
		return "", err
	}
	return channels.MessageID(sent.ID.String()), nil
}

// Type implements channels.Typist. Discord clears the indicator itself when the answer arrives.
func (b *Bot) Type(ctx context.Context, at channels.Address, _ channels.MessageID) {
	path, err := b.pathTo(ctx, at)
	if err != nil {
		return
	}
	for {
		_, err := post[struct{}](ctx, b.rest, path+"/typing", struct{}{})
		if is(channels.Refused, err) || is(channels.Misconfigured, err) {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(typingEvery, channels.Classify(err).RetryAfter)):
		}
	}
}

// pathTo finds the Discord channel that an address means, opening a DM if need be.
func (b *Bot) pathTo(ctx context.Context, to channels.Address) (string, error) {
	if id := cmp.Or(channels.ChatID(to.Thread), to.Chat); id != "" {
		return channelPath(id), nil
	}
	type recipient struct {
		ID channels.UserID `json:"recipient_id"`
	}
	dm, err := post[channel](ctx, b.rest, "users/@me/channels", recipient{to.User})
	return channelPath(dm.ID), err
}

func channelPath(id channels.ChatID) string { return "channels/" + url.PathEscape(string(id)) }
