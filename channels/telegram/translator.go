package telegram

import (
	"encoding/json"
	"fmt"
	"strings"

	"roost/channels"
)

// translator turns updates into the gateway's messages. It must not outlive a batch that
// could not be stored, since it would take that batch's edits for repeats.
type translator struct {
	me     user
	recent recent
}

// messages makes one message of each album.
func (t *translator) messages(updates batch) []channels.Message {
	type albumKey struct {
		chat, sender int64
		id           string
	}
	type openAlbum struct {
		*album
		place int // in messages
	}
	var messages []channels.Message
	albums := map[albumKey]openAlbum{}
	for _, u := range updates {
		m := u.Message
		if m == nil || m.MediaGroupID == "" || m.skipReason() != "" {
			messages = append(messages, t.translate(u)...)
			continue
		}
		key := albumKey{m.Chat.ID, m.From.ID, m.MediaGroupID}
		open, begun := albums[key]
		if !begun {
			open = openAlbum{new(album), len(messages)}
			albums[key] = open
			messages = append(messages, channels.Message{})
		}
		item := t.post(u)
		open.put(item)
		t.recent.remember(item, open.album)
		messages[open.place] = open.whole()
	}
	supergroups := updates.supergroups()
	for i := range messages {
		m := &messages[i]
		t.scope(m, supergroups[m.Address.Chat])
	}
	return messages
}

// scope keeps ids apart from those of a bot that this one has replaced. A supergroup numbers its
// messages alike for all bots, so there a message that both were offered must count as a repeat.
// Other chats' messages, and updates everywhere, are numbered for each bot.
func (t *translator) scope(m *channels.Message, inSupergroup bool) {
	bot := spell[channels.UserID](t.me.ID)
	switch {
	case !inSupergroup:
		m.Bot = bot
	case strings.HasPrefix(string(m.ID), eventPrefix):
		m.ID += channels.MessageID("-" + bot)
	}
}

// translate is for any update but an item of an album.
func (t *translator) translate(u update) []channels.Message {
	m := u.Message
	switch {
	case u.Press != nil:
		return []channels.Message{u.Press.translate(u)}
	case u.Reaction != nil:
		return u.Reaction.translate(u)
	case u.Edit != nil:
		return t.edit(u.Edit)
	case m == nil:
		return []channels.Message{u.unwanted()}
	case m.Chat.ID != 0 && (m.MovedTo != 0 || m.MovedFrom != 0):
		return []channels.Message{m.move()}
	case m.From.ID == t.me.ID:
		return nil
	}
	if reason := m.skipReason(); reason != "" {
		return []channels.Message{u.skipped(m, reason)}
	}
	post := t.post(u)
	t.recent.remember(post, nil)
	return []channels.Message{post}
}

func (t *translator) post(u update) channels.Message {
	post := u.Message.translate(t.me)
	if post.ID == "" {
		post.ID = u.eventID()
	}
	return post
}

// edit returns nothing unless a person changed the content. Telegram also reports as edits
// each move of a live location, an inline bot's changes, and changes that bots cannot see.
func (t *translator) edit(m *message) []channels.Message {
	if m.ID == 0 || m.EditDate == 0 || m.Location != nil || m.ViaBot != nil || m.skipReason() != "" {
		return nil
	}
	edited := m.translate(t.me)
	before, known := t.recent.find(edited)
	if known && before.digest == digest(edited) {
		return nil
	}
	t.recent.remember(edited, before.album)
	if before.album != nil {
		before.album.put(edited)
		edited = before.album.whole()
	}
	edited.Kind = channels.Edited
	edited.Sent = sentAt(m.EditDate)
	return []channels.Message{edited}
}

// eventPrefix begins the id of an event that has no message id of its own.
const eventPrefix = "update-"

func (u update) eventID() channels.MessageID {
	return channels.MessageID(fmt.Sprint(eventPrefix, u.ID))
}

// skipped takes the chat and sender from m, as far as m has them.
func (u update) skipped(m *message, reason string) channels.Message {
	return channels.Message{
		Kind:    channels.Skipped,
		Address: m.address(),
		ID:      u.eventID(),
		Sender:  m.sender(),
		Sent:    sentAt(m.Date),
		Reason:  reason,
	}
}

// unwanted is for a kind of update that was not asked for. Telegram still delivers those
// that were waiting before the first poll. Most have a chat and a sender, as a message does.
func (u update) unwanted() channels.Message {
	var payloads map[string]*message
	_ = json.Unmarshal(u.raw, &payloads) // what is no object has no payload
	for kind, payload := range payloads {
		if kind != "update_id" && payload != nil {
			return u.skipped(payload, "it is a kind of update that Roost does not answer ("+inWords(kind)+")")
		}
	}
	return u.skipped(new(message), "Telegram sent an empty update")
}
