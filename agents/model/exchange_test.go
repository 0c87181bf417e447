package model

import (
	"net/http"
	"testing"

	"roost/config"
)

// staleConnections acts as net/http does on finding a kept connection dead: it asks for the body again.
type staleConnections struct {
	left int
	next http.RoundTripper
}

func (s *staleConnections) RoundTrip(req *http.Request) (*http.Response, error) {
	if s.left == 0 {
		return s.next.RoundTrip(req)
	}
	s.left--
	_, err := req.GetBody()
	return nil, err
}

func TestADeadConnectionCostsNoAttempt(t *testing.T) {
	for _, api := range []config.API{config.Completions, config.Responses, config.Messages} {
		b := newBench(t, config.Provider{API: api})
		provider := b.pool.providers["p"]
		provider.transport = &staleConnections{left: 2, next: provider.transport}
		response := b.answer(ask("hi"))
		equal(t, "answer", response.Message.Text, "echo: hi")
		equal(t, "setbacks", len(response.Setbacks), 0)
	}
}
