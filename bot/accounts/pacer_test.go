package accounts

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"roost/channels"
)

func TestPacer(t *testing.T) {
	var (
		ana, ben = channels.Address{User: "ana"}, channels.Address{User: "ben"}
		group    = channels.Address{Chat: "group"}
		thread   = channels.Address{Chat: "group", Thread: "7"}
		byChat   = channels.Pace{Direct: channels.Rate{Every: time.Second, Burst: 2}, Group: channels.Rate{Every: 3 * time.Second, Burst: 1}}
		overall  = channels.Pace{Account: channels.Rate{Every: time.Second, Burst: 2}}
	)
	for name, c := range map[string]struct {
		pace  channels.Pace
		sends []channels.Address
		want  string
	}{
		"no limits":                       {channels.Pace{}, []channels.Address{ana, ana, group, group}, "[0s 0s 0s 0s]"},
		"a burst and then a steady rate":  {byChat, []channels.Address{ana, ana, ana, ana}, "[0s 0s 1s 2s]"},
		"each chat has its own allowance": {byChat, []channels.Address{ana, ana, ben, ben, group}, "[0s 0s 0s 0s 0s]"},
		"threads share their group's":     {byChat, []channels.Address{group, thread, group}, "[0s 3s 6s]"},
		"all chats share the account's":   {overall, []channels.Address{ana, ben, group, thread}, "[0s 0s 1s 2s]"},
	} {
		synctest.Test(t, func(t *testing.T) {
			p, began := newPacer(c.pace), time.Now()
			var times []time.Duration
			for _, to := range c.sends {
				mustAwait(t, p, to)
				times = append(times, time.Since(began))
			}
			if fmt.Sprint(times) != c.want {
				t.Errorf("%s: sent at %s, want %s", name, times, c.want)
			}
		})
	}
}

func mustAwait(t *testing.T, p *Pacer, to channels.Address) {
	t.Helper()
	if err := p.Wait(t.Context(), to); err != nil {
		t.Fatal(err)
	}
}

func TestAWaitingChatHoldsUpNoOtherAndCanGiveUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPacer(channels.Pace{Account: channels.Rate{Every: time.Minute, Burst: 2}, Group: channels.Rate{Every: time.Hour, Burst: 1}})
		began, busy := time.Now(), channels.Address{Chat: "busy"}
		mustAwait(t, p, busy)
		ctx, cancel := context.WithCancel(t.Context())
		waited := make(chan error)
		go func() { waited <- p.Wait(ctx, busy) }()
		synctest.Wait()
		mustAwait(t, p, channels.Address{Chat: "other"})
		cancel()
		if err := <-waited; !errors.Is(err, context.Canceled) || time.Since(began) != 0 {
			t.Errorf("%v after %s", err, time.Since(began))
		}
	})
}

func TestThePacerForgetsOnlyChatsThatHaveRested(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPacer(channels.Pace{Direct: channels.Rate{Every: time.Second, Burst: 1}, Group: channels.Rate{Every: time.Hour, Burst: 1}})
		began, group := time.Now(), channels.Address{Chat: "group"}
		mustAwait(t, p, group)
		for i := range 1000 {
			mustAwait(t, p, channels.Address{User: channels.UserID(fmt.Sprint(i))})
			time.Sleep(time.Second)
		}
		if mustAwait(t, p, group); len(p.chats) > 100 || time.Since(began).Round(time.Second) != time.Hour {
			t.Errorf("%d chats are kept, and the group sent again after %s", len(p.chats), time.Since(began))
		}
	})
}
