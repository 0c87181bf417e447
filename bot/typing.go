package bot

import (
	"context"
	"time"

	"roost/channels"
)

const (
	// typingDelay spares a quick answer the indicator.
	typingDelay = 200 * time.Millisecond
	// maxTyping is in how many chats at once an account shows typing. More would only be refused by the platforms' rate limits.
	maxTyping = 256
)

// showTyping keeps the indicator up until stop is called. Between renewals it holds a timer, and no goroutine.
func (a *account) showTyping(typist channels.Typist, at channels.Address, answering channels.MessageID) (stop func()) {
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
		context.AfterFunc(ctx, func() { a.typing.Add(-1) })
		if a.typing.Add(1) <= maxTyping {
			renew()
		}
	})
	return func() { start.Stop(); cancel() }
}
