package discord

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"

	"roost/channels"
)

const (
	intents = discordgo.IntentGuilds | discordgo.IntentGuildMessages | discordgo.IntentDirectMessages |
		discordgo.IntentGuildMessageReactions | discordgo.IntentDirectMessageReactions | discordgo.IntentMessageContent

	handshakeTimeout = 30 * time.Second
	// releaseTimeout covers the second for which the library sleeps as it closes.
	releaseTimeout = 3 * time.Second
)

var errNoHandshake = errors.New("no answer to the handshake from Discord's gateway")

// session is one Discord session, which may span many links. The library cannot
// forget a session, so one that is in any doubt is abandoned, never repaired.
type session struct {
	library     *discordgo.Session
	proxy       channels.Proxy
	link        atomic.Pointer[link] // the latest
	established bool                 // Discord confirmed the session on the last link that reached it
}

func newSession(library *discordgo.Session, feed feed, proxy channels.Proxy) *session {
	s := &session{library: library, proxy: proxy}
	library.Compress = false
	library.Identify.Intents = intents
	// These may run under Open's lock, so they must neither block nor call the library.
	library.AddHandler(func(_ *discordgo.Session, e *discordgo.Event) {
		feed.push(e)
		s.link.Load().confirm()
	})
	library.AddHandler(func(*discordgo.Session, *discordgo.Connect) { s.link.Load().seal() })
	return s
}

// resumable waits for the library to let go of the last link.
func (s *session) resumable(ctx context.Context) bool {
	last := s.link.Load()
	if !s.established || errors.Is(context.Cause(last.ctx), errSessionRevoked) {
		return false
	}
	if !last.dialled.Load() {
		return true
	}
	select {
	case <-last.released:
		return true
	case <-ctx.Done():
	case <-time.After(releaseTimeout):
	}
	return false
}

// open returns a link on which Discord has confirmed the session.
func (s *session) open(ctx context.Context, deafAfter time.Duration, identifies *budget) (*link, error) {
	l := newLink(ctx, deafAfter)
	s.link.Store(l)
	s.library.Dialer = l.dialer(s.proxy)
	opened := make(chan error, 1)
	go func() { opened <- s.library.Open() }()

	// Open deadlocks for good if a reconnect request or a heartbeat's answer comes before READY.
	watchdog, stop := context.WithTimeoutCause(ctx, min(handshakeTimeout, 2*deafAfter), errNoHandshake)
	defer stop()
	var err error
	select {
	case <-watchdog.Done():
		s.established = false
		err = context.Cause(watchdog)
	case err = <-opened:
		if err == nil {
			err = awaitConfirmation(watchdog, l, identifies)
		} else {
			err = classifyHandshake(err)
		}
		// A network that is down says nothing about the session, which may outlast it.
		if l.dialled.Load() {
			s.established = err == nil
		}
	}
	if err != nil {
		l.cut(err)
		return nil, err
	}
	return l, nil
}

func awaitConfirmation(watchdog context.Context, l *link, identifies *budget) error {
	if !l.refused.Load() {
		return nil
	}
	// Discord said "invalid session", and the library has answered with an identify.
	if err := identifies.spend(); err != nil {
		return err
	}
	select {
	case <-l.confirmed:
		return nil
	case <-l.ctx.Done():
		return context.Cause(l.ctx)
	case <-watchdog.Done():
		return context.Cause(watchdog)
	}
}
