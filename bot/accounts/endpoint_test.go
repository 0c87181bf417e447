package accounts

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"roost/channels"
)

type countingTypist struct {
	channels.Channel
	shown atomic.Int32
}

func (c *countingTypist) Type(context.Context, channels.Address, channels.MessageID) time.Duration {
	c.shown.Add(1)
	return 0
}

func TestTypingIsShownInOnlySoManyChatsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		typist := new(countingTypist)
		endpoint := NewEndpoint(typist, channels.Pace{}, false)
		for round := int32(1); round <= 2; round++ {
			endpoint.ShowTyping(channels.Address{}, "")() // a quick answer, which is not counted
			var stops []func()
			for range maxTyping + 10 {
				stops = append(stops, endpoint.ShowTyping(channels.Address{}, ""))
			}
			time.Sleep(2 * typingDelay)
			if shown := typist.shown.Load(); shown != round*maxTyping {
				t.Errorf("after round %d, typing has been shown %d times", round, shown)
			}
			for _, stop := range stops {
				stop()
				stop()
			}
		}
	})
}
