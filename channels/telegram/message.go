package telegram

import (
	"cmp"
	"strings"
	"time"

	"roost/channels"
)

// translate reports false for anything that a person did not write.
func (m *message) translate(me user) (channels.Message, bool) {
	sender, person := m.sender()
	attachments := m.attachments()
	words, entities := m.words()
	service := words == "" && attachments == nil
	if !person || service || m.ID == 0 || m.Chat.ID == 0 {
		return channels.Message{}, false
	}
	translated := channels.Message{
		Address:     m.address(),
		ID:          spell[channels.MessageID](m.ID),
		Sender:      sender,
		Quote:       channels.Quote{Text: m.Quote.Text},
		Attachments: attachments,
		Sent:        time.Unix(m.Date, 0),
	}
	translated.Text, translated.Addressed = withoutName(me, words, entities)
	if earlier := m.repliesTo(); earlier != nil {
		author, _ := earlier.sender()
		whole, _ := earlier.words()
		translated.Quote = channels.Quote{Author: author.Name, Text: cmp.Or(m.Quote.Text, whole)}
		translated.Addressed = translated.Addressed || earlier.From.ID == me.ID
	}
	return translated, true
}

func (m *message) address() channels.Address {
	at := channels.Address{Account: channels.Account{Platform: channels.Telegram}, Chat: spell[channels.ChatID](m.Chat.ID)}
	if m.Chat.Type == "private" {
		at.User = channels.UserID(at.Chat)
	}
	if m.InTopic { // a mere chain of replies has a thread id too
		at.Thread = spell[channels.ThreadID](m.ThreadID)
	}
	return at
}

func (m *message) sender() (sender channels.Sender, person bool) {
	// Someone who writes as a group or a channel comes with a placeholder in From
	// that all such people share. The chat's id is negative, so it is no user's.
	if as := m.SenderChat; as != nil {
		return channels.Sender{ID: spell[channels.UserID](as.ID), Name: cmp.Or(m.AuthorSignature, as.Title)}, !m.AutomaticForward
	}
	name := strings.TrimSpace(m.From.FirstName + " " + m.From.LastName)
	return channels.Sender{ID: spell[channels.UserID](m.From.ID), Name: name}, m.From.ID != 0 && !m.From.IsBot
}

func (m *message) words() (string, []entity) {
	if m.Text != "" {
		return m.Text, m.Entities
	}
	return m.Caption, m.CaptionEntities
}

// repliesTo leaves out the notice that opened a topic, to which everything in the topic seems to reply.
func (m *message) repliesTo() *message {
	if m.ReplyTo == nil || m.ReplyTo.TopicCreated {
		return nil
	}
	return m.ReplyTo
}

func (m *media) attachments() []channels.Attachment {
	named := cmp.Or(m.Document, m.Audio, m.Video)
	switch {
	case bool(m.Photo):
		return []channels.Attachment{{Kind: channels.Image}}
	case bool(m.Voice):
		return []channels.Attachment{{Kind: channels.Voice}}
	case named != nil:
		return []channels.Attachment{{Kind: channels.File, Name: named.Name}}
	case bool(m.VideoNote || m.Sticker || m.Poll || m.Checklist || m.Contact || m.Location || m.Dice || m.Game || m.Story || m.PaidMedia):
		return []channels.Attachment{{Kind: channels.Other}}
	}
	return nil
}
