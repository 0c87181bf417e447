package discordtest

import (
	"cmp"
	"encoding/json"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
)

// reply is a response. Status zero cuts the connection instead.
type reply struct {
	status     int
	body       any
	retryAfter time.Duration
}

func ok(body any) reply { return reply{status: http.StatusOK, body: body} }

func failure(status, code int, text string) reply {
	return reply{status: status, body: Object{"code": code, "message": text}}
}

func unknownChannel() reply { return failure(http.StatusNotFound, 10003, "Unknown Channel") }
func unknownMessage() reply { return failure(http.StatusNotFound, 10008, "Unknown Message") }
func invalidBody() reply    { return failure(http.StatusBadRequest, 50035, "Invalid Form Body") }
func outage() reply         { return reply{status: http.StatusBadGateway} }

func rateLimited(wait time.Duration, global bool) reply {
	body := Object{"message": "You are being rate limited.", "retry_after": math.Ceil(wait.Seconds()*1000) / 1000, "global": global}
	return reply{status: http.StatusTooManyRequests, body: body, retryAfter: wait}
}

func (r reply) write(w http.ResponseWriter) {
	if r.status == 0 {
		panic(http.ErrAbortHandler)
	}
	if r.retryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(r.retryAfter.Seconds()))))
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	if r.body != nil {
		_ = json.NewEncoder(w).Encode(r.body)
	}
}

// window is the times of recent calls.
type window []time.Time

// admit counts a call, or says how long until it would fit.
func (w *window) admit(limit int, per time.Duration) (wait time.Duration) {
	now := time.Now()
	*w = slices.DeleteFunc(*w, func(t time.Time) bool { return now.Sub(t) >= per })
	if len(*w) >= limit {
		return per - now.Sub((*w)[0])
	}
	*w = append(*w, now)
	return 0
}

// Unthrottle lifts the rate limits, for benchmarks.
func (s *Server) Unthrottle() {
	defer s.lock()()
	s.unthrottled = true
}

// HistoryReads counts the pages of history asked for so far.
func (s *Server) HistoryReads() int {
	defer s.lock()()
	return s.reads
}

type (
	handler     func(*http.Request) reply
	chatHandler func(*chat, *http.Request) reply
)

const (
	createMessageRoute = "POST /api/v9/channels/{channel}/messages"
	messageRoute       = "/api/v9/channels/{channel}/messages/{message}"
	callbackRoute      = "POST /api/v9/interactions/{id}/{token}/callback"
	webhookRoute       = "/api/v9/webhooks/" + applicationID + "/{token}"
)

func (s *Server) routeREST(mux *http.ServeMux) {
	mux.HandleFunc("GET /api/v9/gateway", func(w http.ResponseWriter, _ *http.Request) { ok(Object{"url": s.gatewayURL()}).write(w) })
	for route, handle := range map[string]handler{
		"GET /api/v9/users/@me":                                   func(*http.Request) reply { return ok(wireUser(BotID, "", true)) },
		"POST /api/v9/users/@me/channels":                         s.openDM,
		"GET /api/v9/guilds/{guild}/roles":                        inGuild(func(*http.Request) reply { return ok(wireRoles()) }),
		"GET /api/v9/guilds/{guild}/members/{user}":               inGuild(s.member),
		"GET /api/v9/channels/{channel}":                          s.inChat(func(c *chat, _ *http.Request) reply { return ok(c.wire()) }),
		"GET /api/v9/channels/{channel}/messages":                 s.inChat(s.history),
		"POST /api/v9/channels/{channel}/typing":                  s.inChat(s.typing),
		createMessageRoute:                                        s.inChat(faulty(&s.sendFaults, s.post)),
		"GET " + messageRoute:                                     s.inChat(s.onMessage(func(m *message, _ *http.Request) reply { return ok(m.wire) })),
		"PATCH " + messageRoute:                                   s.inChat(faulty(&s.editFaults, s.onMessage(s.edit))),
		"DELETE " + messageRoute:                                  s.inChat(s.onMessage(s.remove)),
		"GET /api/v9/applications/@me":                            s.application,
		"PUT /api/v9/applications/" + applicationID + "/commands": s.overwriteCommands,
		"GET /api/v9/users/{user}":                                s.user,
		"PUT " + messageRoute + "/reactions/{emoji}/@me":          s.inChat(s.onMessage(s.addReaction)),
		"POST " + messageRoute + "/threads":                       s.inChat(s.onMessage(s.startThread)),
		"POST " + webhookRoute:                                    s.inWebhook(&s.sendFaults, s.followUp),
		"PATCH " + webhookRoute + "/messages/{message}":           s.inWebhook(&s.sendFaults, s.editAnswer),
		"DELETE " + webhookRoute + "/messages/{message}":          s.inWebhook(new(channeltest.Faults), s.removeAnswer),
		callbackRoute:                                             s.callback,
		"/api/":                                                   func(*http.Request) reply { return failure(http.StatusNotFound, 0, "404: Not Found") },
	} {
		mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
			defer s.lock()()
			s.guard(r, handle).write(w)
		})
	}
}

