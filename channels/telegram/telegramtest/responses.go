package telegramtest

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
)

const (
	reactionKind = "message_reaction"
	// chatReactions are those that the stand-in's chats allow. Admins can choose any part of Telegram's list.
	chatReactions = "❤ 👍 👎 🔥 🥰 👏 😁 🤔 🎉 🙏 👌 💯 👀 ✍ 🤝"
)

type reaction struct {
	Type  string `json:"type"`
	Emoji string `json:"emoji"`
}

// Amend implements channeltest.Responder. In an album, it changes the caption of the first item.
func (s *Server) Amend(id channels.MessageID, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.find(number(id))
	if m == nil {
		s.tb.Errorf("cannot amend %q: nobody said it", id)
		return
	}
	if m.Album != "" {
		m = s.find(number(m.Album))
	}
	if m.Text != "" {
		m.Text, m.Entities = text, findEntities(text)
	} else {
		m.Caption, m.CaptionEntities = text, findEntities(text)
	}
	m.EditDate = time.Now().Unix()
	s.inbound.addIfAllowed("edited_message", encode(m))
}

// React implements channeltest.Responder.
func (s *Server) React(by channels.UserID, on channeltest.Post, emoji string) {
	s.changeReaction(by, on, emoji, true)
}

// Unreact implements channeltest.Responder.
func (s *Server) Unreact(by channels.UserID, on channeltest.Post, emoji string) {
	s.changeReaction(by, on, emoji, false)
}

// changeReaction reports all the person's reactions before and after, and names no topic.
func (s *Server) changeReaction(by channels.UserID, on channeltest.Post, emoji string, present bool) {
	type change struct {
		Chat      chat       `json:"chat"`
		MessageID int64      `json:"message_id"`
		User      user       `json:"user"`
		Date      int64      `json:"date"`
		Old       []reaction `json:"old_reaction"`
		New       []reaction `json:"new_reaction"`
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.find(number(on.ID))
	if m == nil {
		s.tb.Errorf("cannot react to %+v: it is gone", on)
		return
	}
	if m.reactions == nil {
		m.reactions = map[int64][]reaction{}
	}
	before := append([]reaction{}, m.reactions[number(by)]...)
	after := slices.DeleteFunc(slices.Clone(before), func(r reaction) bool { return r.Emoji == emoji })
	if present {
		after = append(after, reaction{"emoji", emoji})
	}
	m.reactions[number(by)] = after
	s.inbound.addIfAllowed(reactionKind, encode(change{m.Chat, m.ID, s.person(by), time.Now().Unix(), before, after}))
}

// setMessageReaction replaces the bot's one reaction to a message.
func (s *Server) setMessageReaction(form url.Values) response {
	s.mu.Lock()
	defer s.mu.Unlock()
	if answer, moved := s.upgraded(form); moved {
		return answer
	}
	m := s.find(param(form, "message_id"))
	if m == nil || m.Chat.ID != param(form, "chat_id") {
		return refusal(http.StatusBadRequest, "message to react not found")
	}
	var reactions []reaction
	if json.Unmarshal([]byte(form.Get("reaction")), &reactions) != nil || len(reactions) != 1 || reactions[0].Type != "emoji" {
		return s.refuse("can't parse reaction types JSON object")
	}
	added := channeltest.Reaction{Message: spell[channels.MessageID](m.ID), Emoji: reactions[0].Emoji}
	if !slices.Contains(strings.Fields(chatReactions), added.Emoji) {
		return refusal(http.StatusBadRequest, "REACTION_INVALID")
	}
	s.transcript.Record(func(a *channeltest.Activity) {
		others := slices.DeleteFunc(slices.Clone(a.Reactions), func(r channeltest.Reaction) bool { return r.Message == added.Message })
		a.Reactions = append(others, added)
	})
	return success(true)
}
