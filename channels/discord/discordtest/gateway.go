package discordtest

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"roost/channels/channeltest"
)

// Heartbeat is the interval that the gateway asks for. An adapter's DeafAfter must be longer.
const Heartbeat = 400 * time.Millisecond

const (
	opDispatch       = 0
	opHeartbeat      = 1
	opIdentify       = 2
	opResume         = 6
	opReconnect      = 7
	opInvalidSession = 9
	opHello          = 10
	opHeartbeatAck   = 11

	intentGuilds          = 1 << 0
	intentGuildMessages   = 1 << 9
	intentGuildReactions  = 1 << 10
	intentDirectMessages  = 1 << 12
	intentDirectReactions = 1 << 13
	intentMessageContent  = 1 << 15
)

type socket struct {
	conn    *websocket.Conn
	session *session
	deaf    bool
	closing bool // the server spoke first, so the client's close code means nothing
}

// send ignores failure, which the socket's reader will meet.
func (k *socket) send(frame Object) {
	if k != nil && !k.deaf && !k.closing {
		_ = k.conn.SetWriteDeadline(time.Now().Add(5 * time.Second))
		_ = k.conn.WriteJSON(frame)
	}
}

func (k *socket) close(code int) {
	k.closing = true
	_ = k.conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""), time.Now().Add(5*time.Second))
}

type session struct {
	id      string
	intents int
	events  []Object // in sequence, from 1
	socket  *socket
}

func (n *session) dispatch(name string, data Object) { n.emit(Object{"t": name, "d": data}) }

func (n *session) dispatchRaw(name string, data json.RawMessage) {
	n.emit(Object{"t": name, "d": data})
}

func (n *session) emit(frame Object) {
	frame["op"] = opDispatch
	frame["s"] = len(n.events) + 1
	n.events = append(n.events, frame)
	n.socket.send(frame)
}

// greeting is the data of an identify or a resume.
type greeting struct {
	Token   string `json:"token"`
	Intents *int   `json:"intents"`
	Session string `json:"session_id"`
	Seq     int    `json:"seq"`
}

func (s *Server) serveGateway(w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	conn.SetReadLimit(4096)
	k := &socket{conn: conn}
	s.greet(k, r.FormValue("v"))
	for {
		var frame struct {
			Op   int             `json:"op"`
			Data json.RawMessage `json:"d"`
		}
		if err := conn.ReadJSON(&frame); err != nil {
			s.part(k, err)
			return
		}
		s.receive(k, frame.Op, frame.Data)
	}
}

func (s *Server) greet(k *socket, version string) {
	defer s.lock()()
	s.sockets[k] = true
	if version != "9" {
		k.close(4012)
	}
	k.send(Object{"op": opHello, "d": Object{"heartbeat_interval": Heartbeat.Milliseconds()}})
}

func (s *Server) part(k *socket, err error) {
	defer s.lock()()
	delete(s.sockets, k)
	if k.session == s.session && !k.closing && websocket.IsCloseError(err, websocket.CloseNormalClosure, websocket.CloseGoingAway) {
		s.session = nil
	}
}

func (s *Server) receive(k *socket, op int, data json.RawMessage) {
	defer s.lock()()
	var hello greeting
	switch {
	case k.closing:
	case op == opHeartbeat:
		k.send(Object{"op": opHeartbeatAck})
	case op != opIdentify && op != opResume:
		k.close(4001)
	case json.Unmarshal(data, &hello) != nil:
		k.close(4002)
	case strings.TrimPrefix(hello.Token, "Bot ") != Token:
		k.close(4004)
	case k.session != nil && k.session == s.session:
		k.close(4005)
	case op == opIdentify:
		s.identify(k, hello)
	default:
		s.resume(k, hello)
	}
}

func (s *Server) identify(k *socket, hello greeting) {
	s.handshakes.Identifies++
	if hello.Intents == nil {
		k.close(4013)
		return
	}
	if s.contentDenied && *hello.Intents&intentMessageContent != 0 {
		k.close(4014)
		return
	}
	if s.rebuff(k) {
		return
	}
	s.session = &session{id: strconv.FormatUint(s.mint(), 16), intents: *hello.Intents}
	s.attach(k)
	s.session.dispatch("READY", Object{
		"v": 9, "user": wireUser(BotID, "", true), "session_id": s.session.id,
		"resume_gateway_url": s.gatewayURL(), "guilds": []Object{{"id": Guild, "unavailable": true}},
	})
	if s.session.intents&intentGuilds != 0 {
		s.session.dispatch("GUILD_CREATE", s.wireGuild())
	}
}

func (s *Server) resume(k *socket, hello greeting) {
	switch {
	case s.rebuff(k):
	case s.session == nil || s.session.id != hello.Session:
		k.send(Object{"op": opInvalidSession, "d": false})
	case hello.Seq < 0 || hello.Seq > len(s.session.events):
		s.session = nil
		k.close(4007)
	default:
		s.handshakes.Resumes++
		s.attach(k)
		for _, missed := range s.session.events[hello.Seq:] {
			k.send(missed)
		}
		s.session.dispatch("RESUMED", Object{})
	}
}

func (s *Server) attach(k *socket) {
	k.session, s.session.socket = s.session, k
	s.transcript.Record(func(a *channeltest.Activity) { a.Connections++ })
}

func (s *Server) gatewayURL() string { return "ws" + strings.TrimPrefix(s.URL(), "http") + "/gateway" }
