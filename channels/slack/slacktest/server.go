// Package slacktest is a stand-in for Slack: the Web API and Socket Mode of one
// workspace with one app, and their limits.
package slacktest

import (
	"cmp"
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"roost/channels"
	"roost/channels/channeltest"
)

// The app's credentials and identity.
const (
	BotToken = "xoxb-stand-in-bot"
	AppToken = "xapp-stand-in-app"
	Team     = "T0000001"
	BotUser  = "U0ROOST"
	BotName  = "roost"
	botID    = "B0ROOST"
)

const allScopes = `app_mentions:read assistant:write channels:history channels:read chat:write commands files:read files:write
	groups:history groups:read im:history im:write mpim:history reactions:read reactions:write users:read`

var _ channeltest.Service = (*Server)(nil)

// Server is a channeltest.Service.
type Server struct {
	tb         testing.TB
	http       *httptest.Server
	transcript channeltest.Transcript
	closing    chan struct{}

	mu          sync.Mutex
	unthrottled bool
	limiters    map[string]*rate.Limiter
	breakages   map[string]*breakage
	calls       map[string]int
	sendFaults  channeltest.Faults
	editFaults  channeltest.Faults
	scopes      []string
	noTables    bool
	threadless  bool
	foreign     []channels.ChatID // direct chats of another bot
	files       map[string]*file
	workspace
	relay
}

// New serves on loopback until the test ends.
func New(tb testing.TB) *Server {
	s := &Server{
		tb:        tb,
		closing:   make(chan struct{}),
		limiters:  map[string]*rate.Limiter{},
		breakages: map[string]*breakage{},
		calls:     map[string]int{},
		scopes:    strings.Fields(allScopes),
		files:     map[string]*file{},
		workspace: workspace{users: map[channels.UserID]*user{}, chats: map[channels.ChatID][]*message{}},
		relay:     relay{tickets: map[string]bool{}},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/api/{method}", s.serveAPI)
	mux.HandleFunc("GET /link", s.serveSocket)
	mux.HandleFunc("GET /files-pri/{id}", s.serveFile)
	mux.HandleFunc("GET /files-pri/{id}/download", s.serveFile)
	mux.HandleFunc("GET /signin", serveSignIn)
	mux.HandleFunc("POST /upload/{id}", s.serveUpload)
	s.http = httptest.NewServer(mux)
	tb.Cleanup(func() {
		close(s.closing)
		s.Disconnect()
		s.http.Close()
	})
	return s
}

// URL is the part before /api/.
func (s *Server) URL() string { return s.http.URL }

// Transcript is what the bot has done so far.
func (s *Server) Transcript() *channeltest.Transcript { return &s.transcript }

// Unthrottle lifts every rate limit, for benchmarks.
func (s *Server) Unthrottle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unthrottled = true
}

// method is one Web API method. Its serve runs under the server's lock.
type method struct {
	serve     func(url.Values) answer
	token     string
	scope     string
	perMinute int // zero if the method does its own limiting
}

func (s *Server) method(name string) (method, bool) {
	m, ok := map[string]method{
		"apps.connections.open":        {s.openConnection, AppToken, "connections:write", 1},
		"assistant.threads.setStatus":  {s.setStatus, BotToken, "chat:write", 600},
		"auth.test":                    {s.authTest, BotToken, "", 600},
		"users.info":                   {s.userInfo, BotToken, "users:read", 100},
		"chat.postMessage":             {faulty(&s.sendFaults, s.post), BotToken, "chat:write", 0},
		"chat.postEphemeral":           {faulty(&s.sendFaults, s.postEphemeral), BotToken, "chat:write", 100},
		"chat.update":                  {faulty(&s.editFaults, s.update), BotToken, "chat:write", 0},
		"chat.delete":                  {s.remove, BotToken, "chat:write", 50},
		"files.info":                   {s.fileInfo, BotToken, "files:read", 100},
		"files.getUploadURLExternal":   {s.getUploadURL, BotToken, "files:write", 100},
		"files.completeUploadExternal": {faulty(&s.sendFaults, s.completeUpload), BotToken, "files:write", 100},
		"conversations.open":           {s.openConversation, BotToken, "im:write", 50},
		"conversations.info":           {s.conversationInfo, BotToken, "channels:read", 50},
		"conversations.history":        {s.history, BotToken, "channels:history", 50},
		"conversations.replies":        {s.replies, BotToken, "channels:history", 50},
		"reactions.add":                {s.addReaction, BotToken, "reactions:write", 50},
		"reactions.remove":             {s.removeReaction, BotToken, "reactions:write", 20},
	}[name]
	return m, ok
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseForm(); err != nil {
		refuse("invalid_form_data").write(w)
		return
	}
	name := r.PathValue("method")
	broken := s.noteCall(name)
	if broken != nil && broken.how == Stalled {
		select {
		case <-broken.mended:
		case <-s.closing:
		}
		broken = nil
	}
	token := cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.PostForm.Get("token"))
	w.Header().Set("X-OAuth-Scopes", s.granted())
	s.call(name, token, r.Form, broken).write(w)
}

func (s *Server) call(name, token string, form url.Values, broken *breakage) answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	m, known := s.method(name)
	switch {
	case !known:
		return refuse("unknown_method")
	case token == "":
		return refuse("not_authed")
	case token != BotToken && token != AppToken:
		return refuse("invalid_auth")
	case token != m.token:
		return refuse("not_allowed_token_type")
	case broken != nil:
		return broken.answer(m)
	case token == BotToken && m.scope != "" && !slices.Contains(s.scopes, m.scope):
		return (&breakage{how: NoScope}).answer(m)
	case slices.Contains(s.foreign, channels.ChatID(cmp.Or(form.Get("channel"), form.Get("channel_id")))):
		return refuse("channel_not_found")
	}
	const toleratedBurst = 20
	if m.perMinute > 0 {
		if wait := s.throttle(name, time.Minute/time.Duration(m.perMinute), m.perMinute+toleratedBurst); wait > 0 {
			return tooMany(wait)
		}
	}
	return m.serve(form)
}

// throttle takes one call from a bucket, or says how long until there is one.
func (s *Server) throttle(bucket string, every time.Duration, burst int) time.Duration {
	if s.limiters[bucket] == nil {
		s.limiters[bucket] = rate.NewLimiter(rate.Every(every), burst)
	}
	if limiter := s.limiters[bucket]; !s.unthrottled && !limiter.Allow() {
		return max(time.Millisecond, time.Duration((1-limiter.Tokens())*float64(every)))
	}
	return 0
}

// object is a JSON object on its way out.
type object map[string]any

// answer is the outcome of a call. The zero value cuts the connection.
type answer struct {
	status     int
	retryAfter time.Duration
	body       []byte
}

func succeed(fields object) answer {
	fields["ok"] = true
	return answer{status: http.StatusOK, body: encode(fields)}
}

func refuse(code string) answer {
	return answer{status: http.StatusOK, body: encode(object{"ok": false, "error": code})}
}

func tooMany(wait time.Duration) answer {
	return answer{status: http.StatusTooManyRequests, retryAfter: wait, body: refuse("ratelimited").body}
}

func outage() answer { return answer{status: http.StatusBadGateway} }

func (a answer) write(w http.ResponseWriter) {
	if a.status == 0 {
		panic(http.ErrAbortHandler)
	}
	if a.status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(a.retryAfter.Seconds()))))
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(a.status)
	_, _ = w.Write(a.body)
}

func encode[Value any](value Value) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
