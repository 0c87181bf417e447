package discordtest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"roost/channels"
	"roost/channels/channeltest"
)

type draft struct {
	Content         string `json:"content"`
	Nonce           string `json:"nonce"`
	EnforceNonce    bool   `json:"enforce_nonce"`
	AllowedMentions *struct {
		Parse       []string `json:"parse"`
		RepliedUser bool     `json:"replied_user"`
	} `json:"allowed_mentions"`
	Reference *struct {
		Message         channels.MessageID `json:"message_id"`
		FailIfNotExists *bool              `json:"fail_if_not_exists"`
	} `json:"message_reference"`
}

func (s *Server) createMessage(c *chat, r *http.Request) reply {
	if len(s.faults) == 0 {
		return s.post(c, r)
	}
	fault := s.faults[0]
	s.faults = s.faults[1:]
	switch fault.Kind {
	case channeltest.Outage:
		return outage()
	case channeltest.RateLimit:
		return rateLimited(fault.RetryAfter, false)
	case channeltest.ChatGone:
		return unknownChannel()
	default:
		s.post(c, r)
		return reply{}
	}
}

func (s *Server) post(c *chat, r *http.Request) reply {
	if wait := c.sends.admit(5, 5*time.Second); wait > 0 && !s.unthrottled {
		return s.overRate(r, wait, false)
	}
	var d draft
	switch {
	case json.NewDecoder(r.Body).Decode(&d) != nil:
		return s.refuse("malformed", invalidBody())
	case strings.TrimSpace(d.Content) == "":
		return s.refuse("empty", failure(http.StatusBadRequest, 50006, "Cannot send an empty message"))
	case utf8.RuneCountInString(d.Content) > 2000:
		return s.refuse("content too long", invalidBody())
	case len(d.Nonce) > 25:
		return s.refuse("nonce too long", invalidBody())
	case d.EnforceNonce && s.nonces[d.Nonce] != nil:
		return ok(s.nonces[d.Nonce].wire)
	}

	var replyTo channels.MessageID
	if ref := d.Reference; ref != nil {
		switch quoted := s.messages[ref.Message]; {
		case c.access == HistoryHidden:
			return failure(http.StatusBadRequest, 160002, "Cannot reply without permission to read message history")
		case quoted != nil && quoted.chat == c:
			replyTo = quoted.id
		case ref.FailIfNotExists == nil || *ref.FailIfNotExists:
			return s.refuse("reply to an unknown message", invalidBody())
		}
	}
	m := s.write(c, channeltest.Utterance{From: BotID, Text: d.Content, ReplyTo: replyTo})
	if d.Nonce != "" {
		s.nonces[d.Nonce] = m
	}
	s.announce(m)
	at := c.address()
	post := channeltest.Post{ID: m.id, Chat: at.Chat, Thread: at.Thread, ReplyTo: replyTo, Text: visible(d.Content), Raw: d.Content, Pinged: d.pings()}
	s.transcript.Record(func(a *channeltest.Activity) { a.Posts = append(a.Posts, post) })
	return ok(m.wire)
}

func (s *Server) refuse(why string, answer reply) reply {
	s.transcript.Record(func(a *channeltest.Activity) { a.Refusals = append(a.Refusals, why) })
	return answer
}

// pings takes a null list, which is what the library sends for a nil one, as forbidding nothing.
func (d draft) pings() bool {
	allowed := d.AllowedMentions
	allows := func(kind string) bool {
		return allowed == nil || allowed.Parse == nil || slices.Contains(allowed.Parse, kind)
	}
	for _, mention := range mentionPattern().FindAllStringSubmatch(d.Content, -1) {
		if role := mention[1] == "&"; role && allows("roles") || !role && allows("users") {
			return true
		}
	}
	crowd := strings.Contains(d.Content, "@everyone") || strings.Contains(d.Content, "@here")
	return crowd && allows("everyone") || d.Reference != nil && (allowed == nil || allowed.RepliedUser)
}
