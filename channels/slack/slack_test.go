package slack_test

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/slack"
	"roost/channels/slack/slacktest"
)

func TestContract(t *testing.T) {
	t.Parallel()
	channeltest.Run(t, func(t *testing.T) (channeltest.Service, channels.Channel) {
		s := newScene(t, slack.Options{DeafAfter: time.Second})
		return s.server, s.bot
	}, channeltest.Secrets(slacktest.BotToken, slacktest.AppToken), channeltest.Lacks(channeltest.CommandMenu, channeltest.Moves, channeltest.Locations))
}

// scene is a bot, its Slack and its store.
type scene struct {
	*testing.T
	server *slacktest.Server
	bot    *slack.Bot
	sink   channeltest.Sink
	ended  chan error // what the latest Listen returned
}

func newScene(t *testing.T, options slack.Options) *scene {
	server := slacktest.New(t)
	options.APIRoot = server.URL()
	options.BotToken = cmp.Or(options.BotToken, slacktest.BotToken)
	options.AppToken = cmp.Or(options.AppToken, slacktest.AppToken)
	return &scene{T: t, server: server, bot: slack.New(options)}
}

// listen calls Listen once, and waits for it to connect.
func (s *scene) listen() (stop func()) {
	s.Helper()
	before := s.sink.Now().Alive
	ctx, cancel := context.WithCancel(s.Context())
	ended := make(chan error, 1)
	s.ended = ended
	var running sync.WaitGroup
	running.Go(func() { ended <- s.bot.Listen(ctx, &s.sink) })
	stop = func() {
		cancel()
		running.Wait()
	}
	s.Cleanup(stop)
	s.sink.Await(s, "a connection", func(in channeltest.Intake) bool { return in.Alive > before })
	return stop
}

func dm(text string) channeltest.Utterance {
	return channeltest.Utterance{From: "U1", Name: "Ana", Text: text}
}

func inChannel(thread channels.ThreadID, text string) channeltest.Utterance {
	return channeltest.Utterance{From: "U1", Name: "Ana", Group: "C1", Thread: thread, Text: text}
}

func (s *scene) hear(u channeltest.Utterance) channels.Message {
	s.Helper()
	s.server.Say(u)
	return s.sink.AwaitMessage(s, u.Text)
}

func (s *scene) await(what string, done func() bool) {
	s.Helper()
	s.server.Transcript().Await(s, what, func(channeltest.Activity) bool { return done() })
}

func (s *scene) awaitAcks() {
	s.Helper()
	s.await("every ack", func() bool { return s.server.Unacked() == 0 })
}

func (s *scene) heardExactly(texts ...string) {
	s.Helper()
	var heard []string
	for _, m := range s.sink.Await(s, "all the messages", func(in channeltest.Intake) bool { return len(in.Messages) >= len(texts) }).Messages {
		heard = append(heard, m.Text)
	}
	if !slices.Equal(heard, texts) {
		s.Errorf("heard %q, want %q", heard, texts)
	}
}

func (s *scene) cursors() channels.Cursors {
	cursors, _ := s.sink.Cursors()
	return cursors
}

func wantFailure(t *testing.T, err error, kind channels.FailureKind, words string) {
	t.Helper()
	if err == nil || channels.Classify(err).Kind != kind || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a failure of kind %d that says %q", err, kind, words)
	}
}

func TestBadTokensNameTheFix(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		options slack.Options
		fix     string
	}{
		"wrong bot token":        {slack.Options{BotToken: "xoxb-hunter2"}, "set botToken"},
		"wrong app token":        {slack.Options{AppToken: "xapp-hunter2"}, "set appToken"},
		"bot token in its stead": {slack.Options{AppToken: slacktest.BotToken}, "set appToken"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, c.options)
			_, identifyErr := s.bot.Identify(t.Context())
			for _, err := range []error{identifyErr, s.bot.Listen(t.Context(), &s.sink)} {
				wantFailure(t, err, channels.Misconfigured, c.fix)
				if token := c.options.BotToken + c.options.AppToken; err != nil && strings.Contains(err.Error(), token) {
					t.Errorf("%v holds the token", err)
				}
			}
		})
	}
}
