package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/slack-go/slack/socketmode"

	"roost/channels"
)

const slackbot channels.UserID = "USLACKBOT"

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
}

// root is a thread's parent, as told by a reply that was also sent to the channel.
type root struct {
	Author channels.UserID `json:"user"`
}

type file struct {
	Name     string `json:"name"`
	Mimetype string `json:"mimetype"`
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

func (p post) address() channels.Address {
	address := channels.Address{Account: channels.Account{Platform: channels.Slack}, Chat: p.Chat}
	if p.isReply() {
		address.Thread = channels.ThreadID(p.Thread)
	}
	// Only message events have a channel_type, but the id of a direct chat always starts with D.
	if strings.HasPrefix(string(p.Chat), "D") {
		address.User = p.Author
	} else if !p.isReply() {
		address.Thread = channels.ThreadID(p.TS)
	}
	return address
}

// message fails only when admission needs to know the sender and Slack will not say.
func (l *listener) message(ctx context.Context, p post) (channels.Message, error) {
	author, err := l.people.find(ctx, p.Author)
	if err != nil && l.needStaff {
		return channels.Message{}, err
	}
	text, mentioned := readable(p.Text, l.self.Identity, l.people.namer(ctx))
	message := channels.Message{
		Address:   p.address(),
		ID:        channels.MessageID(p.TS),
		Sender:    channels.Sender{ID: p.Author, Name: author.name, Staff: author.isStaffOf(l.self.team)},
		Team:      l.self.team,
		Text:      text,
		Addressed: mentioned || p.isReply() && cmp.Or(p.ParentAuthor, p.Root.Author) == l.self.ID,
		Sent:      p.TS.time(),
	}
	for _, f := range p.Files {
		message.Attachments = append(message.Attachments, channels.Attachment{Kind: f.kind(), Name: f.Name})
	}
	return message, nil
}

func (f file) kind() channels.AttachmentKind {
	switch media, _, _ := strings.Cut(f.Mimetype, "/"); media {
	case "image":
		return channels.Image
	case "audio":
		return channels.Voice
	default:
		return channels.File
	}
}
