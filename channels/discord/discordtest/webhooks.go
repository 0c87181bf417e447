package discordtest

import (
	"encoding/json"
	"maps"
	"net/http"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
)

const (
	suppressEmbedsFlag = 1 << 2
	ephemeralFlag      = 1 << 6
	loadingFlag        = 1 << 7
)

// callback takes only acknowledgements that nobody but the sender sees.
func (s *Server) callback(r *http.Request) reply {
	const deferredMessage, deferredUpdate = 5, 6
	var answer struct {
		Type int
		Data struct{ Flags int }
	}
	err := json.NewDecoder(r.Body).Decode(&answer)
	i := s.interactions[r.PathValue("token")]
	if i == nil || i.id != r.PathValue("id") || i.acknowledged || time.Since(i.made) > ackDeadline {
		return s.refuse("late or repeated acknowledgement", failure(http.StatusNotFound, 10062, "Unknown interaction"))
	}
	thinking := answer.Type == deferredMessage && answer.Data.Flags == ephemeralFlag
	silent := answer.Type == deferredUpdate && i.kind == pressKind
	if err != nil || !thinking && !silent {
		return s.refuse("malformed acknowledgement", invalidBody())
	}
	i.acknowledged = true
	if thinking {
		i.original = s.writeEphemeral(i, draft{Flags: ephemeralFlag | loadingFlag})
		i.original.loading = true
	}
	s.transcript.RecordAck("")
	return reply{status: http.StatusNoContent}
}

// writeEphemeral makes a message that is in no history. Its echo names no guild, wherever it is.
func (s *Server) writeEphemeral(i *interaction, d draft) *message {
	m := s.build(i.chat, d.utterance())
	m.wire["flags"] = d.Flags
	m.wire["webhook_id"] = applicationID
	m.rows = d.Rows
	i.answers[m.id] = m
	if s.session != nil {
		s.session.dispatch("MESSAGE_CREATE", maps.Clone(m.wire))
	}
	return m
}

// Thinking counts the commands whose senders still see that the bot is thinking.
func (s *Server) Thinking() (count int) {
	defer s.lock()()
	for _, i := range s.interactions {
		if i.original != nil && i.original.loading {
			count++
		}
	}
	return count
}

// ExpireInteractions voids the tokens of all presses and commands so far, as 15 minutes would.
func (s *Server) ExpireInteractions() {
	defer s.lock()()
	for _, i := range s.interactions {
		i.expired = true
	}
}

func (s *Server) inWebhook(faults *channeltest.Faults, handle func(*interaction, *http.Request) reply) handler {
	return func(r *http.Request) reply {
		i := s.interactions[r.PathValue("token")]
		switch {
		case i == nil || !i.acknowledged:
			return failure(http.StatusNotFound, 10015, "Unknown Webhook")
		case i.expired:
			return failure(http.StatusUnauthorized, 50027, "Invalid Webhook Token")
		default:
			return faulty(faults, func(_ *chat, r *http.Request) reply { return handle(i, r) })(i.chat, r)
		}
	}
}

// followUp takes only ephemeral messages.
func (s *Server) followUp(i *interaction, r *http.Request) reply {
	var d draft
	post, refusal := s.compose(&d, r)
	if refusal != nil {
		return *refusal
	}
	if d.Flags&ephemeralFlag == 0 {
		return s.refuse("public follow-up", invalidBody())
	}
	m := s.writeEphemeral(i, d)
	post.OnlyFor = i.by
	s.recordPost(m, post)
	return ok(m.wire)
}

func (i *interaction) answer(r *http.Request) *message {
	if r.PathValue("message") == "@original" {
		return i.original
	}
	return i.answers[channels.MessageID(r.PathValue("message"))]
}

func (s *Server) editAnswer(i *interaction, r *http.Request) reply {
	m := i.answer(r)
	if m == nil {
		return unknownMessage()
	}
	if !m.loading {
		return s.edit(m, r)
	}
	var d draft
	post, refusal := s.compose(&d, r)
	if refusal != nil {
		return *refusal
	}
	m.loading = false
	m.rows = d.Rows
	m.wire = maps.Clone(m.wire)
	m.wire["content"] = d.Content
	m.wire["flags"] = d.Flags | ephemeralFlag
	m.wire["attachments"] = s.wireFiles(d.utterance().Files)
	post.OnlyFor = i.by
	s.recordPost(m, post)
	return ok(m.wire)
}

func (s *Server) removeAnswer(i *interaction, r *http.Request) reply {
	m := i.answer(r)
	if m == nil {
		return unknownMessage()
	}
	delete(i.answers, m.id)
	if m == i.original {
		i.original = nil
	}
	s.transcript.RecordDeletion(m.id)
	return reply{status: http.StatusNoContent}
}
