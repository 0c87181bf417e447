package discord

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"roost/channels"
)

// identifySize tells an identify from the library's other writes, by size alone.
//
// discordgo answers "invalid session" with a new identify, without limit, and tells no handler
// (onEvent in its wsapi.go). Only the connection can see that happen, and it sees TLS records.
// After the handshake the library writes three other things: heartbeats, a close frame and pongs.
// The largest is a pong, which RFC 6455 limits to 131 bytes, and TLS adds at most 69. An identify
// always includes an empty presence, which makes it over 300 bytes, and goes out in one write.
const identifySize = 256

var (
	errSessionRevoked = errors.New("the session was revoked by Discord's gateway")
	errClosed         = errors.New("the connection was closed by Discord's gateway")
)

// link is the TCP connection under the library's WebSocket. Holding it supplies what
// the library lacks: a read deadline, proof of life, cancellation, a stop to its
// endless identifies, and a way to hang up without the close code that ends a session.
type link struct {
	net.Conn
	deafAfter time.Duration

	ctx context.Context // ends with the connection
	cut context.CancelCauseFunc

	heard     chan struct{} // signalled when bytes arrive
	confirmed chan struct{} // closed at the first event
	confirm   func()
	released  chan struct{} // closed when the library has finished with the connection
	release   func()

	dialled atomic.Bool
	sealed  atomic.Bool // the library has done its handshake
	refused atomic.Bool // and got no event in answer
}

func newLink(ctx context.Context, deafAfter time.Duration) *link {
	l := &link{deafAfter: deafAfter, heard: make(chan struct{}, 1), confirmed: make(chan struct{}), released: make(chan struct{})}
	l.ctx, l.cut = context.WithCancelCause(ctx)
	l.confirm = sync.OnceFunc(func() { close(l.confirmed) })
	l.release = sync.OnceFunc(func() { close(l.released) })
	return l
}

// dialer connects over this link.
func (l *link) dialer(proxy channels.Proxy) *websocket.Dialer {
	dialer := channels.SocketDialer(proxy)
	dial := dialer.NetDialContext
	dialer.NetDialContext = func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(l.ctx, network, address)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(l.ctx, func() { conn.Close() })
		l.Conn = conn
		l.dialled.Store(true)
		return l, nil
	}
	return dialer
}

func (l *link) seal() {
	select {
	case <-l.confirmed:
	default:
		l.refused.Store(true)
	}
	l.sealed.Store(true)
}

func (l *link) Read(p []byte) (int, error) {
	_ = l.SetReadDeadline(time.Now().Add(l.deafAfter)) // if this fails, so does the read
	n, err := l.Conn.Read(p)
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		l.cut(fmt.Errorf("%w: heard nothing from Discord's gateway for %s", channels.ErrDeaf, l.deafAfter))
	case err != nil:
		l.cut(fmt.Errorf("lost the connection to Discord's gateway: %w", err))
	default:
		signal(l.heard)
	}
	return n, err
}

func (l *link) Write(p []byte) (int, error) {
	if l.sealed.Load() && len(p) > identifySize {
		l.cut(errSessionRevoked)
	}
	if err := context.Cause(l.ctx); err != nil {
		return 0, err
	}
	return l.Conn.Write(p)
}

func (l *link) Close() error {
	l.cut(errClosed)
	l.release()
	return nil
}

// signal wakes the reader of a channel that has room for one.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
