package discord

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"roost/channels"
)

const (
	// longText is the length from which a message may be the head of a paste that was split at 2,000.
	longText = 1750
	// forwardAuthor stands for the author of a forwarded message, whom Discord does not name.
	forwardAuthor = "someone"
)

// envelope says who did something, and where. It alone decides whether an address is direct.
func envelope(place channel, person user, membership member) channels.Message {
	out := channels.Message{
		Address: channels.Address{Account: channels.Account{Platform: channels.Discord}, Chat: place.ID},
		Sender:  channels.Sender{ID: person.ID, Name: cmp.Or(membership.Nick, person.name()), Roles: membership.Roles},
		Guild:   place.Guild,
	}
	switch {
	case place.isDirect():
		out.Address.User = person.ID
	case place.Type.isThread() && place.Parent != "":
		out.Address.Chat = place.Parent
		out.Address.Thread = channels.ThreadID(place.ID)
	}
	return out
}

// skip turns an envelope into the report of an event that needs no answer.
func skip(out channels.Message, reason string) channels.Message {
	out.Kind = channels.Skipped
	out.Reason = reason
	return out
}

func (m *message) envelope(place channel, author member) channels.Message {
	out := envelope(place, m.Author, author)
	out.ID = m.ID.messageID()
	out.Sent = m.ID.time()
	return out
}

func (m *message) translate(place channel, author member, n names) channels.Message {
	out := m.envelope(place, author)
	out.Text = m.ownWords(place, n)
	out.Addressed = n.callsBot(m)
	out.MayContinue = utf8.RuneCountInString(m.Content) >= longText
	out.Attachments = m.downloads()
	for _, name := range m.unreadable() {
		out.Attachments = append(out.Attachments, channels.Unreadable(name))
	}

	switch {
	case len(m.Snapshots) > 0 && out.Text == "":
		out.ForwardedFrom = forwardAuthor
		out.Text = m.forwardedWords(n)
	case len(m.Snapshots) > 0:
		out.Quote = channels.Quote{Author: forwardAuthor, Text: m.forwardedWords(n)}
	case m.RepliesTo != nil:
		out.Quote = m.RepliesTo.quote(n)
		if m.RepliesTo.Author.ID == n.bot.ID {
			out.Addressed = true
		} else { // the reply may be a question about these files
			out.Attachments = append(out.Attachments, m.RepliesTo.downloads()...)
		}
	}
	if m.Content == "" && out.Text == "" && len(out.Attachments) == 0 {
		out.Attachments = []channels.Attachment{channels.Unreadable("message with no readable content")}
	}
	return out
}

// ownWords is a message's text without what it forwards, and without a leading call of the bot.
func (m *message) ownWords(place channel, n names) string {
	content := n.spell(n.trimCall(m.Content), m.Mentions)
	shown := *m
	if strings.HasPrefix(content, "/") && !m.Author.Bot {
		shown.Embeds = nil // a link's preview is no argument of a command
	}
	return join("\n\n", m.forumTitle(place), content, n.spell(shown.extras(), m.Mentions))
}

// forumTitle is the title of the forum post that m opens, if any. Only such a message has its own channel's id.
func (m *message) forumTitle(place channel) string {
	if m.ID.String() != string(m.Channel) {
		return ""
	}
	return prefixed("# ", place.Name)
}

// words is all the text that a message shows.
func (m *message) words(n names) string {
	return join("\n\n", n.spell(m.Content, m.Mentions), n.spell(m.extras(), m.Mentions), m.forwardedWords(n))
}

func (m *message) forwardedWords(n names) string {
	var parts []string
	for _, forwarded := range m.Snapshots {
		parts = append(parts, forwarded.Message.words(n))
	}
	return join("\n\n", parts...)
}

func (m *message) quote(n names) channels.Quote {
	unreadable := caption("unreadable", strings.Join(m.unreadable(), ", "))
	return channels.Quote{Author: m.Author.name(), Text: join("\n\n", m.words(n), unreadable)}
}
