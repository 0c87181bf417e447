package slacktest

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"time"

	"roost/channels"
)

func instant(ts channels.MessageID) time.Duration {
	sinceEpoch, _ := time.ParseDuration(string(ts) + "s")
	return sinceEpoch
}

// history lists a chat's top level, newest first.
func (s *Server) history(form url.Values) answer {
	chat := channels.ChatID(form.Get("channel"))
	if s.chats[chat] == nil && !isDirect(chat) {
		return refuse("channel_not_found")
	}
	listed := s.since(form, func(m *message) bool { return !m.isReply() })
	slices.Reverse(listed)
	return page(form, listed)
}

// replies lists a thread, oldest first, and always starts with the parent.
func (s *Server) replies(form url.Values) answer {
	parent := s.find(channels.ChatID(form.Get("channel")), channels.MessageID(form.Get("ts")))
	if parent == nil {
		return refuse("thread_not_found")
	}
	listed := s.since(form, func(m *message) bool { return m.isReply() && m.Thread == parent.TS })
	return page(form, slices.Insert(listed, 0, *parent))
}

func (s *Server) since(form url.Values, wanted func(*message) bool) (listed []message) {
	oldest := instant(channels.MessageID(form.Get("oldest")))
	latest := instant(channels.MessageID(form.Get("latest")))
	for _, m := range s.chats[channels.ChatID(form.Get("channel"))] {
		if wanted(m) && instant(m.TS) > oldest && (latest == 0 || instant(m.TS) < latest) {
			listed = append(listed, *m)
		}
	}
	return listed
}

// page cuts one page from a listing. A cursor is the ts that the page starts with.
func page(form url.Values, listed []message) answer {
	if cursor := channels.MessageID(form.Get("cursor")); cursor != "" {
		start := slices.IndexFunc(listed, func(m message) bool { return m.TS == cursor })
		if start < 0 {
			return refuse("invalid_cursor")
		}
		listed = listed[start:]
	}
	limit, _ := strconv.Atoi(form.Get("limit"))
	limit = min(cmp.Or(max(limit, 0), 100), 999)
	var next channels.MessageID
	if len(listed) > limit {
		next = listed[limit].TS
		listed = listed[:limit]
	}
	if withMetadata, _ := strconv.ParseBool(form.Get("include_all_metadata")); !withMetadata {
		for i := range listed {
			listed[i].Metadata = nil
		}
	}
	return succeed(object{"messages": listed, "has_more": next != "", "response_metadata": object{"next_cursor": next}})
}

// RemoveChat deletes a channel with all that was written in it.
func (s *Server) RemoveChat(chat channels.ChatID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.chats, chat)
}
