// Package discordtest is a stand-in for Discord's gateway and REST API, as strict as the real ones.
package discordtest

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
)

// The one bot and the one guild that a Server knows.
const (
	Token                    = "MTIzNDU2Nzg5.stand-in.discord-bot-token"
	Guild   channels.GuildID = "900000000000000001"
	BotID   channels.UserID  = "900000000000000002"
	BotRole channels.RoleID  = "900000000000000003" // the role that Discord manages for the bot
	BotName                  = "roost"
)

// Server is Discord as one bot sees it.
type Server struct {
	tb         testing.TB
	http       *httptest.Server
	transcript channeltest.Transcript

	mu       sync.Mutex
	lastID   uint64
	backdate time.Duration
	chats    map[channels.ChatID]*chat
	dms      map[channels.UserID]*chat
	messages map[channels.MessageID]*message
	roles    map[channels.UserID][]channels.RoleID
	names    map[channels.UserID]string

	files         map[string][]byte
	signature     int                     // of the links that are valid
	interactions  map[string]*interaction // by token
	contentDenied bool

	nonces      map[string]*message
	sendFaults  channeltest.Faults
	editFaults  channeltest.Faults
	overall     window
	unthrottled bool
	reads       int
	previewed   []string

	sockets    map[*socket]bool
	session    *session // the latest
	handshakes Handshakes
	rebuffs    []Rebuff
}

var (
	_ channeltest.Service   = (*Server)(nil)
	_ channeltest.Responder = (*Server)(nil)
)

// New serves on loopback until the test ends.
func New(tb testing.TB) *Server {
	s := &Server{
		tb:           tb,
		names:        map[channels.UserID]string{},
		files:        map[string][]byte{},
		interactions: map[string]*interaction{},
		chats:        map[channels.ChatID]*chat{},
		dms:          map[channels.UserID]*chat{},
		messages:     map[channels.MessageID]*message{},
		roles:        map[channels.UserID][]channels.RoleID{},
		nonces:       map[string]*message{},
		sockets:      map[*socket]bool{},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /gateway/", s.serveGateway)
	mux.HandleFunc("GET /attachments/{id}", s.serveFile)
	s.routeREST(mux)
	s.http = httptest.NewServer(mux)
	tb.Cleanup(func() {
		s.http.Close()
		s.Disconnect()
	})
	return s
}

// URL implements channeltest.Service.
func (s *Server) URL() string { return s.http.URL }

// Transcript implements channeltest.Service. A connection counts once its session is under way.
func (s *Server) Transcript() *channeltest.Transcript { return &s.transcript }

// lock takes the one mutex and returns its release: defer s.lock()().
func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}
