package telegramtest

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"roost/channels"
	"roost/channels/channeltest"
)

// gate holds what can stop a well-formed send.
type gate struct {
	sendFaults  channeltest.Faults
	editFaults  channeltest.Faults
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
	s.change(func() { s.outbound.sendFaults = append(s.outbound.sendFaults, faults...) })
}

// FailEdits implements channeltest.Service.
func (s *Server) FailEdits(faults ...channeltest.Fault) {
	s.change(func() { s.outbound.editFaults = append(s.outbound.editFaults, faults...) })
}

// Unthrottle lifts the limits on the rate of sending, for benchmarks.
func (s *Server) Unthrottle() { s.change(func() { s.outbound.unthrottled = true }) }

// attempt makes a call under the lock, unless a fault is in store for it.
func (s *Server) attempt(faults *channeltest.Faults, call func() response) response {
	s.mu.Lock()
	defer s.mu.Unlock()
	fault, ok := faults.Next()
	if !ok {
		return call()
	}
	switch fault.Kind {
	case channeltest.RateLimit:
		return tooManyRequests(fault.RetryAfter)
	case channeltest.ChatGone:
		return refusal(http.StatusForbidden, "bot was blocked by the user")
	case channeltest.LostResponse:
		call()
		panic(http.ErrAbortHandler)
	default:
		return refusal(http.StatusBadGateway, "")
	}
}

func (s *Server) sendMessage(form url.Values) response {
	post, err := s.compose(form)
	if err != nil {
		return s.refuse(err.Error())
	}
	return s.post(form, post)
}

// upgraded refuses a call about a group that has become a supergroup.
func (s *Server) upgraded(form url.Values) (answer response, moved bool) {
	answer = refusal(http.StatusBadRequest, "group chat was upgraded to a supergroup chat")
	answer.Parameters.MigrateTo, moved = s.outbound.moved[param(form, "chat_id")]
	return answer, moved
}

func (s *Server) post(form url.Values, post channeltest.Post) response {
	chatID, topicID := param(form, "chat_id"), param(form, "message_thread_id")
	if answer, moved := s.upgraded(form); moved {
		return answer
	}
	switch {
	case chatID == 0:
		return s.refuse("chat not found")
	case topicID == 1, topicID != 0 && !s.isGroup(chatID) && !s.hasTopic(chatID, topicID):
		return s.refuse("message thread not found")
	}
	replyTo, found := s.replyTarget(chatID, form.Get("reply_parameters"))
	if !found {
		return s.refuse("message to be replied not found")
	}
	if answer, over := s.throttle(chatID); over {
		return answer
	}
	m := s.newMessage(s.bot, chatID, topicID)
	m.Text, m.written = post.Text, written(form)
	if post.File != nil {
		s.attach(m, *post.File)
	}
	post.ID, post.ReplyTo = spell[channels.MessageID](m.ID), spell[channels.MessageID](replyTo)
	post.Chat, post.Thread = spell[channels.ChatID](chatID), spell[channels.ThreadID](topicID)
	s.transcript.RecordPost(post)
	return success(m)
}

func (s *Server) hasTopic(chatID, topicID int64) bool {
	return slices.ContainsFunc(s.messages, func(m *message) bool {
		return m.Chat.ID == chatID && m.InTopic && m.ThreadID == topicID
	})
}

// compose reads the text and buttons of a send or an edit.
func (s *Server) compose(form url.Values) (channeltest.Post, error) {
	shown, err := display(form.Get("text"), form.Get("parse_mode"))
	if err != nil {
		return channeltest.Post{}, err
	}
	// Even a bare domain name gets a preview.
	if strings.Contains(form.Get("text"), ".") && !strings.Contains(form.Get("link_preview_options"), `"is_disabled":true`) {
		s.tb.Errorf("telegramtest: Telegram would fetch the links in %q", form.Get("text"))
	}
	buttons, err := readKeyboard(form)
	return channeltest.Post{Text: shown.text, Raw: form.Get("text"), Pinged: shown.pings, Buttons: buttons}, err
}

