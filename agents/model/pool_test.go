package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"roost/agents/model/modeltest"
	"roost/config"
	"roost/store"
)

func retrying(t *testing.T, provider config.Provider) *bench {
	b := newBench(t, provider)
	b.pool.models.RetryFor = config.Duration(2 * time.Minute)
	return b
}

func TestOutageIsRetriedUntilTheDeadline(t *testing.T) {
	b := retrying(t, config.Provider{})
	b.inVirtualTime(t, func(t *testing.T) {
		times := make(chan time.Time, 100)
		b.Script(func(modeltest.Request) modeltest.Reply {
			times <- time.Now()
			return modeltest.Reply{Status: 503}
		})
		start := time.Now()
		response, _ := b.failure(ask("hi"), Outage)
		equal(t, "time taken", time.Since(start), 2*time.Minute)
		equal(t, "tokens", response.Usage.Tokens(), 0)
		close(times)
		for at := range times {
			if at.Sub(start) > 5*time.Second {
				t.Errorf("waited %v between attempts", at.Sub(start))
			}
			start = at
		}
		if n := len(b.Requests()); n > 55 {
			t.Errorf("%d attempts: no backoff", n)
		}
	})
}

func TestRetryAfter(t *testing.T) {
	limited := func(wait string) modeltest.Reply {
		return modeltest.Reply{Status: 429, Header: http.Header{"Retry-After": {wait}}}
	}
	b := retrying(t, config.Provider{})
	b.inVirtualTime(t, func(t *testing.T) {
		start := time.Now()
		date := start.Add(50 * time.Second).UTC().Format(http.TimeFormat)
		b.replies(limited("30"), limited(date), modeltest.Reply{Text: "ok"})
		b.answer(ask("hi"))
		equal(t, "time taken", time.Since(start), 50*time.Second)

		b.replies(limited("3600"))
		_, failure := b.failure(ask("hi"), Outage)
		equal(t, "wait", failure.RetryAfter, time.Hour)
		equal(t, "time taken by a wait past the deadline", time.Since(start), 50*time.Second)
	})
}

func TestFallbacks(t *testing.T) {
	for _, test := range []struct {
		status map[string]int
		want   string // the models asked
		kind   Kind   // if none answers
	}{
		{status: map[string]int{"m": 500}, want: "ma"},
		{status: map[string]int{"m": 401, "a": 402}, want: "mab"},
		{status: map[string]int{"m": 401, "a": 402, "b": 400}, want: "mab", kind: Auth},
		{status: map[string]int{"m": 413}, want: "m", kind: Overflow},
	} {
		b := retrying(t, config.Provider{})
		b.choice.Fallbacks = []config.ModelRef{"p/a", "p/b"}
		b.Script(func(r modeltest.Request) modeltest.Reply {
			return modeltest.Reply{Status: test.status[r.Model], Text: "x"}
		})
		b.inVirtualTime(t, func(t *testing.T) {
			start := time.Now()
			if test.kind == Outage {
				equal(t, "model", b.answer(ask("hi")).Model, config.ModelRef("p/"+test.want[len(test.want)-1:]))
			} else {
				_, failure := b.failure(ask("hi"), test.kind)
				for _, id := range test.want {
					holds(t, failure.Error(), "p/"+string(id))
				}
			}
			var asked strings.Builder
			for _, r := range b.Requests() {
				asked.WriteString(r.Model)
			}
			equal(t, "models asked", asked.String(), test.want)
			equal(t, "time taken", time.Since(start), 0)
		})
	}
}

func TestRetryStartsTheTextOverAndCountsBothAttempts(t *testing.T) {
	b := retrying(t, config.Provider{})
	b.replies(modeltest.Reply{Raw: sse(delta(`"content":"lost"`))}, modeltest.Reply{Text: "second try"})
	b.inVirtualTime(t, func(t *testing.T) {
		var shown []string
		req := ask("hi")
		req.OnText = func(text string) { shown = append(shown, text) }
		response := b.answer(req)
		equal(t, "shown", strings.Join(shown, "|"), "lost|secon|second try")
		equal(t, "calls", response.Usage.Calls, 2)
		equal(t, "estimated", response.Usage.Estimated, true)
	})
}

