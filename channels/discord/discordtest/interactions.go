package discordtest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"roost/channels"
	"roost/channels/channeltest"
)

const (
	applicationID = "900000000000000007"
	ackDeadline   = 3 * time.Second

	commandKind, pressKind = 2, 3
)

// interaction is a press or a command that was sent to the bot.
type interaction struct {
	id   string
	kind int
	made time.Time
	chat *chat
	by   channels.UserID

	acknowledged, expired bool
	original              *message // the acknowledgement of a command
	answers               map[channels.MessageID]*message
}

func (s *Server) expect(id, token string, kind int, c *chat, by channels.UserID) {
	s.interactions[token] = &interaction{id: id, kind: kind, made: time.Now(), chat: c, by: by, answers: map[channels.MessageID]*message{}}
}

type row struct {
	Type    int
	Buttons []struct {
		Type, Style int
		Label       string
		ID          string `json:"custom_id"`
	} `json:"components"`
}

func within(text string, limit int) bool { return text != "" && utf8.RuneCountInString(text) <= limit }

func buttonsIn(rows []row) (buttons []channeltest.Button, valid bool) {
	const actionRow, button, lastStyle = 1, 2, 4
	taken := map[string]bool{}
	for _, r := range rows {
		if r.Type != actionRow || len(r.Buttons) == 0 || len(r.Buttons) > 5 {
			return nil, false
		}
		for _, b := range r.Buttons {
			if b.Type != button || b.Style < 1 || b.Style > lastStyle || !within(b.Label, 80) || !within(b.ID, 100) || taken[b.ID] {
				return nil, false
			}
			taken[b.ID] = true
			buttons = append(buttons, channeltest.Button{Label: b.Label, Data: b.ID})
		}
	}
	return buttons, len(rows) <= 5
}

// Press implements channeltest.Service.
func (s *Server) Press(by channels.UserID, on channeltest.Post, label string) {
	s.tb.Helper()
	data := Object{"component_type": 2, "custom_id": on.Button(s.tb, label).Data}
	defer s.lock()()
	s.interact(pressKind, s.chats[cmp.Or(channels.ChatID(on.Thread), on.Chat)], by, data)
}

// Invoke implements channeltest.Service.
func (s *Server) Invoke(u channeltest.Utterance) channels.Address {
	s.tb.Helper()
	name, argument, _ := strings.Cut(strings.TrimPrefix(u.Text, "/"), " ")
	s.transcript.Await(s.tb, "/"+name+" in the menu", func(a channeltest.Activity) bool {
		return slices.ContainsFunc(a.Commands, func(c channels.Command) bool { return c.Name == name })
	})
	defer s.lock()()
	data := Object{"type": 1, "name": name}
	if argument != "" {
		data["options"] = []Object{{"type": 3, "name": "text", "value": argument}}
	}
	c := s.arrive(u)
	s.interact(commandKind, c, u.From, data)
	return c.address()
}

func (s *Server) interact(kind int, c *chat, by channels.UserID, data Object) {
	if s.session == nil {
		s.tb.Errorf("discordtest: the bot has no session, so this is lost: %v", data)
		return
	}
	id, token := strconv.FormatUint(s.mint(), 10), rand.Text()
	s.expect(id, token, kind, c, by)
	wire := Object{"id": id, "application_id": applicationID, "type": kind, "token": token, "channel_id": c.id, "channel": c.wire(), "data": data}
	if c.inGuild() {
		wire["member"] = s.wireMemberWithUser(by)
		wire["guild_id"] = Guild
	} else {
		wire["user"] = wireUser(by, s.names[by], false)
	}
	s.session.dispatch("INTERACTION_CREATE", wire)
}

// Misconfigure implements channeltest.Service. It turns the Message Content Intent off for later sessions.
func (s *Server) Misconfigure() {
	defer s.lock()()
	s.contentDenied = true
}

func (s *Server) application(*http.Request) reply {
	const contentLimited = 1 << 19
	wire := Object{"id": applicationID, "flags": contentLimited, "interactions_endpoint_url": nil}
	if s.contentDenied {
		wire["flags"] = 0
	}
	return ok(wire)
}

func (s *Server) overwriteCommands(r *http.Request) reply {
	type option struct {
		Type              int
		Name, Description string
		Required          bool
	}
	var listed []struct {
		Name, Description string
		Options           []option
	}
	if json.NewDecoder(r.Body).Decode(&listed) != nil || listed == nil || len(listed) > 100 {
		return s.refuse("malformed commands", invalidBody())
	}
	named := func(name, description string) bool {
		return within(name, 32) && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_-") == "" && within(description, 100)
	}
	var menu []channels.Command
	for _, c := range listed {
		takesText := slices.ContainsFunc(c.Options, func(o option) bool { return o.Type == 3 && !o.Required && named(o.Name, o.Description) })
		if !named(c.Name, c.Description) || len(c.Options) != 1 || !takesText {
			return s.refuse("malformed command "+c.Name, invalidBody())
		}
		menu = append(menu, channels.Command{Name: c.Name, Help: c.Description})
	}
	s.transcript.Record(func(a *channeltest.Activity) { a.Commands = menu })
	return ok(listed)
}