func written(form url.Values) string {
	return form.Get("parse_mode") + form.Get("text") + form.Get("reply_markup")
}

// named finds the message that a call names, whoever wrote it.
func (s *Server) named(form url.Values) *message {
	if m := s.find(param(form, "message_id")); m != nil && m.Chat.ID == param(form, "chat_id") {
		return m
	}
	return nil
}

func (s *Server) editMessageText(form url.Values) response {
	if answer, moved := s.upgraded(form); moved {
		return answer
	}
	m := s.named(form)
	post, err := s.compose(form)
	switch {
	case m == nil:
		return refusal(http.StatusBadRequest, "message to edit not found")
	case m.From != s.bot:
		return refusal(http.StatusBadRequest, "message can't be edited")
	case m.Text == "":
		return s.refuse("there is no text in the message to edit")
	case err != nil:
		return s.refuse(err.Error())
	case m.written == written(form):
		return notModified()
	}
	if answer, over := s.throttle(m.Chat.ID); over {
		return answer
	}
	m.Text, m.written, post.ID = post.Text, written(form), spell[channels.MessageID](m.ID)
	s.transcript.RecordEdit(post)
	return success(m)
}

// editMessageReplyMarkup can only take buttons away.
func (s *Server) editMessageReplyMarkup(form url.Values) response {
	s.mu.Lock()
	defer s.mu.Unlock()
	if answer, moved := s.upgraded(form); moved {
		return answer
	}
	m := s.named(form)
	switch {
	case m == nil:
		return refusal(http.StatusBadRequest, "message to edit not found")
	case m.From != s.bot:
		return refusal(http.StatusBadRequest, "message can't be edited")
	}
	bare, _, hadButtons := strings.Cut(m.written, `{"inline_keyboard"`)
	if !hadButtons {
		return notModified()
	}
	m.written = bare
	return success(m)
}

func notModified() response {
	return refusal(http.StatusBadRequest, "message is not modified: specified new message content and reply markup are exactly the same")
}

// deleteMessage also removes people's messages, as Telegram does in a private chat and for an admin.
func (s *Server) deleteMessage(form url.Values) response {
	s.mu.Lock()
	defer s.mu.Unlock()
	if answer, moved := s.upgraded(form); moved {
		return answer
	}
	m := s.named(form)
	if m == nil {
		return refusal(http.StatusBadRequest, "message to delete not found")
	}
	m.deleted = true
	s.transcript.RecordDeletion(spell[channels.MessageID](m.ID))
	return success(true)
}

// throttle counts sends and edits against the same budget.
func (s *Server) throttle(chatID int64) (answer response, over bool) {
	wait := s.outbound.overRate(chatID, s.isGroup(chatID))
	if wait > 0 {
		s.transcript.Record(func(a *channeltest.Activity) { a.Throttled++ })
	}
	return tooManyRequests(wait), wait > 0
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
	s.transcript.RecordRefusal(why)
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

// getChat tells only of groups, and only whether they have topics.
func (s *Server) getChat(form url.Values) response {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := param(form, "chat_id")
	if !s.isGroup(id) {
		return refusal(http.StatusBadRequest, "chat not found")
	}
	return success(chat{ID: id, Type: "supergroup", IsForum: s.forums[id]})
}

func (s *Server) sendChatAction(form url.Values) response {
	s.mu.Lock()
	defer s.mu.Unlock()
	if answer, moved := s.upgraded(form); moved {
		return answer
	}
	chatID := spell[channels.ChatID](param(form, "chat_id"))
	if chatID == "" || form.Get("action") != "typing" {
		return refusal(http.StatusBadRequest, "wrong parameter action in request")
	}
	if s.forums[number(chatID)] && !form.Has("message_thread_id") {
		return success(true) // it shows in no topic, not even General
	}
	s.transcript.Record(func(a *channeltest.Activity) { a.Typing = append(a.Typing, chatID) })
	return success(true)
}
