package discordtest

import (
	"roost/channels"
	"roost/channels/channeltest"
)

// Disconnect implements channeltest.Service. The session survives, and can be resumed.
func (s *Server) Disconnect() { s.eachSocket(func(k *socket) { k.conn.Close() }) }

// Deafen implements channeltest.Service.
func (s *Server) Deafen() { s.eachSocket(func(k *socket) { k.deaf = true }) }

// Interrupt says something unwelcome on the open connection.
func (s *Server) Interrupt(with Rebuff) { s.eachSocket(func(k *socket) { s.say(k, with) }) }

func (s *Server) eachSocket(do func(*socket)) {
	defer s.lock()()
	for k := range s.sockets {
		do(k)
	}
}

// ExpireSession cuts the connection and forgets the session, so that a resume is refused.
func (s *Server) ExpireSession() {
	defer s.lock()()
	s.session = nil
	for k := range s.sockets {
		k.conn.Close()
	}
}

// Rebuff is what the gateway says in place of an event: one of these, or a close code.
type Rebuff int

// The opcodes that can take an event's place.
const (
	Reconnect      Rebuff = opReconnect
	InvalidSession Rebuff = opInvalidSession
	HeartbeatAck   Rebuff = opHeartbeatAck
)

// RebuffHandshakes answers the next identifies and resumes, one each.
func (s *Server) RebuffHandshakes(with ...Rebuff) {
	defer s.lock()()
	s.rebuffs = append(s.rebuffs, with...)
}

func (s *Server) rebuff(k *socket) bool {
	if len(s.rebuffs) == 0 {
		return false
	}
	s.say(k, s.rebuffs[0])
	s.rebuffs = s.rebuffs[1:]
	return true
}

func (s *Server) say(k *socket, r Rebuff) {
	const badSequence, timedOut = 4007, 4009
	if r == InvalidSession || r == badSequence || r == timedOut {
		s.session = nil
	}
	if r > HeartbeatAck {
		k.close(int(r))
	} else {
		k.send(Object{"op": r, "d": false})
	}
}

// Handshakes counts identifies, whatever their answer, and resumes that succeeded.
type Handshakes struct{ Identifies, Resumes int }

// Handshakes returns the counts so far.
func (s *Server) Handshakes() Handshakes {
	defer s.lock()()
	return s.handshakes
}

// FailSends implements channeltest.Service.
func (s *Server) FailSends(faults ...channeltest.Fault) {
	defer s.lock()()
	s.sendFaults = append(s.sendFaults, faults...)
}

// FailEdits implements channeltest.Service.
func (s *Server) FailEdits(faults ...channeltest.Fault) {
	defer s.lock()()
	s.editFaults = append(s.editFaults, faults...)
}

// Access is how the REST API treats the bot in one chat. Live events arrive regardless.
type Access int

const (
	Open             Access = iota
	HistoryForbidden        // reading history gives 403
	HistoryDown             // reading history gives 502
	HistoryHidden           // no Read Message History: pages are empty, and replies are refused
	ThreadsForbidden        // starting a thread gives 403
	Forbidden               // every call gives 403, as in another bot's DM
	Down                    // every call gives 502
	Deleted                 // every call gives 404
)

// SetAccess changes the bot's access to a chat that exists.
func (s *Server) SetAccess(id channels.ChatID, access Access) {
	defer s.lock()()
	s.chats[id].access = access
}
