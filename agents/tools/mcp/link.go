package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// link is one connection to a server: a process, or an HTTP session.
type link struct {
	began, checked time.Time
	// waitUntil is when turns stop waiting for the link to become ready.
	waitUntil time.Time

	ready   chan struct{} // closed once the tools are listed, or else err is set
	session *sdk.ClientSession
	err     error

	relist chan struct{} // asks for the tools to be listed again
	gone   chan struct{} // closed once the server knows that the link is over
	ended  error         // why it is over
}

func newLink(now time.Time) *link {
	return &link{began: now, checked: now, ready: make(chan struct{}), relist: make(chan struct{}, 1), gone: make(chan struct{})}
}

// isReady reports that the link has listed its tools, or has failed.
func (l *link) isReady() bool {
	select {
	case <-l.ready:
		return true
	default:
		return false
	}
}

func (l *link) await(ctx context.Context) error {
	select {
	case <-l.ready:
		return l.err
	case <-ctx.Done():
		return fmt.Errorf("it is still starting: %w", ctx.Err())
	}
}

// recheck has the tools listed again, which also shows whether the server still answers.
func (l *link) recheck() {
	select {
	case l.relist <- struct{}{}:
	default:
	}
}

// run is the link's goroutine.
func (l *link) run(s *server) {
	ctx, cancel := context.WithCancelCause(s.ctx)
	defer cancel(nil)
	if s.transport() == HTTP {
		l.finish(s, l.serve(ctx, cancel, s, s.httpTransport()))
		return
	}
	p, err := startProcess(s.spec)
	if err != nil {
		l.finish(s, err)
		return
	}
	defer p.stop()
	err = l.serve(ctx, cancel, s, p.transport())
	l.finish(s, p.explainExit(err))
}

// finish tells the server, and all who wait, why the link ended.
func (l *link) finish(s *server, cause error) {
	s.down(cause)
	if !l.isReady() {
		l.err = cause
		close(l.ready)
	}
	l.ended = cause
	close(l.gone)
	if l.session != nil {
		_ = l.session.Close() // lets calls in flight end; the link has failed already
	}
}

// serve connects, keeps the list of tools up to date, and returns what ended that.
func (l *link) serve(ctx context.Context, cancel context.CancelCauseFunc, s *server, transport sdk.Transport) error {
	client := sdk.NewClient(&sdk.Implementation{Name: "roost", Version: "1"}, &sdk.ClientOptions{
		Capabilities:           &sdk.ClientCapabilities{},
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { l.recheck() },
		MultiRoundTrip:         &sdk.MultiRoundTripOptions{Disabled: true}, // it would send a call again
	})
	client.AddSendingMiddleware(exactSchemas)
	overdue := time.AfterFunc(s.Timeout(), func() { cancel(s.timeoutError()) })
	session, err := client.Connect(ctx, cancellableTransport{transport}, nil)
	overdue.Stop()
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	l.session = session
	closed := make(chan error, 1)
	go func() { closed <- session.Wait() }()
	for {
		list, err := s.list(ctx, session)
		if err != nil {
			return err
		}
		s.listed.Store(&list)
		if !l.isReady() {
			close(l.ready)
		}
		select {
		case <-l.relist:
		case err := <-closed:
			return cmp.Or(err, errors.New("it closed the connection"))
		case <-ctx.Done():
			return errRetired
		}
	}
}

func (s spec) timeoutError() error { return fmt.Errorf("it did not answer within %s", s.Timeout()) }

// cancellableTransport closes its connection when the context of Connect ends. The SDK
// detaches from that context, and could wait for a silent server for ever.
type cancellableTransport struct{ sdk.Transport }

func (t cancellableTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	if err == nil {
		context.AfterFunc(ctx, func() { _ = conn.Close() })
	}
	return conn, err
}
