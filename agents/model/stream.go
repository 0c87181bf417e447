package model

import (
	"context"
	"time"
)

// protocol is one wire API, for one attempt.
type protocol interface {
	// open builds the request and sends it through the exchange.
	open(context.Context, *exchange) (events, error)
	// consume adds an event to the answer. It must not keep the bytes.
	consume(event []byte) *Error
}

// events is a stream's data. go-openai's streams are read raw, because its types drop fields that providers want back.
type events interface {
	RecvRaw() ([]byte, error)
	Close() error
}

// idleTimeouts are the longest silence allowed before an answer's first output, and after it.
func (p *provider) idleTimeouts() (before, within time.Duration) {
	switch {
	case p.Timeout > 0:
		return p.Timeout.Std(), p.Timeout.Std()
	case p.quirks.local:
		return 20 * time.Minute, 5 * time.Minute
	default:
		return 3 * time.Minute, 2 * time.Minute
	}
}

// stream sends the request and fills in the answer.
func (p *provider) stream(ctx context.Context, api protocol, a *answer) *Error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	before, within := p.idleTimeouts()
	x := &exchange{call: a.call, idleTimeout: before, watchdog: time.AfterFunc(before, cancel)}
	defer x.watchdog.Stop()

	stream, err := x.open(ctx, api)
	if err != nil {
		return x.explain(ctx, err)
	}
	defer stream.Close()
	for first := true; ; first = false {
		event, err := stream.RecvRaw()
		switch {
		case err != nil && (a.finished || x.sawDone && a.begun): // some servers give no finish reason
			x.drain()
			return nil
		case err != nil:
			return x.explain(ctx, err)
		}
		if first {
			a.judgeServer(event)
		}
		if failure := api.consume(event); failure != nil {
			return failure
		}
		if a.watch.cut != "" {
			return nil
		}
		if a.finished {
			x.idleTimeout = usageWait
		} else if a.begun {
			x.idleTimeout = within
		}
		x.watchdog.Reset(x.idleTimeout)
	}
}
