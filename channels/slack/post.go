package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	slackapi "github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"roost/channels"
)

const (
	slackbot channels.UserID = "USLACKBOT"
	// longText is the length from which a post may be the head of a paste that Slack split at 4,000.
	longText = 3500
)

// post is what a message event, its app_mention twin and a history entry have in
// common. Judging by these fields alone makes every copy come out the same.
type post struct {
	Chat         channels.ChatID `json:"channel"`
	TS           timestamp       `json:"ts"`
	Thread       timestamp       `json:"thread_ts"`
	Subtype      string          `json:"subtype"`
	Author       channels.UserID `json:"user"`
	BotID        string          `json:"bot_id"`
	ParentAuthor channels.UserID `json:"parent_user_id"`
	Root         root            `json:"root"`
	Text         string          `json:"text"`
	Files        []file          `json:"files"`
	Cards        []card          `json:"attachments"`
}

// root is a thread's parent, as told by a reply that was also sent to the channel.
type root struct {
	Author channels.UserID `json:"user"`
}

// card is what Slack calls an attachment: a link's preview or, if Shared, another message.
type card struct {
	Shared bool   `json:"is_share"`
	Author string `json:"author_name"`
	Text   string `json:"text"`
	Files  []file `json:"files"`
}

// postIn finds the new post in an envelope, if there is one.
func postIn(envelope socketmode.Request) (post, bool) {
	var payload struct {
		Event struct {
			post
			Type   string    `json:"type"`
			Edited *struct{} `json:"edited"` // editing a mention fires app_mention again
		} `json:"event"`
	}
	if envelope.Type != socketmode.RequestTypeEventsAPI || json.Unmarshal(envelope.Payload, &payload) != nil {
		return post{}, false
	}
	event := payload.Event
	isPost := event.Type == "message" || event.Type == "app_mention"
	return event.post, isPost && event.Edited == nil && event.Chat != "" && event.TS != ""
}

// byPerson rules out bots, edits, deletions, joins and the like.
func (p post) byPerson(self installation) bool {
	switch p.Subtype {
	case "", "file_share", "thread_broadcast", "me_message":
		return p.BotID == "" && p.Author != "" && p.Author != self.ID && p.Author != slackbot
	default:
		return false
	}
}

// isReply is false for a thread's parent, which history lists as a member of its own thread.
func (p post) isReply() bool { return p.Thread != "" && p.Thread != p.TS }

// parent is empty at the top level.
func (p post) parent() timestamp {
	if p.isReply() {
		return p.Thread
	}
	return ""
}

func addressOf(chat channels.ChatID, thread timestamp, person channels.UserID) channels.Address {
	address := channels.Address{Account: channels.Account{Platform: channels.Slack}, Chat: chat, Thread: channels.ThreadID(thread)}
	// Only message events have a channel_type, but the id of a direct chat always starts with D.
	if strings.HasPrefix(string(chat), "D") {
		address.User = person
	}
	return address
}

// address is, in a channel, always a thread.
func (p post) address() channels.Address {
	address := addressOf(p.Chat, p.parent(), p.Author)
	if !address.Direct() && !p.isReply() {
		address.Thread = channels.ThreadID(p.TS)
	}
	return address
}

// sender fails only when admission needs to know the person and Slack will not say.
func (l *listener) sender(ctx context.Context, id channels.UserID) (channels.Sender, error) {
	person, err := l.people.find(ctx, id)
	if err != nil && l.needStaff {
		return channels.Sender{}, err
	}
	return channels.Sender{ID: id, Name: person.name, Staff: person.isStaffOf(l.self.team)}, nil
}

// message fails as sender does.
func (l *listener) message(ctx context.Context, p post) (channels.Message, error) {
	sender, err := l.sender(ctx, p.Author)
	if err != nil {
		return channels.Message{}, err
	}
	nameOf := l.people.namer(ctx)
	text, mentioned := readable(p.Text, l.self.Identity, nameOf)
	message := channels.Message{
		Address:     p.address(),
		ID:          channels.MessageID(p.TS),
		Sender:      sender,
		Team:        l.self.team,
		Text:        text,
		Addressed:   mentioned || p.isReply() && cmp.Or(p.ParentAuthor, p.Root.Author) == l.self.ID,
		Sent:        p.TS.time(),
		MayContinue: utf8.RuneCountInString(p.Text) >= longText,
	}
	files := p.Files
	if i := slices.IndexFunc(p.Cards, func(c card) bool { return c.Shared }); i >= 0 {
		shared := p.Cards[i]
		files = slices.Concat(files, shared.Files)
		words, _ := readable(shared.Text, l.self.Identity, nameOf)
		// Sharing is Slack's one way both to forward and to quote. Words of the sender's own make it a quote.
		if author := cmp.Or(shared.Author, "someone"); text == "" {
			message.ForwardedFrom, message.Text = author, words
		} else {
			message.Quote = channels.Quote{Author: author, Text: words}
		}
	}
	for _, f := range files {
		message.Attachments = append(message.Attachments, f.attachment())
	}
	return message, nil
}

func postOf(chat channels.ChatID, entry slackapi.Message) post {
	p := post{
		Chat: chat, TS: timestamp(entry.Timestamp), Thread: timestamp(entry.ThreadTimestamp),
		Subtype: entry.SubType, Author: channels.UserID(entry.User), BotID: entry.BotID,
		ParentAuthor: channels.UserID(entry.ParentUserId), Text: entry.Text, Files: filesOf(entry.Files),
	}
	if entry.Root != nil {
		p.Root.Author = channels.UserID(entry.Root.User)
	}
	for _, a := range entry.Attachments {
		p.Cards = append(p.Cards, card{Shared: a.IsShare, Author: a.AuthorName, Text: a.Text, Files: filesOf(a.Files)})
	}
	return p
}
