package telegram

import (
	"cmp"
	"strings"
	"time"
	"unicode/utf16"

	"roost/channels"
)

// longText is the length, in UTF-16 units, from which a message may be the head of a split
// paste. The limit is 4,096, and the apps back up from it to the end of a line.
const longText = 3500

// translate reports false for an update that the gateway has no use for.
func (u *update) translate(me user) (channels.Message, bool) {
	switch m := &u.Message; {
	case u.Press != nil:
		return u.Press.translate()
	case m.ID == 0 || m.Chat.ID == 0:
		return channels.Message{}, false
	case m.MovedTo != 0 || m.MovedFrom != 0:
		return m.move(), true
	default:
		return m.translate(me)
	}
}

// move is the same for the old chat's notice and the new one's, so the sink keeps only the first.
func (m *message) move() channels.Message {
	from := spell[channels.ChatID](cmp.Or(m.MovedFrom, m.Chat.ID))
	at := m.address()
	at.Chat = spell[channels.ChatID](cmp.Or(m.MovedTo, m.Chat.ID))
	return channels.Message{Kind: channels.Moved, Address: at, ID: channels.MessageID("moved-from" + from), MovedFrom: from, Sent: time.Unix(m.Date, 0)}
}

// translate reports false for anything that a person did not write.
func (m *message) translate(me user) (channels.Message, bool) {
	sender, person := m.sender()
	attachments := m.attachments()
	words, entities := m.words()
	service := words == "" && attachments == nil && m.Location == nil
	if !person || service {
		return channels.Message{}, false
	}
	translated := channels.Message{
		Address:       m.address(),
		ID:            spell[channels.MessageID](m.ID),
		Sender:        sender,
		Text:          words,
		Quote:         channels.Quote{Text: m.Quote.Text},
		Attachments:   attachments,
		Sent:          time.Unix(m.Date, 0),
		ForwardedFrom: m.Origin.author(),
		Location:      m.location(),
		MayContinue:   len(words) >= longText && len(utf16.Encode([]rune(words))) >= longText,
	}
	if m.Origin == nil { // a forward's mentions and commands are not the sender's
		translated.Text, translated.Addressed = withoutName(me, words, entities)
		if m.isCommandFor(me) {
			translated.Kind, translated.Addressed = channels.Invoked, true
		}
	}
	if earlier := m.repliesTo(); earlier != nil {
		author, _ := earlier.sender()
		whole, _ := earlier.words()
		translated.Quote = channels.Quote{Author: author.Name, Text: cmp.Or(m.Quote.Text, whole)}
		if earlier.From.ID == me.ID {
			translated.Addressed = true
		} else if quoted := earlier.attachments(); len(quoted) > 0 && quoted[0].Ref != "" { // "what is this?"
			translated.Attachments = append(translated.Attachments, quoted...)
		}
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
	return m.From.sender(), m.From.ID != 0 && !m.From.IsBot
}

func (u user) sender() channels.Sender {
	return channels.Sender{ID: spell[channels.UserID](u.ID), Name: strings.TrimSpace(u.FirstName + " " + u.LastName)}
}

// isCommandFor reports text as the menu sends it: "/command" in a private chat, else "/command@bot".
func (m *message) isCommandFor(me user) bool {
	if len(m.Entities) == 0 {
		return false
	}
	e := m.Entities[0] // a command is ASCII, so its units are bytes
	if e.Type != "bot_command" || e.Offset != 0 || e.Length <= 0 || e.Length > len(m.Text) {
		return false
	}
	_, bot, named := strings.Cut(m.Text[:e.Length], "@")
	return strings.EqualFold(bot, me.Username) || !named && m.Chat.Type == "private"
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

// author is empty for a message that is no forward.
func (o *origin) author() string {
	if o == nil {
		return ""
	}
	return cmp.Or(o.User.sender().Name, o.HiddenUser, o.SenderChat.Title, o.Channel.Title, "someone")
}
