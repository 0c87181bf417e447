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
	// Redeliver offers a message again, the way this platform does.
	Redeliver(channels.MessageID)
	// Disconnect cuts the bot's connection.
	Disconnect()
	// Deafen leaves the bot's present connection open and silent for ever.
	Deafen()
	// FailSends answers the next sends with these faults, one each.
	FailSends(...Fault)
	// Transcript is what the bot has done so far.
	Transcript() *Transcript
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
	File    string             // the name of an attached file
}

// Fault is one way for a send to fail.
type Fault struct {
	Kind       FaultKind
	RetryAfter time.Duration // for RateLimit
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
	// LostResponse posts the message and then cuts the connection.
	LostResponse
)
