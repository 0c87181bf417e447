package telegramtest

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf16"

	"roost/channels"
	"roost/channels/channeltest"
)

// Say implements channeltest.Service. Ids are used as they are given, so a group's may have a sign or not.
func (s *Server) Say(u channeltest.Utterance) (channels.Address, channels.MessageID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := channels.Address{Account: channels.Account{Platform: channels.Telegram}, Chat: u.Group, Thread: u.Thread}
	if u.Group == "" {
		at.Chat, at.User = channels.ChatID(u.From), u.From
	} else {
		s.groups[number(u.Group)] = true
	}
	from := user{ID: number(u.From), IsBot: u.FromBot, FirstName: cmp.Or(u.Name, "User "+string(u.From))}
	m := s.newMessage(from, number(at.Chat), number(u.Thread))

	if earlier := s.find(number(u.ReplyTo)); earlier != nil {
		quoted := *earlier
		quoted.ReplyTo = nil
		m.ReplyTo = &quoted
		if !m.InTopic && u.Group != "" {
			m.ThreadID = earlier.ID // a chain of replies, and no topic
		}
	} else if m.InTopic {
		// The bot opened every topic, which is the case most easily taken for a reply to it.
		m.ReplyTo = &message{ID: m.ThreadID, Date: m.Date, Chat: m.Chat, From: s.bot, TopicCreated: &topic{Name: "A topic"}}
	}

	text := u.Text
	if u.Mention {
		text = strings.TrimSpace("@" + Username + " " + text)
	}
	if u.File == "" {
		m.Text, m.Entities = text, findEntities(text)
	} else {
		m.Caption, m.CaptionEntities = text, findEntities(text)
		m.Document = &document{ID: "file-" + spell[string](m.ID), Name: u.File}
	}
	m.update = s.inbound.add("message", encode(m))
	return at, spell[channels.MessageID](m.ID)
}

func (s *Server) newMessage(from user, chatID, topicID int64) *message {
	m := &message{
		ID:       int64(len(s.messages) + 1),
		Date:     time.Now().Unix(),
		Chat:     chat{ID: chatID, Type: "private"},
		From:     from,
		ThreadID: topicID,
		InTopic:  topicID != 0,
	}
	if s.isGroup(chatID) {
		m.Chat.Type = "supergroup"
	}
	s.messages = append(s.messages, m)
	return m
}

func (s *Server) find(id int64) *message {
	if id < 1 || id > int64(len(s.messages)) {
		return nil
	}
	return s.messages[id-1]
}

func (s *Server) isGroup(chatID int64) bool { return chatID < 0 || s.groups[chatID] }

var commandOrMention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\B(/\w+(@\w+)?|@\w+)`) })

func findEntities(text string) []entity {
	var entities []entity
	for _, span := range commandOrMention().FindAllStringIndex(text, -1) {
		e := entity{Type: "mention", Offset: len(utf16.Encode([]rune(text[:span[0]]))), Length: span[1] - span[0]}
		if text[span[0]] == '/' {
			e.Type = "bot_command"
		}
		entities = append(entities, e)
	}
	return entities
}
