package slacktest

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"roost/channels/channeltest"
)

const (
	maxLinks     = 10
	pingInterval = 10 * time.Second
)

// relay is the state of Socket Mode.
type relay struct {
	tickets    map[string]bool // each opens one socket
	links      []*link         // those that events can reach
	sockets    []*link         // all that are open, deaf or dismissed ones too
	unacked    []*envelope
	deliveries int
	mentions   int
}

// link is one WebSocket.
type link struct {
	conn   *websocket.Conn
	frames chan []byte
	deaf   atomic.Bool
}

// send never blocks. A frame that finds no room is lost, and so retried.
func (l *link) send(fields object) {
	select {
	case l.frames <- encode(fields):
	default:
	}
}

func (s *Server) openConnection(url.Values) answer {
	ticket := rand.Text()
	s.tickets[ticket] = true
	return succeed(object{"url": "ws" + strings.TrimPrefix(s.URL(), "http") + "/link?ticket=" + ticket})
}

func (s *Server) redeem(ticket string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer delete(s.tickets, ticket)
	return s.tickets[ticket]
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	if !s.redeem(r.FormValue("ticket")) {
		http.Error(w, "unknown ticket", http.StatusUnauthorized)
		return
	}
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	l := &link{conn: conn, frames: make(chan []byte, 4096)}
	pong := conn.PingHandler()
	conn.SetPingHandler(func(data string) error {
		if l.deaf.Load() {
			return nil
		}
		return pong(data)
	})
	closed := make(chan struct{})
	defer close(closed)
	go l.write(closed)
	s.attach(l)
	defer s.detach(l)

	for {
		var ack struct {
			EnvelopeID string `json:"envelope_id"`
			Payload    struct{ Text string }
		}
		if conn.ReadJSON(&ack) != nil {
			return
		}
		if !l.deaf.Load() {
			s.mu.Lock()
			s.acknowledge(ack.EnvelopeID, ack.Payload.Text)
			s.mu.Unlock()
		}
	}
}

// write ignores errors, which the reader meets too.
func (l *link) write(closed <-chan struct{}) {
	pings := time.NewTicker(pingInterval)
	defer pings.Stop()
	for {
		kind, frame := websocket.TextMessage, []byte(nil)
		select {
		case frame = <-l.frames:
		case <-pings.C:
			kind = websocket.PingMessage
		case <-closed:
			return
		}
		if !l.deaf.Load() {
			_ = l.conn.WriteMessage(kind, frame)
		}
	}
}

func (s *Server) attach(l *link) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets = append(s.sockets, l)
	if len(s.links) >= maxLinks {
		l.send(object{"type": "disconnect", "reason": "too_many_websockets"})
		return
	}
	s.links = append(s.links, l)
	l.send(object{"type": "hello", "num_connections": len(s.links)})
	s.deliverStranded()
	s.transcript.Record(func(a *channeltest.Activity) { a.Connections++ })
}

func (s *Server) detach(l *link) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = l.conn.Close()
	same := func(other *link) bool { return other == l }
	s.links, s.sockets = slices.DeleteFunc(s.links, same), slices.DeleteFunc(s.sockets, same)
	s.deliverStranded()
}

// Disconnect cuts every socket without a word.
func (s *Server) Disconnect() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.sockets {
		_ = l.conn.Close()
	}
	s.links = nil
}

// Dismiss asks the bot to leave its sockets, for a reason such as "refresh_requested".
func (s *Server) Dismiss(reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.links {
		l.send(object{"type": "disconnect", "reason": reason})
	}
	s.links = nil
}

// Deafen leaves the present sockets open and silent. Events wait for a new one.
func (s *Server) Deafen() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.links {
		l.deaf.Store(true)
	}
	s.links = nil
}
