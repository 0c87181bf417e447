// Package mcptest has stand-ins for MCP servers and for the authorization server of a hosted one.
package mcptest

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Server is an MCP server whose tools a test sets.
type Server struct {
	*sdk.Server
	// Calls counts the calls that reached a tool.
	Calls atomic.Int32
}

// NewServer makes a server. Each of the named tools answers with its name and its arguments.
func NewServer(names ...string) *Server {
	s := &Server{Server: sdk.NewServer(&sdk.Implementation{Name: "stand-in", Version: "1"}, &sdk.ServerOptions{PageSize: 100})}
	for _, name := range names {
		s.Handle(name, func(_ context.Context, arguments string) string { return name + " " + arguments })
	}
	return s
}

// Handle adds a tool that answers with text.
func (s *Server) Handle(name string, answer func(ctx context.Context, arguments string) string) {
	s.Add(sdk.Tool{Name: name}, func(ctx context.Context, arguments string) *sdk.CallToolResult {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: answer(ctx, arguments)}}}
	})
}

// Add adds a tool. It takes any arguments unless it has a schema.
func (s *Server) Add(tool sdk.Tool, answer func(ctx context.Context, arguments string) *sdk.CallToolResult) {
	if tool.InputSchema == nil {
		tool.InputSchema = json.RawMessage(`{"type":"object"}`)
	}
	s.AddTool(&tool, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		s.Calls.Add(1)
		return answer(ctx, string(request.Params.Arguments)), nil
	})
}

// Handler serves streamable HTTP: with sessions, or else in the protocol's stateless form.
func (s *Server) Handler(stateless bool) http.Handler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s.Server }, &sdk.StreamableHTTPOptions{Stateless: stateless})
}

// Host is a loopback HTTP server whose handler can be replaced.
type Host struct {
	URL string
	// Requests counts what has arrived.
	Requests atomic.Int32

	mu      sync.Mutex
	handler http.Handler
}

// NewHost serves until the test ends.
func NewHost(t testing.TB, handler http.Handler) *Host {
	h := &Host{handler: handler}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.Requests.Add(1)
		h.mu.Lock()
		handler := h.handler
		h.mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	h.URL = server.URL
	return h
}

// Serve replaces the handler.
func (h *Host) Serve(handler http.Handler) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.handler = handler
}
