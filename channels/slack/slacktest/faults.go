package slacktest

import (
	"net/http"
	"strings"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
)

// Breakage is one way for a Web API method to be out of order.
type Breakage int

const (
	// Down answers 502.
	Down Breakage = iota
	// Limited answers 429, asking for a second's wait.
	Limited
	// Stalled answers only once it is mended.
	Stalled
	// NoScope answers missing_scope.
	NoScope
	// Unknown answers unknown_method.
	Unknown
	// WrongNetwork answers accesslimited.
	WrongNetwork
	// Hollow answers with an empty object, as a gateway in between might.
	Hollow
)

type breakage struct {
	how    Breakage
	mended chan struct{}
}

func (b *breakage) answer(m method) answer {
	switch b.how {
	case Limited:
		return tooMany(time.Second)
	case NoScope:
		return answer{status: http.StatusOK, body: encode(object{"ok": false, "error": "missing_scope", "needed": m.scope})}
	case Unknown:
		return refuse("unknown_method")
	case WrongNetwork:
		return refuse("accesslimited")
	case Hollow:
		return answer{status: http.StatusOK, body: encode(object{})}
	default:
		return outage()
	}
}

// Break puts a method, such as "users.info", out of order until mend is called.
func (s *Server) Break(method string, how Breakage) (mend func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	broken := &breakage{how: how, mended: make(chan struct{})}
	s.breakages[method] = broken
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.breakages, method)
		close(broken.mended)
	}
}

// FailSends answers the next posts and uploads with these faults, one each.
func (s *Server) FailSends(faults ...channeltest.Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sendFaults = append(s.sendFaults, faults...)
}

// FailEdits answers the next calls of chat.update with these faults, one each.
func (s *Server) FailEdits(faults ...channeltest.Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.editFaults = append(s.editFaults, faults...)
}

// Grant replaces the bot token's scopes, which start as all that the manifest asks for.
func (s *Server) Grant(scopes ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scopes = scopes
}

// Misconfigure takes the files:read scope away.
func (s *Server) Misconfigure() {
	s.Grant(strings.Fields(strings.Replace(allScopes, "files:read", "", 1))...)
}

func (s *Server) granted() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.scopes, ",")
}

// Calls counts the requests for a method. A test can wait on it through the transcript.
func (s *Server) Calls(method string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[method]
}

func (s *Server) noteCall(method string) *breakage {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls[method]++
	s.wake()
	return s.breakages[method]
}

// wake has those who wait on the transcript look again.
func (s *Server) wake() { s.transcript.Record(func(*channeltest.Activity) {}) }

// RefuseTables has every table block refused as invalid.
func (s *Server) RefuseTables() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.noTables = true
}

// ForbidThreads makes every channel one in which nobody may reply in a thread.
func (s *Server) ForbidThreads() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.threadless = true
}

// Disown makes a direct chat one with another bot, which this bot cannot see.
func (s *Server) Disown(chat channels.ChatID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.foreign = append(s.foreign, chat)
}
