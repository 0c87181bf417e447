package accounts

import (
	"context"
	"sync/atomic"
	"time"

	"roost/channels"
)

const (
	// typingDelay spares a quick answer the indicator.
	typingDelay = 200 * time.Millisecond
	// maxTyping is in how many chats at once an account shows typing. More would only meet the platforms' rate limits.
	maxTyping = 256
)

// Endpoint is the sending side of an account.
type Endpoint struct {
	Channel channels.Channel
	Pacer   *Pacer
	// Previews reports that slow answers are shown as they are written, by editing a message.
	Previews bool
	// Bot is set where each bot has its own numbering of messages.
	Bot channels.UserID

	typing atomic.Int32 // in so many chats
}

// NewEndpoint sends through a channel at a pace.
func NewEndpoint(channel channels.Channel, pace channels.Pace, streaming bool) *Endpoint {
	_, edits := channel.(channels.Editor)
	endpoint := &Endpoint{Channel: channel, Pacer: newPacer(pace), Previews: streaming && edits}
	if numberer, ok := channel.(channels.Numberer); ok {
		endpoint.Bot = numberer.NumberedFor()
	}
	return endpoint
}

// Knows reports whether the message ids that were stored under a bot's name mean the same here. Those with no name always do.
func (e *Endpoint) Knows(numberedFor channels.UserID) bool {
	return numberedFor == "" || numberedFor == e.Bot
}

// ShowTyping keeps the indicator up until stop is called. Between renewals it holds a timer, and no goroutine.
func (e *Endpoint) ShowTyping(at channels.Address, answering channels.MessageID) (stop func()) {
	typist, types := e.Channel.(channels.Typist)
	if !types {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	var renew func()
	renew = func() {
		if ctx.Err() != nil {
			return
		}
		if after := typist.Type(ctx, at, answering); after > 0 {
			time.AfterFunc(after, renew)
		}
	}
	start := time.AfterFunc(typingDelay, func() {
		if e.typing.Add(1) <= maxTyping {
			renew()
		}
	})
	return func() {
		if ctx.Err() == nil && !start.Stop() { // it has been counted, or is about to be
			e.typing.Add(-1)
		}
		cancel()
	}
}
