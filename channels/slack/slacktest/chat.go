package slacktest

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"roost/channels"
	"roost/channels/channeltest"
)

const (
	// maxText is the length that Slack advises. Slack cuts longer posts up; the stand-in refuses them.
	maxText   = 4000
	postBurst = 10
)

func (s *Server) postMessage(form url.Values) answer {
	if len(s.faults) == 0 {
		return s.post(form)
	}
	fault := s.faults[0]
	s.faults = s.faults[1:]
	switch fault.Kind {
	case channeltest.RateLimit:
		return tooMany(fault.RetryAfter)
	case channeltest.ChatGone:
		return refuse("channel_not_found")
	case channeltest.LostResponse:
		s.post(form)
		return answer{}
	default:
		return outage()
	}
}

func (s *Server) post(form url.Values) answer {
	m := &message{
		chat:     channels.ChatID(form.Get("channel")),
		Thread:   channels.MessageID(form.Get("thread_ts")),
		User:     BotUser,
		BotID:    botID,
		Text:     form.Get("text"),
		Metadata: json.RawMessage(form.Get("metadata")),
	}
	if person := channels.UserID(m.chat); s.users[person] != nil && len(s.chats[m.chat]) == 0 {
		m.chat = directChat(person)
	}
	if code := flaw(m); code != "" {
		s.transcript.Record(func(a *channeltest.Activity) { a.Refusals = append(a.Refusals, code) })
		return refuse(code)
	}
	if wait := s.throttle("post "+string(m.chat), time.Second, postBurst); wait > 0 {
		s.transcript.Record(func(a *channeltest.Activity) { a.Throttled++ })
		return tooMany(wait)
	}
	if s.find(m.chat, m.Thread) == nil {
		m.Thread = "" // Slack posts a reply to an unknown parent at the top level
	}
	s.publish(m)

	text, pinged := display(m.Text, form.Get("link_names") == "1" || form.Get("link_names") == "true" || form.Get("parse") == "full")
	post := channeltest.Post{ID: m.TS, Chat: m.chat, Thread: channels.ThreadID(m.Thread), Text: text, Raw: m.Text, Pinged: pinged}
	if strings.Contains(m.Text, "://") && (form.Get("unfurl_links") != "false" || form.Get("unfurl_media") != "false") {
		s.tb.Errorf("slacktest: Slack would fetch the links in %q", m.Text)
	}
	s.transcript.Record(func(a *channeltest.Activity) { a.Posts = append(a.Posts, post) })
	return succeed(object{"channel": m.chat, "ts": m.TS, "message": m})
}

// flaw is the error code that a post earns, if any.
func flaw(m *message) string {
	var metadata struct {
		Type    string `json:"event_type"`
		Payload object `json:"event_payload"`
	}
	switch {
	case m.chat == "":
		return "channel_not_found"
	case strings.TrimSpace(m.Text) == "":
		return "no_text"
	case utf8.RuneCountInString(m.Text) > maxText:
		return "msg_too_long"
	case len(m.Metadata) > 0 && (json.Unmarshal(m.Metadata, &metadata) != nil || metadata.Type == "" || metadata.Payload == nil):
		return "invalid_metadata_format"
	}
	return ""
}

func (s *Server) reactedTo(form url.Values) *message {
	return s.find(channels.ChatID(form.Get("channel")), channels.MessageID(form.Get("timestamp")))
}

// addReaction counts as typing, which Slack has no other sign for.
func (s *Server) addReaction(form url.Values) answer {
	m := s.reactedTo(form)
	switch {
	case m == nil:
		return refuse("message_not_found")
	case slices.Contains(m.reactions, form.Get("name")):
		return refuse("already_reacted")
	}
	m.reactions = append(m.reactions, form.Get("name"))
	s.transcript.Record(func(a *channeltest.Activity) { a.Typing = append(a.Typing, m.chat) })
	return succeed(object{})
}

func (s *Server) removeReaction(form url.Values) answer {
	m := s.reactedTo(form)
	if m == nil || !slices.Contains(m.reactions, form.Get("name")) {
		return refuse("no_reaction")
	}
	m.reactions = slices.DeleteFunc(m.reactions, func(name string) bool { return name == form.Get("name") })
	return succeed(object{})
}

// Reactions lists the bot's reactions to a message.
func (s *Server) Reactions(chat channels.ChatID, id channels.MessageID) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m := s.find(chat, id); m != nil {
		return slices.Clone(m.reactions)
	}
	return nil
}
