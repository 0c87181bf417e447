package discordtest

import (
	"cmp"
	"encoding/json"
	"strconv"

	"roost/channels"
)

// InjectedParent holds each injected thread whose payload names no parent.
const InjectedParent channels.ChatID = "900000000000000008"

// injected is what Inject reads of a payload.
type injected struct {
	ID          string          `json:"id"`
	Type        int             `json:"type"`
	Token       string          `json:"token"`
	Parent      channels.ChatID `json:"parent_id"`
	ChannelID   channels.ChatID `json:"channel_id"`
	ChannelType int             `json:"channel_type"`
	Channel     struct {
		Type   int             `json:"type"`
		Parent channels.ChatID `json:"parent_id"`
	} `json:"channel"`
	Author, User struct{ ID channels.UserID }
	Member       struct{ User struct{ ID channels.UserID } }
}

// Inject dispatches a gateway event, such as "MESSAGE_CREATE" or "INTERACTION_CREATE", to the
// connected bot. The payload is the event's data (the frame's "d") and goes out unchanged, so
// a recording needs Guild, BotID and BotRole put in place of its own ids first.
// The channel that the payload names is created if need be, so that the bot can answer there.
func (s *Server) Inject(event string, payload []byte) {
	s.tb.Helper()
	defer s.lock()()
	if s.session == nil || !json.Valid(payload) {
		s.tb.Errorf("discordtest: cannot inject %s: the bot has no session, or the payload is not JSON", event)
		return
	}
	var fields injected
	_ = json.Unmarshal(payload, &fields) // a payload may be damaged on purpose
	person := cmp.Or(fields.Author.ID, fields.Member.User.ID, fields.User.ID)
	switch {
	case event == "THREAD_CREATE":
		s.guildChat(channels.ChatID(fields.ID), s.guildChat(fields.Parent, "").id)
	case fields.ChannelID == "":
	case event == "INTERACTION_CREATE":
		s.expect(fields.ID, fields.Token, fields.Type, s.injectedChat(fields, person), person)
	case event == "MESSAGE_CREATE":
		m := &message{id: channels.MessageID(fields.ID), chat: s.injectedChat(fields, person), author: person}
		m.number, _ = strconv.ParseUint(fields.ID, 10, 64)
		_ = json.Unmarshal(payload, &m.wire)
		s.keep(m)
	default:
		s.injectedChat(fields, person)
	}
	s.session.dispatchRaw(event, payload)
}

func (s *Server) injectedChat(fields injected, person channels.UserID) *chat {
	if c := s.chats[fields.ChannelID]; c != nil {
		return c
	}
	c := &chat{id: fields.ChannelID}
	switch cmp.Or(fields.ChannelType, fields.Channel.Type) {
	case dmType:
		c.user = person
		s.dms[person] = c
	case groupDMType:
		c.groupDM = true
	case announcementThreadType, publicThreadType, privateThreadType:
		c.parent = s.guildChat(cmp.Or(fields.Channel.Parent, InjectedParent), "").id
	}
	s.chats[c.id] = c
	return c
}
