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
			call := store.ToolCall{ID: store.CallID(fmt.Sprint("call_", len(req.Messages))), Name: "tool_1", Arguments: `{"path":"notes/today.md"}`}
			req.Messages = append(req.Messages,
				store.Message{Speaker: store.Assistant, Calls: []store.ToolCall{call}}, store.Message{Speaker: store.Tool, Answers: call.ID, Text: prose},
				store.Message{Speaker: store.Assistant, Text: prose}, user(prose))
		}
		for _, api := range []config.API{config.Completions, config.Responses, config.Messages} {
			provider := newProvider("p", config.Provider{BaseURL: "http://127.0.0.1/v1", API: api}, greetingIn(api))
			b.Run(fmt.Sprint(api, "/", messages, " messages"), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if failure := provider.call(config.Model{ID: "m"}, &req).attempt(b.Context(), new(Response)); failure != nil {
						b.Fatal(failure)
					}
				}
			})
		}
	}
}

// greetingIn is the shortest whole answer in a protocol.
func greetingIn(api config.API) cannedServer {
	switch api {
	case config.Responses:
		return `data: {"type":"response.output_text.delta","delta":"Hello."}

data: {"type":"response.completed"}
`
	case config.Messages:
		return `data: {"type":"content_block_start","index":0,"content_block":{"type":"text","text":"Hello."}}

data: {"type":"message_delta","delta":{"stop_reason":"end_turn"}}

data: {"type":"message_stop"}
`
	default:
		return cannedServer(whole(delta(`"content":"Hello."`)).Raw)
	}
}
