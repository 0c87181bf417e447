package discordtest

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"time"
	"unicode"

	"roost/channels"
	"roost/channels/channeltest"
)

// Amend implements channeltest.Responder.
func (s *Server) Amend(id channels.MessageID, text string) {
	users, roles, _ := mentionsIn(text)
	s.Update(id, Object{"content": text, "mentions": users, "mention_roles": roles, "edited_timestamp": time.Now()})
}

// Update changes fields of Discord's message object, as Discord does when it adds a link's preview.
func (s *Server) Update(id channels.MessageID, fields Object) {
	defer s.lock()()
	m := s.messages[id]
	m.wire = maps.Clone(m.wire)
	maps.Copy(m.wire, fields)
	s.dispatchMessage("MESSAGE_UPDATE", m)
}

// React implements channeltest.Responder. It takes any post that has an ID, a person's too.
func (s *Server) React(by channels.UserID, on channeltest.Post, emoji string) {
	defer s.lock()()
	s.dispatchReaction("MESSAGE_REACTION_ADD", by, s.messages[on.ID], emoji)
}

// Unreact implements channeltest.Responder.
func (s *Server) Unreact(by channels.UserID, on channeltest.Post, emoji string) {
	defer s.lock()()
	s.dispatchReaction("MESSAGE_REACTION_REMOVE", by, s.messages[on.ID], emoji)
}

func (s *Server) dispatchReaction(event string, by channels.UserID, on *message, emoji string) {
	wire := Object{"user_id": by, "channel_id": on.chat.id, "message_id": on.id, "emoji": Object{"id": nil, "name": emoji}, "burst": false, "type": 0}
	needs := intentDirectReactions
	if on.chat.inGuild() {
		needs = intentGuildReactions
		wire["guild_id"] = Guild
	}
	if event == "MESSAGE_REACTION_ADD" {
		wire["message_author_id"] = on.author
		if on.chat.inGuild() {
			wire["member"] = s.wireMemberWithUser(by)
		}
	}
	if s.session != nil && s.session.intents&needs != 0 {
		s.session.dispatch(event, wire)
	}
}

func (s *Server) addReaction(m *message, r *http.Request) reply {
	reaction := channeltest.Reaction{Message: m.id, Emoji: r.PathValue("emoji")}
	symbols := 0
	for _, c := range reaction.Emoji {
		if unicode.IsLetter(c) {
			return failure(http.StatusBadRequest, 10014, "Unknown Emoji")
		}
		if c > unicode.MaxASCII {
			symbols++
		}
	}
	if symbols == 0 {
		return failure(http.StatusBadRequest, 10014, "Unknown Emoji")
	}
	s.transcript.Record(func(a *channeltest.Activity) {
		if !slices.Contains(a.Reactions, reaction) {
			a.Reactions = append(a.Reactions, reaction)
		}
	})
	s.dispatchReaction("MESSAGE_REACTION_ADD", BotID, m, reaction.Emoji)
	return reply{status: http.StatusNoContent}
}

func (s *Server) startThread(m *message, r *http.Request) reply {
	var body struct{ Name string }
	id := channels.ChatID(m.id)
	switch {
	case json.NewDecoder(r.Body).Decode(&body) != nil || !within(body.Name, 100):
		return s.refuse("malformed thread", invalidBody())
	case !m.chat.inGuild() || m.chat.parent != "":
		return failure(http.StatusBadRequest, 50024, "Cannot execute action on this channel type")
	case m.chat.access == ThreadsForbidden:
		return failure(http.StatusForbidden, 50013, "Missing Permissions")
	case s.chats[id] != nil:
		return failure(http.StatusBadRequest, 160004, "A thread has already been created for this message")
	}
	thread := s.guildChat(id, m.chat.id)
	thread.name = body.Name
	wire := thread.wire()
	wire["owner_id"] = BotID
	if s.session != nil {
		s.session.dispatch("THREAD_CREATE", wire)
	}
	return reply{status: http.StatusCreated, body: wire}
}

// ThreadName is the name that the bot gave a thread, or empty if it started no such thread.
func (s *Server) ThreadName(id channels.ThreadID) string {
	defer s.lock()()
	return cmp.Or(s.chats[channels.ChatID(id)], &chat{}).name
}
