package slack

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack/socketmode"

	"roost/channels"
)

const handshakeTimeout = 10 * time.Second

// errRefresh ends a socket that Slack wants replaced, as it does every few hours.
var errRefresh = errors.New("slack asked for a new socket")

// socket is one Socket Mode connection. It stands in for socketmode.Client, which
// hides heartbeats and the reason for a disconnect, and redials on its own.
type socket struct {
	conn      *websocket.Conn
	deafAfter time.Duration
	alive     func()
	writing   sync.Mutex
}

func (b *Bot) socketURL(ctx context.Context) (string, error) {
	_, url, err := b.api.StartSocketModeContext(ctx)
	return url, classify(openSocket, err)
}

// dial opens a socket that calls alive whenever it hears from Slack.
func (b *Bot) dial(ctx context.Context, alive func()) (*socket, error) {
	url, err := b.socketURL(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	conn, _, err := channels.SocketDialer(b.proxy).DialContext(ctx, url, nil) //nolint:bodyclose // the dialer owns the body
	if err != nil {
		return nil, fmt.Errorf("slack socket: %w", err)
	}
	s := &socket{conn: conn, deafAfter: b.deafAfter, alive: alive}
	heard := func(string) error {
		alive()
		return s.extendDeadline()
	}
	pong := conn.PingHandler()
	conn.SetPingHandler(func(data string) error {
		if err := heard(data); err != nil {
			return err
		}
		return pong(data)
	})
	conn.SetPongHandler(heard)
	return s, nil
}

func (s *socket) extendDeadline() error { return s.conn.SetReadDeadline(time.Now().Add(s.deafAfter)) }

// keepUntil pings Slack until ctx ends, and then closes the socket.
func (s *socket) keepUntil(ctx context.Context) {
	defer s.conn.Close()
	ticker := time.NewTicker(s.deafAfter / 3)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			// A ping that fails gets no answer, which next notices.
			_ = s.conn.WriteControl(websocket.PingMessage, nil, now.Add(s.deafAfter))
		}
	}
}

// next waits for an envelope. A request to disconnect comes back as an error.
func (s *socket) next() (socketmode.Request, error) {
	var envelope socketmode.Request
	if err := s.extendDeadline(); err != nil {
		return envelope, fmt.Errorf("slack socket: %w", err)
	}
	_, frame, err := s.conn.ReadMessage()
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return envelope, fmt.Errorf("%w: nothing heard from Slack for %s", channels.ErrDeaf, s.deafAfter)
	}
	if err != nil {
		return envelope, fmt.Errorf("slack socket: %w", err)
	}
	s.alive()
	// A malformed envelope still yields its id, if it has one, and so gets its ack.
	decodeLeniently(frame, &envelope)
	if envelope.Type == socketmode.RequestTypeDisconnect {
		return envelope, disconnection(envelope.Reason)
	}
	return envelope, nil
}

func disconnection(reason string) error {
	switch reason {
	case "warning", "refresh_requested":
		return errRefresh
	case "link_disabled":
		return &channels.Failure{Kind: channels.Misconfigured,
			Err: errors.New("slack socket: link_disabled: turn Socket Mode on in the app's settings")}
	case "too_many_websockets":
		return &channels.Failure{Kind: channels.Throttled, RetryAfter: time.Minute,
			Err: errors.New("slack socket: too_many_websockets: stop the other programs that use this appToken")}
	default:
		return fmt.Errorf("slack socket: disconnected: %q", reason)
	}
}

// ack tells Slack not to deliver an envelope again.
func (s *socket) ack(envelopeID string) error {
	if envelopeID == "" {
		return nil
	}
	return s.respond(socketmode.Response{EnvelopeID: envelopeID})
}

// ackSaying answers a slash command with words that only its author sees.
func (s *socket) ackSaying(envelopeID, text string) error {
	return s.respond(socketmode.Response{EnvelopeID: envelopeID, Payload: map[string]string{"text": text}})
}

func (s *socket) respond(response socketmode.Response) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := s.conn.SetWriteDeadline(time.Now().Add(s.deafAfter)); err != nil {
		return fmt.Errorf("slack socket: %w", err)
	}
	if err := s.conn.WriteJSON(response); err != nil {
		return fmt.Errorf("slack socket: %w", err)
	}
	return nil
}
