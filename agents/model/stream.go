package model

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"net/http"
	"time"

	"github.com/sashabaranov/go-openai"
)

const (
	maxEventBytes  = 16 << 20
	maxStreamBytes = 256 << 20
	maxErrorBytes  = 64 << 10

	// Once the answer is whole, only its usage and the reuse of the connection are left to wait for.
	usageWait = 2 * time.Second
	drainWait = 100 * time.Millisecond
)

// protocol is one wire API, for one attempt.
type protocol interface {
	encode(*body)
	open(context.Context, *openai.Client) (events, error)
	// consume adds an event to the answer. It must not keep the bytes.
	consume(event []byte) *Error
}

// events is go-openai's stream, read raw because its types drop fields that providers want back.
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
	encode := func() *body {
		request := newBody(a.call)
		api.encode(request)
		return request
	}
	request := encode()
	if request.err != nil {
		return failf(Rejected, "cannot encode the request: %w", request.err)
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	before, within := p.idleTimeouts()
	x := &exchange{provider: p, request: outgoing{request.Bytes()}, encode: encode, idleTimeout: before, watchdog: time.AfterFunc(before, cancel)}
	defer x.watchdog.Stop()
	settings := openai.DefaultConfig(p.APIKey.Reveal())
	settings.BaseURL = p.BaseURL
	settings.HTTPClient = x
	settings.EmptyMessagesLimit = math.MaxUint

	stream, err := api.open(ctx, openai.NewClientWithConfig(settings))
	if err != nil {
		return x.explain(ctx, err)
	}
	defer stream.Close()
	for {
		event, err := stream.RecvRaw()
		switch {
		case err != nil && a.finished:
			x.drain()
			return nil
		case err != nil:
			return x.explain(ctx, err)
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

// exchange stands between go-openai and the network for one request. On the way out it supplies the body,
// which the library's types cannot express. On the way in it passes on only the data lines,
// because the library loses an error that follows any other line.
type exchange struct {
	provider    *provider
	request     outgoing
	encode      func() *body // again, if the connection turns out to be dead
	watchdog    *time.Timer  // cancels the request
	idleTimeout time.Duration

	response io.ReadCloser
	lines    *bufio.Scanner
	received int
	unread   bytes.Buffer
	sawData  bool
	stray    []byte // what came instead of events
}

// outgoing lets go of a request once it is sent, so that a turn that waits does not hold its history twice.
type outgoing struct{ rest []byte }

func (o *outgoing) Read(p []byte) (int, error) {
	n := copy(p, o.rest)
	o.rest = o.rest[n:]
	if len(o.rest) == 0 {
		o.rest = nil
		return n, io.EOF
	}
	return n, nil
}

// Do follows no redirect, which would take the conversation and the headers to a server nobody configured.
func (x *exchange) Do(req *http.Request) (*http.Response, error) {
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(x.encode()), nil }
	req.Body = io.NopCloser(&x.request)
	req.ContentLength = int64(len(x.request.rest))
	response, err := x.provider.send(req)
	if err != nil {
		return nil, unreachable(req.URL.Host, err)
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		x.watchdog.Reset(usageWait)
		reason, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
		return nil, classifyStatus(response, reason)
	}
	x.response = response.Body
	response.Body = x
	x.lines = bufio.NewScanner(x.response)
	x.lines.Buffer(make([]byte, 1024), maxEventBytes)
	return response, nil
}

func (x *exchange) Read(p []byte) (int, error) {
	for x.unread.Len() == 0 {
		if !x.lines.Scan() {
			return 0, cmp.Or(x.lines.Err(), io.EOF)
		}
		line := x.lines.Bytes()
		x.received += len(line) + 1
		if x.received > maxStreamBytes {
			return 0, bufio.ErrTooLong
		}
		data, isData := bytes.CutPrefix(line, []byte("data:"))
		data = bytes.TrimSpace(data)
		switch {
		case isData && len(data) > 0:
			x.pass(data)
		case bytes.HasPrefix(line, []byte(":")): // a keep-alive
			x.watchdog.Reset(x.idleTimeout)
		case !x.sawData && len(x.stray) < maxErrorBytes && !bytes.HasPrefix(line, []byte("event:")):
			x.stray = append(x.stray, data...)
		}
	}
	return x.unread.Read(p)
}

func (x *exchange) pass(data []byte) {
	x.sawData = true
	x.unread.WriteString("data:")
	if rest, found := bytes.CutPrefix(data, []byte(`{"error"`)); found {
		// The space hides it from the library, which swallows errors in shapes that it does not know.
		x.unread.WriteString(`{ "error"`)
		data = rest
	}
	x.unread.Write(data)
	x.unread.WriteByte('\n')
}

func (x *exchange) Close() error { return x.response.Close() }

// drain reads on to the end of the body, without which the connection is not reused.
func (x *exchange) drain() {
	x.watchdog.Reset(drainWait)
	_, _ = io.Copy(io.Discard, x.response)
}

// explain says why the stream ended before the answer did.
func (x *exchange) explain(ctx context.Context, err error) *Error {
	failure, classified := errors.AsType[*Error](err)
	switch {
	case ctx.Err() != nil && (!classified || errors.Is(err, context.Canceled)):
		return failf(Outage, "the server was silent for %v", x.idleTimeout)
	case classified:
		return failure
	case x.response == nil:
		return failf(Rejected, "baseUrl is not a valid URL") // err would quote it, password and all
	case errors.Is(err, bufio.ErrTooLong):
		return failf(Rejected, "the answer is past the limit of %d MiB an event or %d MiB in all", maxEventBytes>>20, maxStreamBytes>>20)
	case !errors.Is(err, io.EOF):
		return failf(Outage, "the stream broke off: %w", err)
	case !x.sawData && len(x.stray) > 0:
		return classifyNonStream(x.stray)
	default:
		return failf(Outage, "the stream ended before the answer did")
	}
}
