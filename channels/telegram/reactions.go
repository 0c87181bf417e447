package telegram

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"roost/channels"
)

// reactionEmoji are the only ones that Telegram takes, spelt without variation selectors.
const reactionEmoji = "❤ 👍 👎 🔥 🥰 👏 😁 🤔 🤯 😱 🤬 😢 🎉 🤩 🤮 💩 🙏 👌 🕊 🤡 🥱 🥴 😍 🐳 ❤\u200d🔥 " +
	"🌚 🌭 💯 🤣 ⚡ 🍌 🏆 💔 🤨 😐 🍓 🍾 💋 🖕 😈 😴 😭 🤓 👻 👨\u200d💻 👀 🎃 🙈 😇 😨 " +
	"🤝 ✍ 🤗 🫡 🎅 🎄 ☃ 💅 🤪 🗿 🆒 💘 🙉 🦄 😘 💊 🙊 😎 👾 🤷\u200d♂ 🤷 🤷\u200d♀ 😡"

// React implements channels.Reactor. A bot has one reaction to a message, so a second replaces the first.
func (b *Bot) React(ctx context.Context, at channels.Address, id channels.MessageID, emoji string) error {
	emoji = baseEmoji(emoji)
	if !slices.Contains(strings.Fields(reactionEmoji), emoji) {
		return channels.Refuse(fmt.Errorf("%q is not among Telegram's reactions: use one of %s", emoji, reactionEmoji))
	}
	reactions, err := json.Marshal([]reaction{{Type: "emoji", Emoji: emoji}})
	if err != nil {
		return err
	}
	params := existing(at, id)
	params["reaction"] = string(reactions)
	err = b.inChat(params, func(params tgbotapi.Params) error {
		_, err := call[bool](ctx, b.api, "setMessageReaction", params)
		return err
	})
	if refusedFor(err, http.StatusBadRequest, "reaction_invalid") {
		return channels.Refuse(fmt.Errorf("this chat does not allow the reaction %s: try 👍, or answer in words", emoji))
	}
	return err
}

// baseEmoji removes the variation selector and any skin tone.
func baseEmoji(emoji string) string {
	return strings.Map(func(c rune) rune {
		if c == '\ufe0f' || '\U0001F3FB' <= c && c <= '\U0001F3FF' {
			return -1
		}
		return c
	}, emoji)
}

// translate compares a person's reactions before and after the change, which is all that Telegram sends.
func (c *reactionChange) translate(u update) []channels.Message {
	about := &message{Chat: c.Chat, From: c.User, SenderChat: c.ActorChat, Date: c.Date}
	if reason := about.skipReason(); reason != "" {
		return []channels.Message{u.skipped(about, reason)}
	}
	var events []channels.Message
	report := func(kind channels.MessageKind, these, except []reaction) {
		for _, r := range these {
			if slices.Contains(except, r) {
				continue
			}
			events = append(events, channels.Message{
				Kind:    kind,
				Address: about.address(),
				ID:      channels.MessageID(fmt.Sprintf("%s-%d", u.eventID(), len(events))),
				Sender:  about.sender(),
				Text:    r.text(),
				Sent:    sentAt(c.Date),
				Target:  spell[channels.MessageID](c.MessageID),
			})
		}
	}
	report(channels.Unreacted, c.Old, c.New)
	report(channels.Reacted, c.New, c.Old)
	return events
}

func (r reaction) text() string {
	switch r.Type {
	case "emoji":
		return r.Emoji
	case "paid":
		return "⭐"
	}
	return "[" + inWords(r.Type) + "]"
}
