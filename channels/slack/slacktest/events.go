package slacktest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"roost/channels"
)

const (
	// ackWindow also spaces the retries, which Slack spreads over five minutes.
	ackWindow  = 3 * time.Second
	maxRetries = 3
)

// envelope is a frame that awaits its ack.
type envelope struct {
	id      string
	fields  object
	attempt int
	sentOn  *link
	timer   *time.Timer
}

// invokes reports a press or a command, which Slack offers only once.
func (e *envelope) invokes() bool {
	return e.fields["type"] == "interactive" || e.fields["type"] == "slash_commands"
}

// announce sends a message's events. A mention outside a direct chat makes two, in either order.
func (s *Server) announce(m *message, attempt int) {
	type event struct {
		message
		Channel     channels.ChatID `json:"channel"`
		ChannelType string          `json:"channel_type,omitempty"`
	}
	events := []event{{*m, m.chat, "channel"}}
	if isDirect(m.chat) {
		events[0].ChannelType = "im"
	} else if strings.Contains(m.Text, "<@"+BotUser+">") {
		twin := event{message: *m, Channel: m.chat}
		twin.Type = "app_mention"
		twin.Subtype = ""
		twin.Files = nil // Slack may leave them out
		s.mentions++
		events = slices.Insert(events, s.mentions%2, twin)
	}
	for _, e := range events {
		s.offer(eventEnvelope(e), attempt)
	}
}

func eventEnvelope[Event any](event Event) object {
	return object{"type": "events_api", "payload": object{
		"type": "event_callback", "team_id": Team, "event_id": "Ev" + rand.Text(), "event": event,
	}}
}

// Redeliver sends a message's events again, as retries.
func (s *Server) Redeliver(id channels.MessageID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for chat := range s.chats {
		if m := s.find(chat, id); m != nil {
			s.announce(m, 1)
		}
	}
}

// Emit sends an Events API event, written as JSON, that leaves no trace in history.
func (s *Server) Emit(event string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.offer(eventEnvelope(json.RawMessage(event)), 0)
}

// EmitEnvelope sends an envelope of any type, with a payload written as JSON.
func (s *Server) EmitEnvelope(kind, payload string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.offer(object{"type": kind, "payload": json.RawMessage(payload)}, 0)
}

// Unacked counts the envelopes that await an ack. A test can wait on it through the transcript.
func (s *Server) Unacked() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.unacked)
}

// ExpireRetries gives up on every unacknowledged envelope, as Slack does after
// about five minutes. The messages can then be found only in history.
func (s *Server) ExpireRetries() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unacked = nil
}

func (s *Server) offer(fields object, attempt int) {
	e := &envelope{id: rand.Text(), fields: fields, attempt: attempt}
	if len(s.links) == 0 {
		e.attempt = 1 // the first attempt has just failed
	}
	s.unacked = append(s.unacked, e)
	s.deliver(e)
}

// deliver sends an envelope on any one link. With none, it waits for the next.
func (s *Server) deliver(e *envelope) {
	if len(s.links) == 0 {
		return
	}
	s.deliveries++
	e.sentOn = s.links[s.deliveries%len(s.links)]
	e.fields["envelope_id"], e.fields["retry_attempt"] = e.id, e.attempt
	e.sentOn.send(e.fields)
	e.attempt++
	if e.timer != nil {
		e.timer.Stop()
	}
	e.timer = time.AfterFunc(ackWindow, func() { s.retry(e) })
}

func (s *Server) retry(e *envelope) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case !slices.Contains(s.unacked, e):
	case e.invokes():
		s.transcript.RecordRefusal("no ack in time")
		s.retire(e.id)
	case e.attempt > maxRetries:
		s.retire(e.id)
	default:
		s.deliver(e)
	}
}

// deliverStranded retries the envelopes that no present link has carried.
func (s *Server) deliverStranded() {
	for _, e := range s.unacked {
		if !e.invokes() && !slices.Contains(s.links, e.sentOn) {
			s.deliver(e)
		}
	}
}

func (s *Server) acknowledge(envelopeID, shown string) {
	if slices.ContainsFunc(s.unacked, func(e *envelope) bool { return e.id == envelopeID && e.invokes() }) {
		s.transcript.RecordAck(shown)
	}
	s.retire(envelopeID)
}

func (s *Server) retire(envelopeID string) {
	s.unacked = slices.DeleteFunc(s.unacked, func(e *envelope) bool { return e.id == envelopeID })
	s.wake()
}

// Inject delivers the payload of a Socket Mode envelope as it is: an event_callback, a slash command or
// an interaction. The bot must be connected for the last two. The payload's chat and sender come into being.
// To have a recording speak to this bot, first replace the recorded bot's user id with BotUser.
func (s *Server) Inject(payload []byte) {
	var p struct {
		Type, Command string
		CommandChat   channels.ChatID `json:"channel_id"`
		CommandUser   channels.UserID `json:"user_id"`
		Channel       struct{ ID channels.ChatID }
		User          struct{ ID channels.UserID }
		Event         struct {
			Channel channels.ChatID
			User    channels.UserID
			Thread  channels.MessageID `json:"thread_ts"`
		}
	}
	_ = json.Unmarshal(payload, &p) // an odd payload is delivered too
	kind := "interactive"
	switch {
	case p.Type == "event_callback":
		kind = "events_api"
	case p.Command != "":
		kind = "slash_commands"
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	sender := s.user(cmp.Or(p.Event.User, p.CommandUser, p.User.ID))
	chat := cmp.Or(p.Event.Channel, p.CommandChat, p.Channel.ID)
	if s.chats[chat] == nil {
		s.chats[chat] = []*message{}
	}
	if p.Event.Thread != "" {
		s.ensureParent(chat, p.Event.Thread, sender.ID)
	}
	s.offer(object{"type": kind, "payload": json.RawMessage(payload)}, 0)
}
