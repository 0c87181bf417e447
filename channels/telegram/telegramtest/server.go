// Package telegramtest is a strict stand-in for the Telegram Bot API.
package telegramtest

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"roost/channels/channeltest"
)

// The bot that New serves.
const (
	Token    = "5550001:stand-in-token_for-tests"
	BotID    = 5550001
	Username = "roost_test_bot"
)

var (
	_ channeltest.Service   = (*Server)(nil)
	_ channeltest.Responder = (*Server)(nil)
)

// Server is the Bot API as one bot sees it. It is a channeltest.Service.
type Server struct {
	tb         testing.TB
	token      string
	bot        user
	http       *httptest.Server
	closing    chan struct{}
	dials      atomic.Int64
	transcript channeltest.Transcript

	mu          sync.Mutex
	messages    []*message // a message's id is its place here, from 1
	groups      map[int64]bool
	names       map[int64]string
	files       map[string]channeltest.File // by file_id
	presses     map[string]time.Time        // unanswered, by id
	forums      map[int64]bool              // the groups that have topics
	localFolder string                      // where files are kept in --local mode
	privacyMode bool
	inbound     queue
	outbound    gate
}

// New serves the bot with Token on loopback until the test ends.
func New(tb testing.TB) *Server { return NewWithToken(tb, Token) }

// NewWithToken is New for tests with several bots. A token is "ID:SECRET".
func NewWithToken(tb testing.TB, token string) *Server {
	id, _, _ := strings.Cut(token, ":")
	s := &Server{
		tb:       tb,
		token:    token,
		bot:      user{ID: number(id), IsBot: true, FirstName: "Roost", Username: Username},
		closing:  make(chan struct{}),
		groups:   map[int64]bool{},
		forums:   map[int64]bool{},
		names:    map[int64]string{},
		files:    map[string]channeltest.File{},
		presses:  map[string]time.Time{},
		inbound:  queue{nextID: 870_000_001},
		outbound: newGate(),
	}
	s.http = httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	s.http.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.dials.Add(1)
		}
	}
	s.http.Start()
	tb.Cleanup(func() {
		close(s.closing)
		s.http.Close()
	})
	return s
}

// URL implements channeltest.Service.
func (s *Server) URL() string { return s.http.URL }

// Transcript implements channeltest.Service.
func (s *Server) Transcript() *channeltest.Transcript { return &s.transcript }

// Disconnect implements channeltest.Service.
func (s *Server) Disconnect() { s.http.CloseClientConnections() }

// Dials counts the TCP connections made so far.
func (s *Server) Dials() int { return int(s.dials.Load()) }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	if path, ok := strings.CutPrefix(r.URL.Path, "/file/bot"+s.token+"/"); ok {
		s.serveFile(w, r, path)
		return
	}
	answer := s.answer(r)
	w.Header().Set("Content-Type", "application/json")
	if !answer.OK {
		w.WriteHeader(answer.Code)
	}
	_ = json.NewEncoder(w).Encode(answer) // the bot may have hung up
}

func (s *Server) answer(r *http.Request) response {
	token, method, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/bot"), "/")
	switch {
	case !strings.HasPrefix(r.URL.Path, "/bot") || !strings.Contains(token, ":"):
		return refusal(http.StatusNotFound, "")
	case token != s.token:
		return refusal(http.StatusUnauthorized, "")
	case r.ParseForm() != nil:
		return refusal(http.StatusBadRequest, "unreadable parameters")
	}
	switch strings.ToLower(method) {
	case "getme":
		return s.getMe()
	case "getupdates":
		return s.getUpdates(r.Context(), r.Form)
	case "deletewebhook":
		return s.deleteWebhook(r.Form)
	case "getwebhookinfo":
		return s.getWebhookInfo()
	case "sendmessage":
		return s.attempt(&s.outbound.sendFaults, func() response { return s.sendMessage(r.Form) })
	case "sendphoto":
		return s.sendFile(r, "photo")
	case "sendvoice":
		return s.sendFile(r, "voice")
	case "senddocument":
		return s.sendFile(r, "document")
	case "editmessagetext":
		return s.attempt(&s.outbound.editFaults, func() response { return s.editMessageText(r.Form) })
	case "editmessagereplymarkup":
		return s.editMessageReplyMarkup(r.Form)
	case "deletemessage":
		return s.deleteMessage(r.Form)
	case "setmessagereaction":
		return s.setMessageReaction(r.Form)
	case "getchat":
		return s.getChat(r.Form)
	case "getfile":
		return s.getFile(r.Form)
	case "answercallbackquery":
		return s.answerCallbackQuery(r.Form)
	case "setmycommands":
		return s.setMyCommands(r.Form)
	case "sendchataction":
		return s.sendChatAction(r.Form)
	}
	return refusal(http.StatusNotFound, "")
}

// number reads anything but an integer as zero, as Telegram does.
func number[Digits ~string](digits Digits) int64 {
	n, _ := strconv.ParseInt(string(digits), 10, 64)
	return n
}

func param(form url.Values, name string) int64 { return number(form.Get(name)) }

// spell is the inverse of number.
func spell[Digits ~string](n int64) Digits {
	if n == 0 {
		return ""
	}
	return Digits(strconv.FormatInt(n, 10))
}
