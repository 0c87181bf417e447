package slacktest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
)

// workspace is the people and what they have written.
type workspace struct {
	users  map[channels.UserID]*user
	chats  map[channels.ChatID][]*message // oldest first, replies included
	lastTS int64                          // in microseconds
}

type user struct {
	ID         channels.UserID `json:"id"`
	Team       string          `json:"team_id"`
	RealName   string          `json:"real_name"`
	Restricted bool            `json:"is_restricted"`
	IsBot      bool            `json:"is_bot"`
}

type message struct {
	Type        string             `json:"type"`
	Subtype     string             `json:"subtype,omitempty"`
	TS          channels.MessageID `json:"ts"`
	Thread      channels.MessageID `json:"thread_ts,omitempty"`
	User        channels.UserID    `json:"user,omitempty"`
	BotID       string             `json:"bot_id,omitempty"`
	ParentUser  channels.UserID    `json:"parent_user_id,omitempty"`
	LatestReply channels.MessageID `json:"latest_reply,omitempty"`
	Replies     int                `json:"reply_count,omitempty"`
	Text        string             `json:"text"`
	Files       []object           `json:"files,omitempty"`
	Attachments json.RawMessage    `json:"attachments,omitempty"`
	Blocks      json.RawMessage    `json:"blocks,omitempty"`
	Metadata    json.RawMessage    `json:"metadata,omitempty"`
	Edited      object             `json:"edited,omitempty"`

	chat      channels.ChatID
	reactions []string
}

func (m *message) isReply() bool { return m.Thread != "" && m.Thread != m.TS }

func directChat(with channels.UserID) channels.ChatID { return "D" + channels.ChatID(with) }

func isDirect(chat channels.ChatID) bool { return strings.HasPrefix(string(chat), "D") }

// Say has a person write. A thread that does not exist yet is given a parent.
func (s *Server) Say(u channeltest.Utterance) (channels.Address, channels.MessageID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := s.arrive(u)
	m := &message{chat: at.Chat, Thread: channels.MessageID(u.Thread), User: u.From, Text: escape(u.Text)}
	for _, f := range u.Attached() {
		m.Subtype, m.Files = "file_share", append(m.Files, s.wireFile(s.keep(f)))
	}
	if quoted := s.find(m.chat, u.Quotes); quoted != nil {
		m.Attachments = share(s.user(quoted.User).RealName, quoted)
	}
	if u.ForwardedFrom != "" {
		m.Attachments, m.Subtype, m.Text, m.Files = share(u.ForwardedFrom, m), "", "", nil
	}
	if u.Mention {
		m.Text = "<@" + BotUser + "> " + m.Text
	}
	if u.FromBot {
		m.BotID = "B" + string(u.From)
	}
	if answered := s.find(m.chat, u.ReplyTo); answered != nil {
		m.Thread = cmp.Or(answered.Thread, answered.TS)
	}
	if m.Thread != "" {
		s.ensureParent(m.chat, m.Thread, u.From)
	}
	s.publish(m)

	at.Thread = channels.ThreadID(m.Thread)
	if !at.Direct() {
		at.Thread = channels.ThreadID(cmp.Or(m.Thread, m.TS))
	}
	return at, m.TS
}

func (w *workspace) ensureParent(chat channels.ChatID, ts channels.MessageID, author channels.UserID) {
	if w.find(chat, ts) != nil {
		return
	}
	parent := &message{Type: "message", chat: chat, TS: ts, User: author, Text: "an earlier message"}
	w.chats[chat] = append(w.chats[chat], parent)
	slices.SortStableFunc(w.chats[chat], func(a, b *message) int { return cmp.Compare(instant(a.TS), instant(b.TS)) })
}

// SayRaw is Say for content that an Utterance cannot hold. Blocks and attachments are JSON, and may be empty.
func (s *Server) SayRaw(u channeltest.Utterance, blocks, attachments string) channels.MessageID {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := &message{
		chat: s.arrive(u).Chat, Thread: channels.MessageID(u.Thread), User: u.From, Text: u.Text,
		Blocks: json.RawMessage(blocks), Attachments: json.RawMessage(attachments),
	}
	s.publish(m)
	return m.TS
}

// stamp gives a timestamp that is later than all before it.
func (w *workspace) stamp() channels.MessageID {
	w.lastTS = max(time.Now().UnixMicro(), w.lastTS+1)
	return channels.MessageID(fmt.Sprintf("%d.%06d", w.lastTS/1e6, w.lastTS%1e6))
}

// arrive introduces an utterance's author, and gives the top level of its chat.
func (s *Server) arrive(u channeltest.Utterance) channels.Address {
	author := s.user(u.From)
	author.RealName = cmp.Or(u.Name, author.RealName)
	author.IsBot = u.FromBot
	at := channels.Address{Account: channels.Account{Platform: channels.Slack}, Chat: u.Group}
	if u.Group == "" {
		at.Chat, at.User = directChat(u.From), u.From
	}
	return at
}

func escape(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
}

func share(author string, m *message) json.RawMessage {
	return encode([]object{{"is_share": true, "is_msg_unfurl": true, "author_name": author, "text": m.Text, "files": m.Files}})
}

// MarkGuest makes a user a guest of the workspace.
func (s *Server) MarkGuest(id channels.UserID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.user(id).Restricted = true
}

// MarkOutsider makes a user a full member of another workspace, met in a shared channel.
func (s *Server) MarkOutsider(id channels.UserID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.user(id).Team = "T0OUTSIDE"
}

func (w *workspace) user(id channels.UserID) *user {
	if w.users[id] == nil {
		w.users[id] = &user{ID: id, Team: Team}
	}
	return w.users[id]
}

func (w *workspace) find(chat channels.ChatID, ts channels.MessageID) *message {
	for _, m := range slices.Backward(w.chats[chat]) {
		if m.TS == ts {
			return m
		}
	}
	return nil
}

// publish stamps a message, files it and tells the app. Its thread, if any, must exist.
func (s *Server) publish(m *message) {
	m.Type = "message"
	m.TS = s.stamp()
	if m.Thread != "" {
		parent := s.find(m.chat, m.Thread)
		parent.Thread, parent.LatestReply, m.ParentUser = parent.TS, m.TS, parent.User
		parent.Replies++
	}
	s.chats[m.chat] = append(s.chats[m.chat], m)
	s.announce(m, 0)
}

func (*Server) authTest(url.Values) answer {
	return succeed(object{"user": BotName, "user_id": BotUser, "bot_id": botID, "team_id": Team})
}

func (s *Server) userInfo(form url.Values) answer {
	user := s.users[channels.UserID(form.Get("user"))]
	if user == nil {
		return refuse("user_not_found")
	}
	return succeed(object{"user": user})
}

// conversationInfo calls the channel C1 "room-c1".
func (s *Server) conversationInfo(form url.Values) answer {
	chat := form.Get("channel")
	if s.chats[channels.ChatID(chat)] == nil {
		return refuse("channel_not_found")
	}
	return succeed(object{"channel": object{"id": chat, "name": "room-" + strings.ToLower(chat)}})
}

func (s *Server) openConversation(form url.Values) answer {
	with := channels.UserID(form.Get("users"))
	if with == "" {
		return refuse("users_list_not_supplied")
	}
	return succeed(object{"channel": object{"id": directChat(s.user(with).ID)}})
}
