package demo

import (
	"encoding/json"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
)

// update is a text message. The library's own type would add fields
// with null, which Telegram leaves out, and which the gateway takes for notices.
type update struct {
	ID      int     `json:"update_id"`
	Message message `json:"message"`
}

type message struct {
	ID   int            `json:"message_id"`
	From *tgbotapi.User `json:"from"`
	Chat *tgbotapi.Chat `json:"chat"`
	Date int64          `json:"date"`
	Text string         `json:"text"`
}

// backlog is what people have written to the bot with a token.
func backlog(token string) (updates []update) {
	var (
		ana      = &tgbotapi.User{ID: 700000001, FirstName: "Ana"}
		ben      = &tgbotapi.User{ID: 700000002, FirstName: "Ben"}
		stranger = &tgbotapi.User{ID: 700000009, FirstName: "Grandpa Joe"}
	)
	say := func(from *tgbotapi.User, group int64, text string) {
		chat := &tgbotapi.Chat{ID: from.ID, Type: "private"}
		id := len(updates) + 1
		if group != 0 {
			chat = &tgbotapi.Chat{ID: group, Type: "supergroup"}
		}
		updates = append(updates, update{
			ID: id, Message: message{ID: id, From: from, Chat: chat, Date: time.Now().Unix(), Text: text},
		})
	}
	if strings.Contains(token, "home") {
		say(ana, 0, "Remember that Mia is allergic to hazelnuts.")
		say(ben, 0, "Remind me to call the plumber.")
		say(ben, -1001000000001, "What is on the shopping list?")
		say(stranger, 0, "Hello? Ana said I could ask here.")
	} else {
		say(ana, -1001000000002, "Which lease is the shorter?")
		say(ben, -1001000000003, "Lunch, anyone?")
		say(ben, 0, "Save the release notes for 2.4.")
	}
	return updates
}

// telegram is just enough of the Bot API: it hands each bot its backlog, and swallows what the bot sends.
func telegram(w http.ResponseWriter, r *http.Request) {
	token, method := path.Split(r.URL.Path)
	var result any = true
	switch method {
	case "getMe":
		result = tgbotapi.User{ID: 100000000, IsBot: true, UserName: "roost_demo_bot", CanReadAllGroupMessages: true}
	case "getWebhookInfo":
		result = tgbotapi.WebhookInfo{}
	case "sendMessage":
		result = tgbotapi.Message{MessageID: int(time.Now().UnixMicro())}
	case "getUpdates":
		result = []update{}
		// Only a connection's first poll does not wait. The gateway drops what it has had before.
		hold, _ := strconv.Atoi(r.FormValue("timeout"))
		if hold == 0 {
			result = backlog(token)
		}
		select {
		case <-time.After(time.Duration(hold) * time.Second):
		case <-r.Context().Done():
		}
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"ok": true, "result": result}) // it fails only if the gateway has left
}
