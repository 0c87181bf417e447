package telegram

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"roost/channels"
)

const (
	buttonsPerRow = 3 // with more, a phone cuts the labels short
	ackTimeout    = 10 * time.Second
)

// keyboard is a message's reply_markup, or empty if it has no buttons.
func keyboard(buttons []channels.Button) string {
	if len(buttons) == 0 {
		return ""
	}
	keys := make([]tgbotapi.InlineKeyboardButton, len(buttons))
	for i, b := range buttons {
		keys[i] = tgbotapi.NewInlineKeyboardButtonData(b.Label, b.Command)
	}
	rows := slices.Collect(slices.Chunk(keys, buttonsPerRow))
	encoded, _ := json.Marshal(tgbotapi.NewInlineKeyboardMarkup(rows...)) // it holds only strings
	return string(encoded)
}

func (p *press) translate(u update) channels.Message {
	if p.Message.Chat.ID == 0 || p.From.ID == 0 || !strings.HasPrefix(p.Data, "/") {
		// The token's previous user may have left the button behind.
		skipped := u.skipped(&message{Chat: p.Message.Chat, From: p.From}, "it is a press of a button that is not Roost's")
		skipped.Address = p.Message.address()
		return skipped
	}
	return channels.Message{
		Kind:      channels.Invoked,
		Address:   p.Message.address(),
		ID:        channels.MessageID("press-" + p.ID),
		Sender:    p.From.sender(),
		Text:      p.Data,
		Addressed: true,
		Sent:      time.Now(),
	}
}

// acknowledge stops the spinner on a button. The press is stored, so a failure costs no more than that.
func (b *Bot) acknowledge(ctx context.Context, p *press) {
	_, err := b.api.request(ctx, ackTimeout, "answerCallbackQuery", tgbotapi.Params{"callback_query_id": p.ID})
	if err != nil && ctx.Err() == nil {
		slog.Warn("A Telegram button press went unacknowledged", "error", err)
	}
}
