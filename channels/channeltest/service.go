// Package channeltest holds what the platforms' stand-in servers share, and the
// contract that every adapter must pass against its own.
package channeltest

import (
	"time"

	"roost/channels"
)

// Service is a stand-in for one platform, as seen by one bot. It serves on
// loopback until the test that made it ends.
type Service interface {
	// URL is the account's apiRoot.
	URL() string
	// Say has a person write a message, whether or not the bot is connected, and
	// returns the address at which the answer must appear.
	Say(Utterance) (channels.Address, channels.MessageID)
	// Press has a person press a button on a post as they last saw it, so a button that
	// has since been removed can be pressed too. Slack and Discord need the bot connected.
	Press(by channels.UserID, on Post, label string)
	// Invoke has a person give the utterance's Text, such as "/new now", as a native command,
	// and returns the address at which the answer must appear. Slack allows none in a thread,
	// so there it is given in the chat itself. On Discord, Invoke waits for it to be registered.
	Invoke(Utterance) channels.Address
	// Redeliver offers a message again, the way this platform does.
	Redeliver(channels.MessageID)
	// Disconnect cuts the bot's connection.
	Disconnect()
	// Deafen leaves the bot's present connection open and silent for ever.
	Deafen()
	// FailSends answers the next sends and uploads with these faults, one each.
	FailSends(...Fault)
	// FailEdits answers the next edits with these faults, one each.
	FailEdits(...Fault)
	// Misconfigure makes the platform's commonest mistake: privacy mode, a scope or an intent.
	Misconfigure()
	// Transcript is what the bot has done so far.
	Transcript() *Transcript
}

// Responder is a Service on which people can also act on a message.
type Responder interface {
	// Amend has the author of a message from Say replace its text.
	Amend(id channels.MessageID, text string)
	// React has a person put a Unicode emoji on one of the bot's posts.
	React(by channels.UserID, on Post, emoji string)
	// Unreact has them take it back.
	Unreact(by channels.UserID, on Post, emoji string)
}

// Mover is a Service whose chats can change their ids.
type Mover interface {
	Migrate(from, to channels.ChatID)
}

// Utterance is a message that a person writes. Ids are digits, which suit every stand-in.
type Utterance struct {
	From    channels.UserID
	Name    string
	Group   channels.ChatID // empty for a direct message
	Thread  channels.ThreadID
	Text    string
	Mention bool               // the text starts with a mention of the bot
	ReplyTo channels.MessageID // one of the bot's posts
	FromBot bool               // the author is another bot
	File    string             // short for one of Files with this name, which is also its content
	Files   []File             // Text is their caption
	// Quotes is anyone's earlier message in the chat: replied to or, on Slack, shared.
	Quotes        channels.MessageID
	ForwardedFrom string             // who wrote Text and Files, if the person only passes them on
	Location      *channels.Location // sent in place of Text, on Telegram only
}

// Attached lists all the utterance's files.
func (u Utterance) Attached() []File {
	if u.File == "" {
		return u.Files
	}
	return append([]File{{Name: u.File, Content: []byte(u.File)}}, u.Files...)
}

// Fault is one way for a send or an edit to fail.
type Fault struct {
	Kind       FaultKind
	RetryAfter time.Duration // for RateLimit
}

// Faults are those that a stand-in has in store.
type Faults []Fault

// Next takes the first, if there is one.
func (f *Faults) Next() (Fault, bool) {
	if len(*f) == 0 {
		return Fault{}, false
	}
	first := (*f)[0]
	*f = (*f)[1:]
	return first, true
}

// FaultKind selects a Fault.
type FaultKind int

const (
	// Outage is a 502, with nothing posted.
	Outage FaultKind = iota
	// RateLimit is a 429.
	RateLimit
	// ChatGone is the platform's final refusal.
	ChatGone
	// LostResponse does what was asked and then cuts the connection.
	LostResponse
)