func TestSilence(t *testing.T) {
	for name, test := range map[string]struct {
		provider config.Provider
		reply    modeltest.Reply
		hangs    bool
		took     time.Duration
		answered bool
	}{
		"a local model loads":     {config.Provider{Preset: config.Ollama}, modeltest.Reply{Text: "ok", Delay: 15 * time.Minute}, false, 15 * time.Minute, true},
		"a hosted one is slow":    {config.Provider{Preset: config.Groq}, modeltest.Reply{Text: "ok", Delay: 15 * time.Minute}, false, 3 * time.Minute, false},
		"a role is not an output": {config.Provider{Preset: config.LlamaCpp}, modeltest.Reply{}, true, 20 * time.Minute, false},
		"the stream stalls":       {config.Provider{Preset: config.Ollama}, modeltest.Reply{Text: "half"}, true, 5 * time.Minute, false},
		"a timeout is set":        {config.Provider{Timeout: config.Duration(time.Second)}, modeltest.Reply{Text: "half"}, true, time.Second, false},
		"no usage follows":        {config.Provider{}, modeltest.Reply{Raw: sse(finish("stop"))}, true, usageWait, true},
		"the body never ends":     {config.Provider{}, whole(), true, drainWait, true},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, test.provider)
			b.inVirtualTime(t, func(t *testing.T) {
				if test.hangs {
					test.reply.Pause = make(chan struct{})
				}
				b.replies(test.reply)
				start := time.Now()
				if test.answered {
					b.answer(ask("hi"))
				} else {
					_, failure := b.failure(ask("hi"), Outage)
					holds(t, failure.Error(), "silent for "+test.took.String())
				}
				equal(t, "time taken", time.Since(start), test.took)
			})
		})
	}
}

func TestContextEndsTheCallAtOnce(t *testing.T) {
	b := retrying(t, config.Provider{})
	b.inVirtualTime(t, func(t *testing.T) {
		never := make(chan struct{})
		for _, reply := range []modeltest.Reply{{Hold: never}, {Status: 500}, {Text: "half", Pause: never}} {
			b.replies(reply)
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
			start := time.Now()
			response, err := b.pool.Complete(ctx, b.choice, new(ask("hi")))
			cancel()
			equal(t, "the error is the context's", errors.Is(err, context.DeadlineExceeded), true)
			equal(t, "time taken", time.Since(start), 10*time.Second)
			equal(t, "tokens were counted", response.Usage.Tokens() > 0, reply.Text != "")
		}
	})
}

func TestConcurrency(t *testing.T) {
	const callers = 1000
	for limit, want := range map[int]int{0: callers, 3: 3} {
		b := newBench(t, config.Provider{MaxConcurrent: limit})
		b.inVirtualTime(t, func(t *testing.T) {
			if limit > 0 { // a channel made outside the bubble would stop its clock
				b.pool.providers["p"] = newProvider("p", b.pool.providers["p"].Provider, b.pool.transport)
			}
			hold := make(chan struct{})
			b.Script(func(r modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: r.Last().Content, Hold: hold} })
			var all sync.WaitGroup
			for i := range callers {
				all.Go(func() {
					response, err := b.pool.Complete(t.Context(), b.choice, new(ask(fmt.Sprint(i))))
					equal(t, "error", err, nil)
					equal(t, "answer", response.Message.Text, fmt.Sprint(i))
				})
			}
			synctest.Wait()
			equal(t, "requests in flight", len(b.Requests()), want)
			close(hold)
			all.Wait()
		})
	}
}

func TestConnectionIsReused(t *testing.T) {
	for _, api := range []config.API{config.Completions, config.Responses} {
		b := retrying(t, config.Provider{API: api})
		b.replies(modeltest.Reply{Status: 500}, modeltest.Reply{Text: "ok"})
		b.inVirtualTime(t, func(t *testing.T) {
			dials, dial := 0, b.pool.transport.DialContext
			b.pool.transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
				dials++
				return dial(ctx, network, address)
			}
			for range 5 {
				b.answer(ask("hi"))
			}
			equal(t, "connections", dials, 1)
		})
	}
}

// BenchmarkComplete measures a 40-message request against a server that does next to no work.
func BenchmarkComplete(b *testing.B) {
	stream := whole(delta(`"role":"assistant","content":"Here you are."`), `{"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":4}}`).Raw
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, stream)
	}))
	defer server.Close()
	pool := NewPool(config.Models{Providers: map[config.ProviderID]config.Provider{"p": {BaseURL: server.URL}}})
	text := strings.Repeat("A line of a conversation. ", 10)
	req := Request{System: text, Tools: []Tool{{Name: "read", Description: text}}}
	for range 20 {
		req.Messages = append(req.Messages, store.Message{Speaker: store.Assistant, Text: text}, user(text))
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := pool.Complete(b.Context(), config.ModelChoice{Primary: "p/m"}, &req); err != nil {
			b.Fatal(err)
		}
	}
}
