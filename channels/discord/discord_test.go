package discord_test

import (
	"context"
	"flag"
	"slices"
	"sync"
	"testing"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/discord"
	"roost/channels/discord/discordtest"
)

// TestMain runs many tests at once, since they mostly wait out the library's sleep on closing.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", "24"); err != nil {
		panic(err)
	}
	m.Run()
}

func TestContract(t *testing.T) {
	t.Parallel()
	channeltest.Run(t, func(t *testing.T) (channeltest.Service, channels.Channel) {
		server := discordtest.New(t)
		return server, newBot(server, 3*discordtest.Heartbeat)
	}, channeltest.Secrets(discordtest.Token), channeltest.Lacks(channeltest.Moves, channeltest.Locations))
}

func newBot(server *discordtest.Server, deafAfter time.Duration) *discord.Bot {
	return discord.New(discord.Options{Token: discordtest.Token, APIRoot: server.URL(), DeafAfter: deafAfter})
}

const (
	ana     channels.UserID   = "700000001"
	ben     channels.UserID   = "700000002"
	general channels.ChatID   = "900000001"
	random  channels.ChatID   = "900000002"
	topic   channels.ThreadID = "800000001"
)

func dm(from channels.UserID, text string) channeltest.Utterance {
	return channeltest.Utterance{From: from, Text: text}
}

func in(group channels.ChatID, text string) channeltest.Utterance {
	return channeltest.Utterance{From: ana, Name: "Ana", Group: group, Text: text}
}

func inTopic(text string) channeltest.Utterance {
	u := in(general, text)
	u.Thread = topic
	return u
}

// stage is a stand-in and a store, which outlive the bots that a test starts.
type stage struct {
	*testing.T
	*discordtest.Server
	sink channeltest.Sink
}

func newStage(t *testing.T) *stage {
	t.Parallel()
	return &stage{T: t, Server: discordtest.New(t)}
}

// start is a new process: a bot that knows only the stored cursors, kept listening.
func (s *stage) start() (stop func()) { return s.supervise(newBot(s.Server, 0)) }

func (s *stage) supervise(bot *discord.Bot) (stop func()) {
	s.Helper()
	before := s.sink.Now().Alive
	ctx, cancel := context.WithCancel(s.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for ctx.Err() == nil {
			s.Log(bot.Listen(ctx, &s.sink))
			select {
			case <-ctx.Done():
			case <-time.After(20 * time.Millisecond):
			}
		}
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	s.Cleanup(stop)
	s.sink.Await(s, "a connection", func(in channeltest.Intake) bool { return in.Alive > before })
	return stop
}

func (s *stage) hear(u channeltest.Utterance) channels.Message {
	s.Helper()
	s.Say(u)
	return s.sink.AwaitMessage(s, u.Text)
}

// heard waits for all of texts, and checks that nothing else came from their chat or thread.
func (s *stage) heard(texts ...string) {
	s.Helper()
	var at channels.Address
	for _, text := range texts {
		at = s.sink.AwaitMessage(s, text).Address
	}
	var got []string
	for _, m := range s.sink.Now().Messages {
		if m.Address == at {
			got = append(got, m.Text)
		}
	}
	if !slices.Equal(got, texts) {
		s.Errorf("heard %q, want %q", got, texts)
	}
}

func (s *stage) shook(want discordtest.Handshakes) {
	s.Helper()
	if got := s.Handshakes(); got != want {
		s.Errorf("handshakes %+v, want %+v", got, want)
	}
}
