package telegram

import (
	"cmp"
	"slices"
	"strings"

	"roost/channels"
)

// content returns all of a message's words but its location and buttons. If nothing
// can be read, it attaches a note of that.
func (r *reader) content(m *message) string {
	text := r.text(m.Text, m.Entities)
	rich := r.blocks(m.Rich.Blocks, "\n\n")
	card := r.media(&m.media)
	caption := r.text(m.Caption, m.CaptionEntities)

	// A caption does not count, since it only accompanies the content.
	known := m.Text != "" || rich != "" || card != "" || len(r.attachments) > 0 || m.place() != nil ||
		len(m.Rich.Blocks) > 0 && r.named
	switch {
	case !known:
		r.attach(channels.Unreadable(m.unknownKind()))
	case m.damaged:
		r.attach(channels.Unreadable("part of the message"))
	}
	words := joined("\n\n", text, rich, caption, card)
	return joined("\n", words, m.Preview.beyond(words))
}

// beyond gives the preview's address if the words lack it. The apps can preview any page.
func (p linkPreview) beyond(words string) string {
	_, address, _ := strings.Cut(p.URL, "://")
	if p.Disabled || strings.Contains(words, strings.TrimSuffix(cmp.Or(address, p.URL), "/")) {
		return ""
	}
	return "[Link preview: " + p.URL + "]"
}

// buttons lists those under a forward, or under a message sent through an inline bot.
func (m *message) buttons() string {
	var labels []string
	for _, button := range slices.Concat(m.ReplyMarkup.Rows...) {
		label := linked(button.Text, cmp.Or(button.URL, button.Login.URL, button.WebApp.URL))
		if button.Copy.Text != "" {
			label += " (copies " + codeSpan(button.Copy.Text) + ")"
		}
		labels = append(labels, label)
	}
	if len(labels) == 0 {
		return ""
	}
	return "[Buttons: " + strings.Join(labels, " | ") + "]"
}

// quoted is what a message replies to.
type quoted struct {
	channels.Quote
	byBot bool
	files []channels.Attachment
}

func (m *message) quoted(me user) quoted {
	var (
		q     quoted
		r     reader
		whole string
	)
	part := cmp.Or(formatted(m.Quote.Text, m.Quote.Entities), m.quotedItem())
	switch {
	case m.ExternalReply != nil:
		external := m.ExternalReply
		q.Author = external.Origin.author()
		q.byBot = external.Origin.User.ID == me.ID
		part = joined("\n", part, r.media(&external.media), placeText(external.place()), external.Preview.beyond(part))
		whole = "[A message in another chat]"
	case m.ReplyToStory != nil:
		q.Author = cmp.Or(m.ReplyToStory.Chat.Title, m.ReplyToStory.Chat.FirstName)
		r.attach(channels.Unreadable("story"))
	// Everything in a topic seems to reply to the notice that opened it.
	case m.ReplyTo != nil && m.ReplyTo.notice() == "":
		earlier := m.ReplyTo
		q.Author = earlier.sender().Name
		q.byBot = earlier.From.ID == me.ID
		whole = joined("\n", r.content(earlier), placeText(earlier.place()))
		if !q.byBot {
			whole = joined("\n", whole, earlier.buttons())
		}
		if earlier.Origin != nil {
			whole = joined("\n", "[Forwarded from "+earlier.Origin.author()+"]", whole)
		}
	}
	q.Text = cmp.Or(part, whole)
	for _, a := range r.attachments {
		switch {
		case a.Ref == "":
			q.Text = joined("\n", q.Text, "[Not readable: "+a.Name+"]")
		case q.byBot:
			q.Text = joined("\n", q.Text, "[File: "+a.Name+"]")
		default:
			q.files = append(q.files, a) // the reply may ask "what is this?"
		}
	}
	return q
}

// quotedItem is the one task or poll option that a message replies to, or "".
func (m *message) quotedItem() string {
	if m.ReplyTo == nil {
		return ""
	}
	if list := m.ReplyTo.Checklist; list != nil && m.ReplyToTaskID != 0 {
		for _, task := range list.Tasks {
			if task.ID == m.ReplyToTaskID {
				return "[Task in the checklist " + list.Title + "] " + formatted(task.Text, task.Entities)
			}
		}
	}
	if p := m.ReplyTo.Poll; p != nil && m.ReplyToOptionID != "" {
		for i := range p.Options {
			if p.Options[i].ID == m.ReplyToOptionID {
				return "[Option in the poll " + p.Question + "] " + p.Options[i].Text
			}
		}
	}
	return ""
}
