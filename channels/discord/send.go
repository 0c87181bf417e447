package discord

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/bwmarrin/discordgo"

	"roost/channels"
)

// typingEvery renews the indicator, which Discord shows for ten seconds.
const typingEvery = 8 * time.Second

// content is what a new message and an edit have in common.
type content struct {
	Text            string                 `json:"content"`
	Rows            []discordgo.ActionsRow `json:"components"`
	AllowedMentions allowedMentions        `json:"allowed_mentions"` // an edit does not inherit it
}

func contentOf(out channels.Outgoing) content {
	return content{Text: out.Part.Markup, Rows: rowsOf(out.Buttons)}
}

type newMessage struct {
	content
	Nonce        string    `json:"nonce,omitempty"`
	EnforceNonce bool      `json:"enforce_nonce,omitempty"`
	Reference    reference `json:"message_reference,omitzero"`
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
	return b.create(ctx, out, func(path string, draft newMessage) (message, error) {
		return post[message](ctx, b.rest, path, draft)
	})
}

// create has send make a new message, whose nonce keeps Discord from posting it twice.
func (b *Bot) create(ctx context.Context, out channels.Outgoing, send func(path string, draft newMessage) (message, error)) (channels.MessageID, error) {
	path, err := b.pathTo(ctx, out.To)
	if err != nil {
		return "", err
	}
	body := newMessage{content: contentOf(out), Nonce: out.Key, EnforceNonce: out.Key != "", Reference: reference{Message: out.ReplyTo}}
	sent, err := send(path+"/messages", body)
	if hasCode(err, codeReplyNeedsHistory) {
		// The answer matters more than the quote.
		body.Reference = reference{}
		sent, err = send(path+"/messages", body)
	}
	if err != nil {
		return "", err
	}
	return channels.MessageID(sent.ID.String()), nil
}

// Edit implements channels.Editor. It needs no plain fallback, as Discord shows any markup.
func (b *Bot) Edit(ctx context.Context, id channels.MessageID, out channels.Outgoing) error {
	path, err := b.pathTo(ctx, out.To)
	if err == nil {
		_, err = submit[struct{}](ctx, b.rest, http.MethodPatch, messagePath(path, string(id)), contentOf(out))
	}
	return err
}

// Delete implements channels.Editor.
func (b *Bot) Delete(ctx context.Context, at channels.Address, id channels.MessageID) error {
	path, err := b.pathTo(ctx, at)
	if err == nil {
		_, err = call[struct{}](ctx, b.rest, http.MethodDelete, messagePath(path, string(id)), payload{timeout: postTimeout})
	}
	if hasCode(err, codeUnknownMessage) || hasCode(err, codeUnknownChannel) {
		return nil
	}
	return err
}

// Type implements channels.Typist. Discord clears the indicator itself when the answer arrives.
func (b *Bot) Type(ctx context.Context, at channels.Address, _ channels.MessageID) time.Duration {
	path, err := b.pathTo(ctx, at)
	if err == nil {
		_, err = post[struct{}](ctx, b.rest, path+"/typing", struct{}{})
	}
	if channels.FailedAs(err, channels.Refused) || channels.FailedAs(err, channels.Misconfigured) {
		return 0
	}
	return max(typingEvery, channels.Classify(err).RetryAfter)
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

func messagePath(channelPath, id string) string {
	return channelPath + "/messages/" + url.PathEscape(id)
}
