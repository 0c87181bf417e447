package telegramtest

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"roost/channels"
	"roost/channels/channeltest"
)

const (
	pressKind     = "callback_query"
	pressDeadline = 15 * time.Second
)

// Press implements channeltest.Service.
func (s *Server) Press(by channels.UserID, on channeltest.Post, label string) {
	s.tb.Helper()
	type query struct {
		ID      string   `json:"id"`
		From    user     `json:"from"`
		Message *message `json:"message"`
		Data    string   `json:"data"`
	}
	id, data := rand.Text(), on.Button(s.tb, label).Data
	s.change(func() {
		s.presses[id] = time.Now()
		s.inbound.add(pressKind, encode(query{id, s.person(by), s.messages[number(on.ID)-1], data}))
	})
}

// Invoke implements channeltest.Service. The menu writes a message, which in a group names the bot.
func (s *Server) Invoke(u channeltest.Utterance) channels.Address {
	s.mu.Lock()
	defer s.mu.Unlock()
	if name, argument, _ := strings.Cut(u.Text, " "); u.Group != "" {
		u.Text = strings.TrimSpace(name + "@" + Username + " " + argument)
	}
	at, _ := s.say(u)
	s.inbound.unconfirmed[len(s.inbound.unconfirmed)-1].command = true
	return at
}

func (s *Server) answerCallbackQuery(form url.Values) response {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := form.Get("callback_query_id")
	if time.Since(s.presses[id]) > pressDeadline {
		return s.refuse("query is too old and response timeout expired or query ID is invalid")
	}
	delete(s.presses, id)
	s.transcript.RecordAck(form.Get("text"))
	return success(true)
}

func readKeyboard(form url.Values) (buttons []channeltest.Button, err error) {
	var markup struct {
		Rows [][]struct {
			Text string `json:"text"`
			Data string `json:"callback_data"`
		} `json:"inline_keyboard"`
	}
	if form.Has("reply_markup") && (json.Unmarshal([]byte(form.Get("reply_markup")), &markup) != nil || markup.Rows == nil) {
		return nil, errors.New("can't parse reply keyboard markup JSON object")
	}
	for _, row := range markup.Rows {
		for _, key := range row {
			if len(row) > 8 || key.Text == "" || key.Data == "" || len(key.Data) > 64 {
				return nil, errors.New("BUTTON_DATA_INVALID")
			}
			buttons = append(buttons, channeltest.Button{Label: key.Text, Data: key.Data})
		}
	}
	return buttons, nil
}

func (s *Server) setMyCommands(form url.Values) response {
	var listed []struct{ Command, Description string }
	if json.Unmarshal([]byte(form.Get("commands")), &listed) != nil || listed == nil || len(listed) > 100 {
		return s.refuse("can't parse commands JSON object")
	}
	var menu []channels.Command
	for _, c := range listed {
		misspelt := strings.Trim(c.Command, "abcdefghijklmnopqrstuvwxyz0123456789_") != ""
		if misspelt || c.Command == "" || len(c.Command) > 32 || c.Description == "" || utf8.RuneCountInString(c.Description) > 256 {
			return s.refuse("BOT_COMMAND_INVALID")
		}
		menu = append(menu, channels.Command{Name: c.Command, Help: c.Description})
	}
	s.transcript.Record(func(a *channeltest.Activity) { a.Commands = menu })
	return success(true)
}
