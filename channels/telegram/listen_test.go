package telegram_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/telegram"
	"roost/channels/telegram/telegramtest"
)

func TestABatchIsConfirmedOnlyOnceStored(t *testing.T) {
	server, bot := setup(t)
	server.Say(fromAna("precious"))
	var sink channeltest.Sink
	sink.FailNext()
	if err := bot.Listen(t.Context(), &sink); !errors.Is(err, channeltest.ErrStoreDown) || server.Unconfirmed() != 1 {
		t.Fatalf("Listen = %v with %d unconfirmed, want the store's error and 1", err, server.Unconfirmed())
	}
	listen(t, bot, &sink)
	awaitPolls(t, server, 3)
	if got := sink.Now().Messages; len(got) != 1 || server.Unconfirmed() != 0 {
		t.Errorf("stored %+v with %d unconfirmed", got, server.Unconfirmed())
	}
}

func TestABacklogOfSeveralBatchesArrivesInOrder(t *testing.T) {
	server, bot := setup(t)
	for i := range 250 {
		server.Say(fromAna(fmt.Sprint(i)))
	}
	var sink channeltest.Sink
	listen(t, bot, &sink)
	for i, m := range sink.Await(t, "the backlog", func(in channeltest.Intake) bool { return len(in.Messages) == 250 }).Messages {
		if m.Text != fmt.Sprint(i) {
			t.Fatalf("message %d is %q", i, m.Text)
		}
	}
}

func TestUpdateIDsMayStartAfresh(t *testing.T) {
	t.Parallel()
	server := telegramtest.New(t)
	bot := telegram.New(telegram.Options{Token: telegramtest.Token, APIRoot: server.URL(), DeafAfter: 1900 * time.Millisecond})
	server.Say(fromAna("last week"))
	var sink channeltest.Sink
	listen(t, bot, &sink)
	awaitPolls(t, server, 3) // the second came back empty, and stands for the idle week
	server.RestartIDs()
	server.Say(fromAna("this week"))
	sink.AwaitMessage(t, "this week")
}

func TestAShortDeafAfterOutlastsTelegramsLeastHold(t *testing.T) {
	t.Parallel()
	server := telegramtest.New(t)
	bot := telegram.New(telegram.Options{Token: telegramtest.Token, APIRoot: server.URL(), DeafAfter: 2 * time.Second})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	polls := 0
	sink := &albumSink{afterFirstPoll: func() {
		polls++
		if polls == 2 { // the second was held, and came back empty
			stop()
		}
	}}
	if err := bot.Listen(ctx, sink); polls != 2 {
		t.Errorf("Listen ended after %d polls: %v", polls, err)
	}
}

func TestAWebhookIsRemovedAndItsBacklogKept(t *testing.T) {
	server, bot := setup(t)
	server.SetWebhook()
	server.Say(fromAna("waiting"))
	var sink channeltest.Sink
	listen(t, bot, &sink)
	sink.AwaitMessage(t, "waiting")
}

func TestARivalPollerIsNamed(t *testing.T) {
	server, bot := setup(t)
	ended := listen(t, bot, new(channeltest.Sink))
	awaitPolls(t, server, 2)
	listen(t, bot, new(channeltest.Sink))
	if err := <-ended; !strings.Contains(err.Error(), "another program") || channels.Classify(err).Kind != channels.Transient {
		t.Errorf("Listen = %v", err)
	}
}

func TestAnOddUpdateSpoilsOnlyItself(t *testing.T) {
	server, bot := setup(t)
	server.Say(fromAna("before"))
	server.Push("message", `"not an object"`)
	server.Push("message", `{"message_id":"x","chat":[],"from":7,"text":{}}`)
	server.Push("edited_message", inGroup(`"text":"edited"`))
	server.Push("message", inGroup(`"text":"salvaged","entities":"none"`))
	server.Say(fromAna("after"))
	server.Push("future_kind", `[1]`)
	var sink channeltest.Sink
	listen(t, bot, &sink)
	awaitPolls(t, server, 2)
	var heard []string
	for _, m := range sink.Now().Messages {
		heard = append(heard, m.Text)
	}
	if got := strings.Join(heard, " "); got != "before salvaged after" || server.Unconfirmed() != 0 {
		t.Errorf("heard %q with %d unconfirmed", got, server.Unconfirmed())
	}
}

// albumSink has the album's second photo arrive just after the first poll.
type albumSink struct {
	signalSink
	afterFirstPoll func()
}

func (s *albumSink) Alive() { s.afterFirstPoll() }

func TestAnAlbumIsStoredTogether(t *testing.T) {
	server, bot := setup(t)
	photo := func(id int) {
		server.Push("message", inGroup(fmt.Sprintf(`"message_id":%d,"media_group_id":"9","photo":[{"file_id":"f%d"}]`, id, id)))
	}
	photo(1)
	sink := &albumSink{signalSink{accepted: make(chan []channels.Message, 2)}, sync.OnceFunc(func() { photo(2) })}
	listen(t, bot, sink)
	if first := <-sink.accepted; len(first) != 1 || len(first[0].Attachments) != 2 {
		t.Errorf("stored %+v at first, want one message with both photos", first)
	}
}

func TestAnAlbumAtTheEndOfAFullBatchStaysWhole(t *testing.T) {
	t.Parallel()
	server, bot := setup(t)
	for i := range 98 {
		server.Say(fromAna(fmt.Sprint(i)))
	}
	album := fromAna("holiday")
	album.Files = make([]channeltest.File, 5)
	server.Say(album)
	var sink channeltest.Sink
	listen(t, bot, &sink)
	if got := sink.AwaitMessage(t, "holiday").Attachments; len(got) != 5 {
		t.Errorf("the album has %d of 5 files", len(got))
	}
}

func TestAWebhookIsFoundAndLeftAlone(t *testing.T) {
	server, bot := setup(t)
	server.SetWebhook()
	for range 2 {
		findings, err := bot.Examine(t.Context())
		if err != nil || len(findings) != 1 || !strings.Contains(findings[0].Problem, "webhook") || strings.Contains(fmt.Sprint(findings), telegramtest.Token) {
			t.Errorf("Examine = %+v, %v", findings, err)
		}
	}
}

func TestADownloadOverTelegramsLimitNamesIt(t *testing.T) {
	server, bot := setup(t)
	film := fromAna("a film")
	film.Files = []channeltest.File{{Name: "film.mp4", Content: make([]byte, 21<<20)}}
	server.Say(film)
	var sink channeltest.Sink
	listen(t, bot, &sink)
	err := bot.Download(t.Context(), sink.AwaitMessage(t, "a film").Attachments[0], new(strings.Builder))
	if err == nil || channels.Classify(err).Kind != channels.Refused || !strings.Contains(err.Error(), "20 MB") {
		t.Errorf("Download = %v", err)
	}
}
