package model

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"roost/config"
	"roost/store"
)

// cannedServer answers in the caller's goroutine, so that a benchmark measures only the client.
type cannedServer string

func (s cannedServer) RoundTrip(req *http.Request) (*http.Response, error) {
	_, err := io.Copy(io.Discard, req.Body)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(string(s)))}, err
}

func BenchmarkCall(b *testing.B) {
	const schema = `{"type":"object","properties":{"path":{"type":"string","description":"The file, relative to the workspace."},` +
		`"offset":{"type":"integer","description":"The first line."}},"required":["path"]}`
	prose := strings.Repeat("A line of ordinary \"prose\", as people write it.\n", 10)
	for _, messages := range []int{1, 50} {
		req := Request{System: strings.Repeat(prose, 6), Messages: []store.Message{user("hi")}}
		for i := range 12 {
			req.Tools = append(req.Tools, Tool{Name: config.ToolName(fmt.Sprint("tool_", i)), Description: prose[:150], Schema: json.RawMessage(schema)})
		}
		for len(req.Messages) < messages {
			req.Messages = append(req.Messages, store.Message{Speaker: store.Assistant, Text: prose}, user(prose))
		}
		server := cannedServer(whole(delta(`"content":"Hello."`)).Raw)
		provider := newProvider("p", config.Provider{BaseURL: "http://127.0.0.1/v1"}, server)
		b.Run(fmt.Sprint(messages, " messages"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if failure := provider.call(config.Model{ID: "m"}, &req).attempt(b.Context(), new(Response)); failure != nil {
					b.Fatal(failure)
				}
			}
		})
	}
}
