package telegram

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"roost/channels"
)

// Send implements channels.Channel. It calls again only after a refusal that it can
// mend, so it never posts twice. Telegram has no use for Key or MaybeSent.
func (b *Bot) Send(ctx context.Context, out channels.Outgoing) (channels.MessageID, error) {
	params := destination(out.To)
	params["text"], params["parse_mode"] = out.Part.Markup, "HTML"
	// For a preview Telegram fetches the link, and a link that a model was talked into writing can carry data out.
	params["link_preview_options"] = `{"is_disabled":true}`
	if id, err := strconv.ParseInt(string(out.ReplyTo), 10, 64); err == nil {
		params["reply_parameters"] = fmt.Sprintf(`{"message_id":%d,"allow_sending_without_reply":true}`, id)
	}

	id, err := b.sendMessage(ctx, params)
	if supergroup := movedTo(err); supergroup != 0 {
		params.AddNonZero64("chat_id", supergroup)
		delete(params, "reply_parameters") // there, the id is another message's
		id, err = b.sendMessage(ctx, params)
	}
	if markupRefused(err) && out.Part.Plain != "" {
		params["text"] = out.Part.Plain
		delete(params, "parse_mode")
		id, err = b.sendMessage(ctx, params)
	}
	return id, err
}

func (b *Bot) sendMessage(ctx context.Context, params tgbotapi.Params) (channels.MessageID, error) {
	type receipt struct {
		ID int64 `json:"message_id"`
	}
	sent, err := call[receipt](ctx, b.api, "sendMessage", params)
	if err != nil {
		return "", err
	}
	return spell[channels.MessageID](sent.ID), nil
}

// Type implements channels.Typist. The indicator lapses by itself, or when the answer arrives.
func (b *Bot) Type(ctx context.Context, at channels.Address, _ channels.MessageID) {
	const (
		// A quicker answer could overtake the indicator, which would then linger after it.
		delay   = 200 * time.Millisecond
		renewal = 4 * time.Second // it lasts five
	)
	for wait := delay; pause(ctx, wait); {
		params := destination(at)
		params["action"] = "typing"
		wait = renewal
		if _, err := b.api.request(ctx, renewal, "sendChatAction", params); err != nil {
			wait = max(wait, channels.Classify(err).RetryAfter)
		}
	}
}

func destination(at channels.Address) tgbotapi.Params {
	const generalTopic = "1" // Telegram refuses it by its id
	// A private chat's id is its user's.
	params := tgbotapi.Params{"chat_id": cmp.Or(string(at.Chat), string(at.User))}
	if at.Thread != generalTopic {
		params.AddNonEmpty("message_thread_id", string(at.Thread))
	}
	return params
}
