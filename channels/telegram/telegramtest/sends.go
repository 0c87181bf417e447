package telegramtest

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/time/rate"

	"roost/channels"
	"roost/channels/channeltest"
)

// gate holds what can stop a well-formed send.
type gate struct {
	faults      []channeltest.Fault
	moved       map[int64]int64
	unthrottled bool
	account     *rate.Limiter
	chats       map[int64]*rate.Limiter
}

func newGate() gate {
	return gate{moved: map[int64]int64{}, account: rate.NewLimiter(30, 30), chats: map[int64]*rate.Limiter{}}
}

// FailSends implements channeltest.Service.
func (s *Server) FailSends(faults ...channeltest.Fault) {
	s.change(func() { s.outbound.faults = append(s.outbound.faults, faults...) })
}

// Unthrottle lifts the limits on the rate of sending, for benchmarks.
func (s *Server) Unthrottle() { s.change(func() { s.outbound.unthrottled = true }) }

// Migrate turns a group into a supergroup, which has a new id.
func (s *Server) Migrate(from, to channels.ChatID) {
	s.change(func() { s.outbound.moved[number(from)] = number(to) })
}

func (s *Server) sendMessage(form url.Values) response {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.outbound.faults) == 0 {
		return s.post(form)
	}
	fault := s.outbound.faults[0]
	s.outbound.faults = s.outbound.faults[1:]
	switch fault.Kind {
	case channeltest.RateLimit:
		return tooManyRequests(fault.RetryAfter)
	case channeltest.ChatGone:
		return refusal(http.StatusForbidden, "bot was blocked by the user")
	case channeltest.LostResponse:
		s.post(form)
		panic(http.ErrAbortHandler)
	default:
		return refusal(http.StatusBadGateway, "")
	}
}

func (s *Server) post(form url.Values) response {
	chatID, topicID := param(form, "chat_id"), param(form, "message_thread_id")
	if supergroup := s.outbound.moved[chatID]; supergroup != 0 {
		answer := refusal(http.StatusBadRequest, "group chat was upgraded to a supergroup chat")
		answer.Parameters.MigrateTo = supergroup
		return answer
	}
	switch {
	case chatID == 0:
		return s.refuse("chat not found")
	case topicID == 1:
		return s.refuse("message thread not found")
	}
	replyTo, found := s.replyTarget(chatID, form.Get("reply_parameters"))
	if !found {
		return s.refuse("message to be replied not found")
	}
	shown, err := display(form.Get("text"), form.Get("parse_mode"))
	if err != nil {
		return s.refuse(err.Error())
	}
	if wait := s.outbound.overRate(chatID, s.isGroup(chatID)); wait > 0 {
		s.transcript.Record(func(a *channeltest.Activity) { a.Throttled++ })
		return tooManyRequests(wait)
	}

	m := s.newMessage(s.bot, chatID, topicID)
	m.Text = shown.text
	s.transcript.Record(func(a *channeltest.Activity) {
		a.Posts = append(a.Posts, channeltest.Post{
			ID:      spell[channels.MessageID](m.ID),
			Chat:    spell[channels.ChatID](chatID),
			Thread:  spell[channels.ThreadID](topicID),
			ReplyTo: spell[channels.MessageID](replyTo),
			Text:    shown.text,
			Raw:     form.Get("text"),
			Pinged:  shown.pings,
		})
	})
	return success(m)
}

// replyTarget returns the id of the message to quote, or zero for none.
func (s *Server) replyTarget(chatID int64, parameters string) (id int64, ok bool) {
	var reply struct {
		ID       int64 `json:"message_id"`
		Optional bool  `json:"allow_sending_without_reply"`
	}
	if json.Unmarshal([]byte(parameters), &reply) != nil {
		return 0, parameters == ""
	}
	if m := s.find(reply.ID); m != nil && m.Chat.ID == chatID {
		return m.ID, true
	}
	return 0, reply.Optional
}

func (s *Server) refuse(why string) response {
	s.transcript.Record(func(a *channeltest.Activity) { a.Refusals = append(a.Refusals, why) })
	return refusal(http.StatusBadRequest, why)
}

// overRate counts a send, or returns how much too early it is.
func (g *gate) overRate(chatID int64, group bool) time.Duration {
	if g.unthrottled {
		return 0
	}
	if g.chats[chatID] == nil {
		const shortBurst = 10
		every := time.Second
		if group {
			every = time.Minute / 20
		}
		g.chats[chatID] = rate.NewLimiter(rate.Every(every), shortBurst)
	}
	now := time.Now()
	overall, inChat := g.account.ReserveN(now, 1), g.chats[chatID].ReserveN(now, 1)
	wait := max(overall.DelayFrom(now), inChat.DelayFrom(now))
	if wait > 0 {
		overall.CancelAt(now)
		inChat.CancelAt(now)
	}
	return wait
}

func tooManyRequests(wait time.Duration) response {
	seconds := max(int(math.Ceil(wait.Seconds())), 1)
	answer := refusal(http.StatusTooManyRequests, fmt.Sprint("retry after ", seconds))
	answer.Parameters.RetryAfter = seconds
	return answer
}

func (s *Server) sendChatAction(form url.Values) response {
	chatID := spell[channels.ChatID](param(form, "chat_id"))
	if chatID == "" || form.Get("action") != "typing" {
		return refusal(http.StatusBadRequest, "wrong parameter action in request")
	}
	s.transcript.Record(func(a *channeltest.Activity) { a.Typing = append(a.Typing, chatID) })
	return success(true)
}
