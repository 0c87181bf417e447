package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// recording keeps the answer to one request as the server wrote it. The SDK's own reading
// rounds every number to a float64, and refuses a whole result over one unknown kind of content.
type recording struct {
	mu sync.Mutex
	// answer is set by a stdio connection, and bodies by HTTP, where a stream that is resumed has several.
	answer json.RawMessage
	bodies []*recordedBody
}

type recordingKey struct{}

// record returns a context for one request, whose answer the transports will keep.
func record(ctx context.Context) (context.Context, *recording) {
	r := &recording{}
	return context.WithValue(ctx, recordingKey{}, r), r
}

// result is the "result" of the answer, or nil if none has come.
func (r *recording) result() json.RawMessage {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, body := range r.bodies {
		for _, message := range body.messages() {
			var response struct {
				Result json.RawMessage `json:"result"`
			}
			if err := json.Unmarshal(message, &response); err == nil && response.Result != nil {
				return response.Result
			}
		}
	}
	return r.answer
}

// decodeExactly reads JSON with each number as a json.Number.
func decodeExactly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// recordingTransport records over stdio. It cannot serve HTTP, whose connection has private methods that a wrapper would hide.
type recordingTransport struct{ sdk.Transport }

func (t recordingTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &recordingConnection{Connection: conn, waiting: map[jsonrpc.ID]*recording{}}, nil
}

type recordingConnection struct {
	sdk.Connection

	mu      sync.Mutex
	waiting map[jsonrpc.ID]*recording
}

func (c *recordingConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	r, wanted := ctx.Value(recordingKey{}).(*recording)
	request, isRequest := message.(*jsonrpc.Request)
	if wanted && isRequest && request.IsCall() {
		c.mu.Lock()
		c.waiting[request.ID] = r
		c.mu.Unlock()
		context.AfterFunc(ctx, func() { c.take(request.ID) }) // the answer may never come
	}
	return c.Connection.Write(ctx, message)
}

func (c *recordingConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if response, isResponse := message.(*jsonrpc.Response); isResponse {
		if r := c.take(response.ID); r != nil {
			r.mu.Lock()
			r.answer = response.Result
			r.mu.Unlock()
		}
	}
	return message, err
}

func (c *recordingConnection) take(id jsonrpc.ID) *recording {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.waiting[id]
	delete(c.waiting, id)
	return r
}

// recordingRoundTripper records over HTTP.
type recordingRoundTripper struct{ next http.RoundTripper }

func (t recordingRoundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	r, wanted := request.Context().Value(recordingKey{}).(*recording)
	if !wanted || response.StatusCode >= http.StatusMultipleChoices {
		return response, nil
	}
	isStream := strings.Contains(strings.ToLower(response.Header.Get("Content-Type")), "text/event-stream")
	body := &recordedBody{ReadCloser: response.Body, owner: r, isStream: isStream}
	r.mu.Lock()
	r.bodies = append(r.bodies, body)
	r.mu.Unlock()
	response.Body = body
	return response, nil
}

// maxAnswerBytes bounds what one HTTP response makes the gateway hold.
const maxAnswerBytes = 64 << 20

type recordedBody struct {
	io.ReadCloser
	owner    *recording
	isStream bool
	data     []byte
}

func (b *recordedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.owner.mu.Lock()
	defer b.owner.mu.Unlock()
	if len(b.data)+n > maxAnswerBytes {
		return 0, fmt.Errorf("its answer is longer than %d MiB", maxAnswerBytes>>20)
	}
	b.data = append(b.data, p[:n]...)
	return n, err
}

// messages is the body itself, or the data of each of its server-sent events.
func (b *recordedBody) messages() [][]byte {
	if !b.isStream {
		return [][]byte{b.data}
	}
	var events [][]byte
	var event []byte
	for line := range bytes.Lines(b.data) {
		if data, isData := bytes.CutPrefix(line, []byte("data:")); isData {
			event = append(event, data...)
		} else if len(bytes.TrimSpace(line)) == 0 {
			events = append(events, event)
			event = nil
		}
	}
	return append(events, event)
}
