//go:build linux

package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

const (
	question = "Could you move the dentist to next Tuesday, and tell me what else is on that day?"
	answer   = "Done: the dentist is now on **Tuesday at 10:30**. That day you also have lunch with Ana at 13:00 and the school run at 16:15."
)

// model is a stand-in that parses and keeps nothing, so that it costs far less than the gateway. modeltest is the strict one.
type model struct {
	url    string
	script atomic.Pointer[script]
}

// script gives the delta that answers a request, from the request's last message as JSON.
type script func(last []byte) string

func says(text string) string { return fmt.Sprintf(`{"content":%q}`, text) }

// streams is says in fragments of about a token, each an event of its own.
func streams(text string) string {
	var deltas []string
	for fragment := range slices.Chunk([]rune(text), 4) {
		quoted, _ := json.Marshal(string(fragment))
		deltas = append(deltas, `{"content":`+string(quoted)+`}`)
	}
	return strings.Join(deltas, "}]}\n\n"+`data: {"choices":[{"delta":`)
}

func calls(tool, arguments string) string {
	return fmt.Sprintf(`{"tool_calls":[{"index":0,"id":"call","type":"function","function":{"name":%q,"arguments":%q}}]}`, tool, arguments)
}

func newModel(b *testing.B) *model {
	m, usual := &model{}, says(answer)
	m.follow(func([]byte) string { return usual })
	server := httptest.NewServer(m)
	b.Cleanup(server.Close)
	m.url = server.URL + "/v1"
	return m
}

func (m *model) follow(s script) { m.script.Store(&s) }

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := make([]byte, max(r.ContentLength, 0))
	if _, err := io.ReadFull(r.Body, body); err != nil {
		return
	}
	delta := (*m.script.Load())(body[max(bytes.LastIndex(body, []byte(`{"role":`)), 0):])
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, `data: {"choices":[{"delta":%s}]}

data: {"choices":[{"delta":{},"finish_reason":"stop"}],"usage":{"prompt_tokens":%d,"completion_tokens":30}}

data: [DONE]

`, delta, min(len(body)/4, 5000))
}
