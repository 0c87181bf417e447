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
	"net/http/httptrace"
	"net/url"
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

// errResend takes the place of a body that net/http wants again, having found its connection dead.
var errResend = errors.New("the connection closed before the request was sent")

// exchange stands between a protocol and the network for one request. On the way out it patches the body
// with what go-openai's types cannot express. On the way in it passes on only the data lines,
// because the library loses an error that follows any other line.
type exchange struct {
	call        *call
	patch       patch
	body        *bytes.Reader // of the request that is being sent
	watchdog    *time.Timer   // cancels the request
	idleTimeout time.Duration

	response io.ReadCloser
	lines    *bufio.Scanner
	received int
	unread   bytes.Buffer
	sawData  bool
	sawDone  bool
	stray    []byte // what came instead of events
}

// open sends a protocol's request, and builds it anew for each dead connection that it meets.
func (x *exchange) open(ctx context.Context, api protocol) (events, error) {
	const maxSends = 4
	for sends := 1; ; sends++ {
		x.patch = patch{override: fields(x.call.Params.ExtraBody)}
		// Nothing keeps the body once it is sent, so that a turn that waits does not hold its history twice.
		body := new(bytes.Reader)
		release := &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { body.Reset(nil) }}
		x.body = body
		stream, err := api.open(httptrace.WithClientTrace(ctx, release), x)
		if !errors.Is(err, errResend) || sends == maxSends {
			return stream, err
		}
	}
}

// client is go-openai's client, sending through the exchange.
func (x *exchange) client() *openai.Client {
	provider := x.call.provider
	settings := openai.DefaultConfig(provider.APIKey.Reveal())
	settings.BaseURL = x.call.baseURL()
	settings.HTTPClient = x
	settings.EmptyMessagesLimit = math.MaxUint
	return openai.NewClientWithConfig(settings)
}

// prepare patches a request's body.
func (x *exchange) prepare(req *http.Request) error {
	req.GetBody = func() (io.ReadCloser, error) { return nil, errResend }
	encoded := make([]byte, req.ContentLength)
	if _, err := io.ReadFull(req.Body, encoded); err != nil {
		return err
	}
	patched, err := x.patch.apply(encoded)
	if err != nil {
		return err
	}
	x.patch = patch{}
	if x.call.spliced.used() {
		req.Body, req.ContentLength = x.call.spliced.stream(patched)
		return nil
	}
	// With a reader of any type that it does not know, net/http sends the headers in a packet of their own.
	x.body.Reset(patched)
	req.Body = io.NopCloser(x.body)
	req.ContentLength = x.body.Size()
	return nil
}

// Do follows no redirect, which would take the conversation and the headers to a server nobody configured.
func (x *exchange) Do(req *http.Request) (*http.Response, error) {
	if err := x.prepare(req); err != nil {
		return nil, err
	}
	response, err := x.call.provider.send(req)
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

// RecvRaw returns the data of the next event, which is valid until the next call.
func (x *exchange) RecvRaw() ([]byte, error) {
	for x.lines.Scan() {
		line := x.lines.Bytes()
		x.received += len(line) + 1
		if x.received > maxStreamBytes {
			return nil, bufio.ErrTooLong
		}
		data, isData := bytes.CutPrefix(line, []byte("data:"))
		data = bytes.TrimSpace(data)
		switch {
		case isData && string(data) == "[DONE]":
			x.sawDone = true
			return nil, io.EOF
		case isData && len(data) > 0:
			x.sawData = true
			return data, nil
		case bytes.HasPrefix(line, []byte(":")): // a keep-alive
			x.watchdog.Reset(x.idleTimeout)
		case !x.sawData && len(x.stray) < maxErrorBytes && !bytes.HasPrefix(line, []byte("event:")):
			x.stray = append(x.stray, data...)
		}
	}
	return nil, cmp.Or(x.lines.Err(), io.EOF)
}

// Read gives go-openai the events.
func (x *exchange) Read(p []byte) (int, error) {
	if x.unread.Len() == 0 {
		data, err := x.RecvRaw()
		if err != nil {
			return 0, err
		}
		x.unread.WriteString("data:")
		if rest, found := bytes.CutPrefix(data, []byte(`{"error"`)); found {
			// The space hides the error from the library, which swallows errors in shapes that it does not know.
			x.unread.WriteString(`{ "error"`)
			data = rest
		}
		x.unread.Write(data)
		x.unread.WriteByte('\n')
	}
	return x.unread.Read(p)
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
	_, badURL := errors.AsType[*url.Error](err)
	badURL = badURL && x.response == nil
	switch {
	case ctx.Err() != nil && (!classified || errors.Is(err, context.Canceled)):
		return failf(Outage, "the server was silent for %v", x.idleTimeout)
	case classified:
		return failure
	case badURL:
		return failf(Rejected, "baseUrl is not a valid URL") // err would quote it, password and all
	case x.response == nil:
		return x.call.unencodable(err)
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
