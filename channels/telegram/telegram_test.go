package telegram_test

import (
	"context"
	"testing"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/telegram"
	"roost/channels/telegram/telegramtest"
)

func TestContract(t *testing.T) {
	channeltest.Run(t, func(t *testing.T) (channeltest.Service, channels.Channel) {
		server := telegramtest.New(t)
		return server, telegram.New(telegram.Options{Token: telegramtest.Token, APIRoot: server.URL(), DeafAfter: time.Second})
	}, channeltest.Secrets(telegramtest.Token), channeltest.RepeatsAfterLostResponse(), channeltest.Lacks(channeltest.ThreadHistory))
}

func setup(tb testing.TB) (*telegramtest.Server, *telegram.Bot) {
	server := telegramtest.New(tb)
	return server, telegram.New(telegram.Options{Token: telegramtest.Token, APIRoot: server.URL() + "/"})
}

// listen calls Listen once, until the test ends.
func listen(tb testing.TB, bot *telegram.Bot, sink channels.Sink) <-chan error {
	ended := make(chan error, 1)
	go func() { ended <- bot.Listen(tb.Context(), sink) }()
	return ended
}

func awaitPolls(tb testing.TB, server *telegramtest.Server, count int) {
	tb.Helper()
	server.Transcript().Await(tb, "polls", func(a channeltest.Activity) bool { return a.Connections >= count })
}

func fromAna(text string) channeltest.Utterance {
	return channeltest.Utterance{From: "700000001", Name: "Ana", Text: text}
}

// signalSink keeps nothing, so that a benchmark measures the adapter.
type signalSink struct {
	channeltest.Sink
	accepted chan []channels.Message
}

func (s *signalSink) Accept(messages []channels.Message, _ channels.Cursors) error {
	s.accepted <- messages
	return nil
}

// BenchmarkRoundTrip covers one message in and its answer out, the stand-in's work included.
func BenchmarkRoundTrip(b *testing.B) {
	server, bot := setup(b)
	server.Unthrottle()
	sink := &signalSink{accepted: make(chan []channels.Message)}
	listen(b, bot, sink)
	b.ReportAllocs()
	for b.Loop() {
		server.Say(fromAna("hello"))
		out := channels.Outgoing{To: (<-sink.accepted)[0].Address, Part: bot.Render("Hello, **Ana**.")[0]}
		if _, err := bot.Send(context.Background(), out); err != nil {
			b.Fatal(err)
		}
	}
}
