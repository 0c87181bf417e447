package slacktest

import (
	"net/url"
	"slices"
	"strings"

	"roost/channels"
	"roost/channels/channeltest"
)

var _ channeltest.Responder = (*Server)(nil)

// emojiByName is the workspace's emoji.
func emojiByName() map[string]string {
	return map[string]string{
		"+1": "👍", "-1": "👎", "+1::skin-tone-4": "👍🏽", "heart": "❤️", "tada": "🎉", "fire": "🔥", "eyes": "👀",
		"white_check_mark": "✅", "pray": "🙏", "ok_hand": "👌", "thinking_face": "🤔", "joy": "😂", "owl": "🦉",
		"partyparrot": ":partyparrot:",
	}
}

// Amend implements channeltest.Responder. A leading mention of the bot stays.
func (s *Server) Amend(id channels.MessageID, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for chat := range s.chats {
		m := s.find(chat, id)
		if m == nil {
			continue
		}
		before := *m
		m.Text = escape(text)
		if mention := "<@" + BotUser + "> "; strings.HasPrefix(before.Text, mention) {
			m.Text = mention + m.Text
		}
		now := s.stamp()
		m.Edited = object{"user": m.User, "ts": now}
		s.offer(eventEnvelope(object{
			"type": "message", "subtype": "message_changed", "hidden": true, "channel": chat,
			"ts": now, "event_ts": now, "message": *m, "previous_message": before,
		}), 0)
		return
	}
	s.tb.Errorf("slacktest: there is no message %s to amend", id)
}

// React implements channeltest.Responder.
func (s *Server) React(by channels.UserID, on channeltest.Post, emoji string) {
	s.emitReaction("reaction_added", by, on, emoji)
}

// Unreact implements channeltest.Responder.
func (s *Server) Unreact(by channels.UserID, on channeltest.Post, emoji string) {
	s.emitReaction("reaction_removed", by, on, emoji)
}

func (s *Server) emitReaction(kind string, by channels.UserID, on channeltest.Post, emoji string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, known := range emojiByName() {
		if strings.TrimSuffix(known, "\ufe0f") == strings.TrimSuffix(emoji, "\ufe0f") {
			s.offerReaction(kind, s.user(by).ID, name, &message{chat: on.Chat, TS: on.ID, User: BotUser})
			return
		}
	}
	s.tb.Errorf("slacktest: the workspace has no emoji %s", emoji)
}

func (s *Server) offerReaction(kind string, by channels.UserID, name string, to *message) {
	s.offer(eventEnvelope(object{
		"type": kind, "user": by, "reaction": name, "item_user": to.User, "event_ts": s.stamp(),
		"item": object{"type": "message", "channel": to.chat, "ts": to.TS},
	}), 0)
}

func (s *Server) reactedTo(form url.Values) *message {
	return s.find(channels.ChatID(form.Get("channel")), channels.MessageID(form.Get("timestamp")))
}

// addReaction records :eyes: as typing, and any other emoji as a reaction.
func (s *Server) addReaction(form url.Values) answer {
	m := s.reactedTo(form)
	name := form.Get("name")
	emoji := emojiByName()[name]
	switch {
	case m == nil:
		return refuse("message_not_found")
	case emoji == "":
		return refuse("invalid_name")
	case slices.Contains(m.reactions, name):
		return refuse("already_reacted")
	}
	m.reactions = append(m.reactions, name)
	s.offerReaction("reaction_added", BotUser, name, m)
	s.transcript.Record(func(a *channeltest.Activity) {
		if name == "eyes" {
			a.Typing = append(a.Typing, m.chat)
		} else {
			a.Reactions = append(a.Reactions, channeltest.Reaction{Message: m.TS, Emoji: emoji})
		}
	})
	return succeed(object{})
}

func (s *Server) removeReaction(form url.Values) answer {
	m := s.reactedTo(form)
	if m == nil || !slices.Contains(m.reactions, form.Get("name")) {
		return refuse("no_reaction")
	}
	m.reactions = slices.DeleteFunc(m.reactions, func(name string) bool { return name == form.Get("name") })
	s.transcript.Record(func(a *channeltest.Activity) { a.TypingCleared++ })
	return succeed(object{})
}

// Reactions lists the names of the bot's reactions to a message.
func (s *Server) Reactions(chat channels.ChatID, id channels.MessageID) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m := s.find(chat, id); m != nil {
		return slices.Clone(m.reactions)
	}
	return nil
}

// setStatus counts as typing. An empty status clears the last one.
func (s *Server) setStatus(form url.Values) answer {
	parent := s.find(channels.ChatID(form.Get("channel_id")), channels.MessageID(form.Get("thread_ts")))
	if parent == nil {
		return refuse("invalid_thread_ts")
	}
	s.transcript.Record(func(a *channeltest.Activity) {
		if form.Get("status") == "" {
			a.TypingCleared++
		} else {
			a.Typing = append(a.Typing, parent.chat)
		}
	})
	return succeed(object{})
}