func (s *Server) guard(r *http.Request, handle handler) reply {
	if r.PathValue("token") != "" { // an interaction's token admits it, outside the overall rate limit
		return handle(r)
	}
	if r.Header.Get("Authorization") != "Bot "+Token {
		return failure(http.StatusUnauthorized, 0, "401: Unauthorized")
	}
	if wait := s.overall.admit(50, time.Second); wait > 0 && !s.unthrottled {
		return s.overRate(r, wait, true)
	}
	return handle(r)
}

func (s *Server) overRate(r *http.Request, wait time.Duration, global bool) reply {
	if r.Pattern == createMessageRoute || r.Method == http.MethodPatch {
		s.transcript.Record(func(a *channeltest.Activity) { a.Throttled++ })
	}
	return rateLimited(wait, global)
}

func inGuild(handle handler) handler {
	return func(r *http.Request) reply {
		if r.PathValue("guild") != string(Guild) {
			return failure(http.StatusNotFound, 10004, "Unknown Guild")
		}
		return handle(r)
	}
}

func (s *Server) inChat(handle chatHandler) handler {
	return func(r *http.Request) reply {
		switch c := s.chats[channels.ChatID(r.PathValue("channel"))]; {
		case c == nil || c.access == Deleted:
			return unknownChannel()
		case c.access == Forbidden:
			return failure(http.StatusForbidden, 50001, "Missing Access")
		case c.access == Down:
			return outage()
		default:
			return handle(c, r)
		}
	}
}

func (s *Server) onMessage(handle func(*message, *http.Request) reply) chatHandler {
	return func(c *chat, r *http.Request) reply {
		if m := s.messages[channels.MessageID(r.PathValue("message"))]; m != nil && m.chat == c {
			return handle(m, r)
		}
		return unknownMessage()
	}
}

func (s *Server) openDM(r *http.Request) reply {
	var body struct {
		Recipient channels.UserID `json:"recipient_id"`
	}
	if json.NewDecoder(r.Body).Decode(&body) != nil || body.Recipient == "" {
		return invalidBody()
	}
	return ok(s.dm(body.Recipient).wire())
}

func (s *Server) member(r *http.Request) reply {
	return ok(s.wireMemberWithUser(channels.UserID(r.PathValue("user"))))
}

func (s *Server) user(r *http.Request) reply {
	id := channels.UserID(r.PathValue("user"))
	return ok(wireUser(id, s.names[id], false))
}

func (s *Server) typing(c *chat, _ *http.Request) reply {
	s.transcript.Record(func(a *channeltest.Activity) { a.Typing = append(a.Typing, c.address().Chat) })
	return reply{status: http.StatusNoContent}
}

// history returns the oldest messages after an id or else the newest, before an id if one is given, newest first.
func (s *Server) history(c *chat, r *http.Request) reply {
	s.reads++
	backwards := !r.URL.Query().Has("after")
	bound, boundErr := strconv.ParseUint(cmp.Or(r.FormValue("before")+r.FormValue("after"), strconv.FormatInt(math.MaxInt64, 10)), 10, 63)
	limit, limitErr := strconv.Atoi(cmp.Or(r.FormValue("limit"), "50"))
	switch {
	case boundErr != nil || limitErr != nil || limit < 1 || limit > 100:
		return invalidBody()
	case c.access == HistoryForbidden:
		return failure(http.StatusForbidden, 50001, "Missing Access")
	case c.access == HistoryDown:
		return outage()
	}
	page := []Object{}
	for _, m := range slices.Backward(c.history) {
		if m.number != bound && m.number < bound == backwards && c.access != HistoryHidden {
			page = append(page, m.wire)
		}
	}
	if backwards {
		return ok(page[:min(limit, len(page))])
	}
	return ok(page[max(len(page)-limit, 0):])
}
