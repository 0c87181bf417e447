package api

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/bot/admin"
	"roost/bot/bottest"
)

const token = "a-token-for-the-tests"

func testConfig(token string) string {
	return `
gateway: {token: ` + token + `, hosts: [roost.example.com], completionsPerMinute: 8}
agents:
  default: main
  defaults: {model: local/echo}
  entries: {main: {prompt: Be brief.}, mute: {}}
hooks:
  build: {secret: the-secret-of-the-hook, prompt: "Look at {{body.job}}"}`
}

// site is a gateway and its routes, which are called without a connection.
type site struct {
	*bottest.Gateway
	t       *testing.T
	server  *Server
	handler http.Handler
}

func newSite(t *testing.T) *site {
	t.Parallel()
	g := bottest.Start(t, testConfig(token))
	server, err := Listen(g.Gateway, "127.0.0.1:0")
	g.Check(err)
	t.Cleanup(func() { g.Check(server.listener.Close()) })
	return &site{Gateway: g, t: t, server: server, handler: server.routes()}
}

// send takes a request such as "GET /healthz", and headers as names and values.
func (s *site) send(line, key, body string, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(line, " ")
	r := httptest.NewRequestWithContext(s.t.Context(), method, "http://localhost"+path, strings.NewReader(body))
	if key != "" {
		r.Header.Set("Authorization", "Bearer "+key)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	if host := r.Header.Get("Host"); host != "" {
		r.Host = host
	}
	w := httptest.NewRecorder()
	s.handler.ServeHTTP(w, r)
	return w
}

// want sends a request, checks its status, and returns its body.
func (s *site) want(status int, line, key, body string, headers ...string) string {
	s.t.Helper()
	w := s.send(line, key, body, headers...)
	if w.Code != status {
		s.t.Errorf("%s %.100s %v: got %d, want %d: %s", line, body, headers, w.Code, status, w.Body)
	}
	return w.Body.String()
}

func (s *site) contains(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Errorf("%q is missing from %s", part, text)
		}
	}
}

func (s *site) signIn(secret string) string {
	s.t.Helper()
	var signedIn session
	s.Check(json.Unmarshal([]byte(s.want(200, "POST /api/console/sign-in", "", `{"secret": "`+secret+`"}`)), &signedIn))
	return signedIn.Key
}

func TestEveryOperationNeedsTheToken(t *testing.T) {
	s := newSite(t)
	for _, op := range operations() {
		s.want(401, "POST /api/"+op.path, "", "")
	}
	for _, line := range []string{"GET /metrics", "GET /api/events", "POST /api/snapshot", "POST /api/chat", "GET /v1/models", "POST /api/console/link"} {
		s.want(401, line, "", "")
	}
	s.want(401, "POST /member/api/tasks", token, "")
	s.want(200, "GET /healthz", "", "")
}

func TestWrongTokensAreLimitedButSessionsGoOn(t *testing.T) {
	s := newSite(t)
	key := s.signIn(token)
	for range guessBurst {
		s.want(401, "GET /api/status", rand.Text(), "")
	}
	s.want(429, "GET /api/status", token, "")
	s.want(200, "GET /api/status", key, "")
}

func TestALinkWorksOnceAndASessionEnds(t *testing.T) {
	s := newSite(t)
	link, err := s.server.NewLink()
	s.Check(err)
	_, code, _ := strings.Cut(link.URL, "#code=")
	s.want(401, "GET /api/status", code, "")
	first := s.signIn(code)
	s.want(401, "POST /api/console/sign-in", "", `{"secret": "`+code+`"}`)
	s.want(200, "POST /api/console/sign-out", first, "")
	s.want(401, "GET /api/status", first, "")

	second := s.signIn(token)
	s.WriteConfig(testConfig("another-token-for-the-tests"))
	s.Check(s.Reload())
	s.want(401, "GET /api/status", second, "")
}

func TestOtherSitesAreTurnedAway(t *testing.T) {
	s := newSite(t)
	s.want(403, "GET /api/status", token, "", "Origin", "https://other.example.com")
	s.want(403, "GET /api/status", token, "", "Host", "other.example.com")
	s.want(200, "GET /api/status", token, "", "Host", "roost.example.com", "Origin", "https://roost.example.com")
}

func TestMalformedRequests(t *testing.T) {
	s := newSite(t)
	s.want(400, "POST /api/agents/show", token, `{"name": "main"}`)
	s.want(404, "POST /api/nothing", token, "")
	s.want(405, "GET /api/erase", token, "")
	s.want(413, "POST /api/markdown", token, `{"texts": ["`+strings.Repeat("a", maxBody)+`"]}`)
}

func TestAHookOpensOnlyToItsOwnSecret(t *testing.T) {
	s := newSite(t)
	s.Check(s.Jobs.Start())
	s.want(401, "POST /hooks/build", token, `{"job": "x"}`)
	s.want(413, "POST /hooks/build", "the-secret-of-the-hook", strings.Repeat("a", maxHookBody+1))
	s.want(202, "POST /hooks/build", "the-secret-of-the-hook", `{"job": "x"}`)
}

func TestCompletionsSpeakAsOpenAIDoes(t *testing.T) {
	s := newSite(t)
	s.Model.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: "pong"} })
	const line, ping = "POST /v1/chat/completions", `"messages": [{"role": "user", "content": "ping"}]}`
	s.contains(s.want(200, line, token, `{"model": "main", `+ping), `"content":"pong"`, `"finish_reason":"stop"`)
	s.contains(s.want(200, line, token, `{"model": "main", "stream": true, `+ping), "chat.completion.chunk", "data: [DONE]")
	s.contains(s.want(404, line, token, `{"model": "gpt", `+ping), "model_not_found")
	s.contains(s.want(400, line, token, `{"model": "main", "n": 2, `+ping), `"param":"n"`)
	s.contains(s.want(401, line, "", ""), "invalid_request_error")
	for range 4 {
		s.want(400, line, token, `{"model": "main"}`)
	}
	s.contains(s.want(429, line, token, `{"model": "main", `+ping), "rate_limit_exceeded")
}

func TestTheClientReachesARunningGateway(t *testing.T) {
	s := newSite(t)
	running := httptest.NewServer(s.handler)
	defer running.Close()
	client := &Client{endpoint: endpoint{URL: running.URL, Key: token}}
	agent, err := Call(t.Context(), client, admin.Agents.Show, admin.AgentRef{ID: "mute"})
	if err != nil || agent.ID != "mute" {
		t.Errorf("got %+v, %v", agent, err)
	}
	_, err = Call(t.Context(), client, admin.Agents.Remove, admin.AgentRef{ID: "nobody"})
	s.contains(fmt.Sprint(err), `there is no agent "nobody"`)
}
