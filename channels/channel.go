// Package channels is the contract between the gateway and the chat platforms.
// Each platform's adapter is a package below this one.
package channels

import (
	"context"
	"time"
)

// Channel is one bot account. Its constructor does no I/O, its methods are safe
// for concurrent use, and none of its errors holds a token.
type Channel interface {
	// Identify asks the platform who the bot is, which proves the tokens.
	Identify(ctx context.Context) (Identity, error)
	// Listen connects, catches up on what was missed, and reports messages to sink
	// in each chat's order. It returns when ctx ends or the connection fails or goes
	// deaf. The caller reconnects, with backoff, by calling it again.
	Listen(ctx context.Context, sink Sink) error
	// Render turns Markdown into the messages that carry it. It does no I/O.
	Render(markdown string) []Part
	// Send makes one attempt, whether or not Listen is running. Only the caller retries.
	Send(ctx context.Context, out Outgoing) (MessageID, error)
	// Pace is how fast Send may be called.
	Pace() Pace
}

// Identity is a bot as its platform knows it.
type Identity struct {
	ID   UserID `json:"id"`
	Name string `json:"name"`
}

// Sink is where a listening Channel reports.
type Sink interface {
	// Accept stores messages and cursors in one transaction and drops messages that it
	// has seen. The adapter acknowledges to the platform only after it returns nil.
	Accept(messages []Message, cursors Cursors) error
	// Cursors returns all the cursors stored for this account.
	Cursors() (Cursors, error)
	// Declines returns why the bot should not enter the chat to which a person has invited it, or "" if it should.
	// The invitation has an Address and a Sender. The reason is worded like that of a Skipped message.
	// If it is Addressed, a direct chat is also declined when its person would only get a pairing code.
	Declines(invitation Message) (reason string, err error)
	// Alive reports proof that the connection is receiving: a handshake, a finished
	// poll, a heartbeat's answer. It does no I/O.
	Alive()
}

// Cursors are an adapter's durable notes, such as how far it has read in each chat.
// Storing an empty value deletes its key.
type Cursors map[string]string

// Pace is a platform's limits on sending. A zero Rate means no limit.
type Pace struct {
	Account Rate // over all chats
	Direct  Rate // in one direct chat
	Group   Rate // in one group
	Edits   Rate // over all chats, where edits have a limit of their own
}

// Rate allows Burst messages at once, and after that one in each Every.
type Rate struct {
	Every time.Duration
	Burst int
}
