package telegram

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"roost/channels"
)

// generalTopic is the id of the topic in which a forum's messages have no thread id.
const generalTopic = "1"

// receipt is the answer to a send or an edit.
type receipt struct {
	ID int64 `json:"message_id"`
}

// Send implements channels.Channel. It calls again only after a refusal that it can
// mend, so it never posts twice. Telegram has no use for Key or MaybeSent.
func (b *Bot) Send(ctx context.Context, out channels.Outgoing) (channels.MessageID, error) {
	var sent receipt
	err := b.deliver(out, func(params tgbotapi.Params) (err error) {
		sent, err = b.write(ctx, "sendMessage", params, out.Part)
		return err
	})
	if err != nil {
		return "", err
	}
	return spell[channels.MessageID](sent.ID), nil
}

// Edit implements channels.Editor.
func (b *Bot) Edit(ctx context.Context, id channels.MessageID, out channels.Outgoing) error {
	params := existing(out.To, id)
	params.AddNonEmpty("reply_markup", keyboard(out.Buttons)) // left out, it removes the old one
	err := b.inChat(params, func(params tgbotapi.Params) error {
		_, err := b.write(ctx, "editMessageText", params, out.Part)
		return err
	})
	if notModified(err) {
		return nil
	}
	return err
}

// Delete implements channels.Editor. It removes only the bot's own messages. Telegram would also
// remove a person's, which a stored id can name after the bot is replaced or the group has moved.
func (b *Bot) Delete(ctx context.Context, at channels.Address, id channels.MessageID) error {
	err := b.inChat(existing(at, id), func(params tgbotapi.Params) error {
		if err := b.proveOwn(ctx, params); err != nil {
			return err
		}
		_, err := call[bool](ctx, b.api, "deleteMessage", params)
		return err
	})
	if refusedFor(err, http.StatusBadRequest, "not found") {
		return nil
	}
	return err
}

// proveOwn takes a message's buttons away, which Telegram allows only to the message's author.
// The Bot API has no way to read a message.
func (b *Bot) proveOwn(ctx context.Context, message tgbotapi.Params) error {
	_, err := b.api.request(ctx, callTimeout, "editMessageReplyMarkup", message)
	if notModified(err) {
		return nil
	}
	return err
}

// deliver has send make a new message.
func (b *Bot) deliver(out channels.Outgoing, send func(tgbotapi.Params) error) error {
	params := destination(out.To)
	params.AddNonEmpty("reply_markup", keyboard(out.Buttons))
	if id, err := strconv.ParseInt(string(out.ReplyTo), 10, 64); err == nil {
		params["reply_parameters"] = fmt.Sprintf(`{"message_id":%d,"allow_sending_without_reply":true}`, id)
	}
	err := b.inChat(params, send)
	if out.To.Direct() && refusedFor(err, http.StatusBadRequest, "thread not found") {
		// The topic was deleted, or was a previous bot's. The chat has the same one reader.
		delete(params, "message_thread_id")
		return send(params)
	}
	return err
}

// inChat makes a call about a chat, and follows a group that has become a supergroup.
func (b *Bot) inChat(params tgbotapi.Params, call func(tgbotapi.Params) error) error {
	chat := params["chat_id"]
	if supergroup, moved := b.moves.Load(chat); moved {
		params["chat_id"] = fmt.Sprint(supergroup)
	}
	err := call(params)
	if supergroup := movedTo(err); supergroup != 0 {
		b.moves.Store(chat, supergroup)
		params.AddNonZero64("chat_id", supergroup)
		delete(params, "reply_parameters") // there, the id may be another message's
		err = call(params)
	}
	return err
}

// write calls a method with a part's markup and, if that is refused, with its plain words.
func (b *Bot) write(ctx context.Context, method string, params tgbotapi.Params, part channels.Part) (receipt, error) {
	params["text"] = part.Markup
	params["parse_mode"] = "HTML"
	// For a preview Telegram fetches the link, and a link that a model was talked into writing can carry data out.
	params["link_preview_options"] = `{"is_disabled":true}`
	written, err := call[receipt](ctx, b.api, method, params)
	if markupRefused(err) && part.Plain != "" {
		params["text"] = part.Plain
		delete(params, "parse_mode")
		return call[receipt](ctx, b.api, method, params)
	}
	return written, err
}

// Type implements channels.Typist. The indicator lapses by itself, or when the answer arrives.
func (b *Bot) Type(ctx context.Context, at channels.Address, _ channels.MessageID) time.Duration {
	const renewal = 4 * time.Second // it lasts five
	select {
	case b.typists <- struct{}{}:
		defer func() { <-b.typists }()
	case <-ctx.Done():
		return 0
	}
	params := destination(at)
	params["action"] = "typing"
	err := b.inChat(params, func(params tgbotapi.Params) error {
		// Turning topics on moves a group, so the chat may not be the address's.
		if at.Thread == generalTopic || at.Thread == "" && b.isForum(ctx, channels.ChatID(params["chat_id"])) {
			params["message_thread_id"] = generalTopic // without it, the indicator does not show in that topic
		}
		_, err := b.api.request(ctx, renewal, "sendChatAction", params)
		return err
	})
	return max(renewal, channels.Classify(err).RetryAfter)
}

// isForum asks Telegram about a group that the bot has not heard from, as on a node that does not listen.
func (b *Bot) isForum(ctx context.Context, id channels.ChatID) bool {
	if known, found := b.forums.Load(id); found {
		return known == true
	}
	if !strings.HasPrefix(string(id), "-") { // a private chat
		return false
	}
	group, err := call[chat](ctx, b.api, "getChat", tgbotapi.Params{"chat_id": string(id)})
	if err == nil {
		b.forums.Store(id, group.IsForum)
	}
	return group.IsForum
}

// chatID relies on a private chat's id being its user's.
func chatID(at channels.Address) string { return cmp.Or(string(at.Chat), string(at.User)) }

func existing(at channels.Address, id channels.MessageID) tgbotapi.Params {
	return tgbotapi.Params{"chat_id": chatID(at), "message_id": string(id)}
}

func destination(at channels.Address) tgbotapi.Params {
	params := tgbotapi.Params{"chat_id": chatID(at)}
	if at.Thread != generalTopic { // Telegram refuses a message that names it
		params.AddNonEmpty("message_thread_id", string(at.Thread))
	}
	return params
}
