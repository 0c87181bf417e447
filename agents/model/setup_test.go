package model

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"roost/agents/model/modeltest"
	"roost/config"
	"roost/store"
)

// bench is a pool whose provider "p" is a stand-in.
type bench struct {
	*modeltest.Server
	tb     testing.TB
	pool   *Pool
	choice config.ModelChoice
}

func newBench(tb testing.TB, provider config.Provider) *bench {
	server := modeltest.New(tb)
	provider.BaseURL = server.URL()
	pool := NewPool(config.Models{Providers: map[config.ProviderID]config.Provider{"p": provider}})
	return &bench{Server: server, tb: tb, pool: pool, choice: config.ModelChoice{Primary: "p/m"}}
}

// replies answers with each in turn, and then always with the last.
func (b *bench) replies(replies ...modeltest.Reply) {
	var served atomic.Int64
	b.Script(func(modeltest.Request) modeltest.Reply { return replies[min(int(served.Add(1)), len(replies))-1] })
}

func (b *bench) answer(req Request) Response {
	b.tb.Helper()
	response, err := b.pool.Complete(b.tb.Context(), b.choice, &req)
	if err != nil {
		b.tb.Fatal(err)
	}
	return *response
}

func (b *bench) failure(req Request, want Kind) (Response, *Error) {
	b.tb.Helper()
	response, err := b.pool.Complete(b.tb.Context(), b.choice, &req)
	failure, ok := errors.AsType[*Error](err)
	if !ok || failure.Kind != want {
		b.tb.Fatalf("got %v, want %q", err, want)
	}
	return *response, failure
}

func (b *bench) last() modeltest.Request {
	requests := b.Requests()
	return requests[len(requests)-1]
}

// inVirtualTime runs a test whose pool reaches the stand-in through pipes, which let the clock jump.
func (b *bench) inVirtualTime(t *testing.T, test func(t *testing.T)) {
	synctest.Test(t, func(t *testing.T) {
		b.tb = t
		listener := make(pipeListener)
		server := &http.Server{Handler: b.Server}
		go func() { _ = server.Serve(listener) }()
		defer server.Close()
		b.pool.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			listener <- far
			return near, nil
		}
		synctest.Wait()
		test(t)
	})
}

type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}
func (l pipeListener) Close() error   { close(l); return nil }
func (l pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

func user(text string) store.Message { return store.Message{Speaker: store.User, Text: text} }

func ask(text string) Request { return Request{Messages: []store.Message{user(text)}} }

// followUp continues a request with an answer and a result for each of its calls.
func followUp(req Request, answer store.Message) Request {
	req.Messages = append(req.Messages[:len(req.Messages):len(req.Messages)], answer)
	for _, call := range answer.Calls {
		req.Messages = append(req.Messages, store.Message{Speaker: store.Tool, Answers: call.ID, Text: "done"})
	}
	return req
}

func sse(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

func delta(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }

func finish(reason string) string { return `{"choices":[{"finish_reason":"` + reason + `"}]}` }

// whole is a stream of these events that ends properly.
func whole(events ...string) modeltest.Reply {
	return modeltest.Reply{Raw: sse(append(events, finish("stop"), "[DONE]")...)}
}

func equal[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func holds(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Errorf("%s is missing from %s", part, text)
		}
	}
}

func lacks(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			tb.Errorf("%s is in %s", part, text)
		}
	}
}
