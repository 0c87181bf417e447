package telegram_test

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
)

func TestSendMendsWhatItCan(t *testing.T) {
	group := channels.Address{Chat: "-100"}
	hello := channels.Part{Markup: "<b>hello</b>", Plain: "hello"}
	broken := func(markup string) channels.Outgoing {
		return channels.Outgoing{To: group, Part: channels.Part{Markup: markup, Plain: "a <b> c"}}
	}
	plain := channeltest.Post{Chat: "-100", Text: "a <b> c", Raw: "a <b> c"}
	bold := channeltest.Post{Chat: "-100", Text: "hello", Raw: hello.Markup}
	for name, test := range map[string]struct {
		out  channels.Outgoing
		want channeltest.Post
	}{
		"unknown tag":          {broken("a<br>c"), plain},
		"unclosed tag":         {broken("<b>a"), plain},
		"crossed tags":         {broken("<b><i>a</b></i>"), plain},
		"bare bracket":         {broken("a < c"), plain},
		"nothing but markup":   {broken("<b></b>"), plain},
		"too much markup":      {broken(strings.Repeat("<strong>a</strong>", 2000)), plain},
		"General topic":        {channels.Outgoing{To: channels.Address{Chat: "-100", Thread: "1"}, Part: hello}, bold},
		"deleted reply target": {channels.Outgoing{To: group, Part: hello, ReplyTo: "999"}, bold},
		"migrated group":       {channels.Outgoing{To: channels.Address{Chat: "-5"}, Part: hello}, bold},
	} {
		t.Run(name, func(t *testing.T) {
			server, bot := setup(t)
			server.Migrate("-5", "-100")
			id, err := bot.Send(t.Context(), test.out)
			test.want.ID = id
			if posts := server.Transcript().Now().Posts; err != nil || len(posts) != 1 || !reflect.DeepEqual(posts[0], test.want) {
				t.Errorf("Send: %v; posts %+v, want %+v", err, posts, test.want)
			}
		})
	}
}

func TestWhatCannotBeMendedIsRefused(t *testing.T) {
	server, bot := setup(t)
	at, _ := server.Say(fromAna("hi"))
	long := strings.Repeat("a", 4097)
	_, err := bot.Send(t.Context(), channels.Outgoing{To: at, Part: channels.Part{Markup: long, Plain: long}})
	if err == nil || channels.Classify(err).Kind != channels.Refused || !strings.Contains(err.Error(), "too long") {
		t.Errorf("Send = %v", err)
	}
}

func TestThePaceIsWithinTelegramsAndFarMoreIsThrottled(t *testing.T) {
	_, bot := setup(t)
	sendTo := func(chat int) error {
		_, err := bot.Send(t.Context(), channels.Outgoing{To: channels.Address{Chat: channels.ChatID(fmt.Sprint(chat))}, Part: channels.Part{Markup: "hi"}})
		return err
	}
	pace := bot.Pace()
	for i := range pace.Account.Burst {
		if err := sendTo(-1 - i/pace.Group.Burst); err != nil {
			t.Fatalf("send %d: %v", i, err)
		}
	}
	for range 100 {
		if err := sendTo(-1); err != nil {
			if failure := channels.Classify(err); failure.Kind != channels.Throttled || failure.RetryAfter == 0 {
				t.Errorf("%+v", *failure)
			}
			return
		}
	}
	t.Error("a flood was never throttled")
}

func TestConnectionsAreReused(t *testing.T) {
	const senders, rounds = 100, 5
	server, bot := setup(t)
	server.Unthrottle()
	at, _ := server.Say(fromAna("hi"))
	out := channels.Outgoing{To: at, Part: channels.Part{Markup: strings.Repeat("a", 4096)}}
	for range rounds {
		var burst sync.WaitGroup
		for range senders {
			burst.Go(func() {
				if _, err := bot.Send(t.Context(), out); err != nil {
					t.Error(err)
				}
			})
		}
		burst.Wait()
	}
	// A dial begun for a send that then finds an idle connection is the only excess.
	if dials := server.Dials(); dials > 2*senders {
		t.Errorf("%d connections for %d sends at a time", dials, senders)
	}
}
