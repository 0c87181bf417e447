package telegramtest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
)

const (
	maxBatch       = 100
	maxHoldSeconds = 50
	// A poll that repeats the last one's offset within this time gets one update.
	repeatWindow = 500 * time.Millisecond
	// A poll that repeats the last one's offset within this many seconds is held for at least as long.
	// Telegram does so even if the timeout is zero. The stand-in does not, so that restarts stay quick.
	repeatHoldSeconds = 3
)

type update struct {
	id      int64
	kind    string
	body    json.RawMessage
	command bool // its confirmation is all the acknowledgement that a command gets
}

// queue holds what Telegram has for the bot.
type queue struct {
	nextID      int64
	unconfirmed []update
	repeats     []update // offered once more, whatever the offset
	waiting     *poll
	deafenNext  bool
	webhook     bool
	allowed     []string // the kinds of update that the bot last asked for

	lastOffset int64
	lastPoll   time.Time
}

// poll is a call of getUpdates that is being held.
type poll struct {
	wake      chan struct{}
	displaced bool
	deaf      bool
}

func (q *queue) add(kind string, payload json.RawMessage) update {
	u := update{id: q.nextID, kind: kind, body: fmt.Appendf(nil, `{"update_id":%d,%q:%s}`, q.nextID, kind, payload)}
	q.nextID++
	q.unconfirmed = append(q.unconfirmed, u)
	q.release()
	return u
}

// addIfAllowed drops an update of a kind that the bot has not asked for. Before the bot's
// first poll, the stand-in assumes that an earlier run asked for it.
func (q *queue) addIfAllowed(kind string, payload json.RawMessage) {
	if q.lastPoll.IsZero() || slices.Contains(q.allowed, kind) || len(q.allowed) == 0 && kind != reactionKind {
		q.add(kind, payload)
	}
}

func (q *queue) release() {
	if q.waiting != nil {
		close(q.waiting.wake)
		q.waiting = nil
	}
}

// Inject queues a whole Update, given as the JSON object that getUpdates would return. The stand-in
// gives it an update_id of its own. Like Push, it ignores allowed_updates, as Telegram does for
// updates that were already waiting.
func (s *Server) Inject(payload string) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(payload), &fields); err != nil {
		s.tb.Fatalf("not an Update: %v", err)
	}
	delete(fields, "update_id")
	if len(fields) != 1 {
		s.tb.Fatalf("an Update has one field besides its id: %s", payload)
	}
	for kind, content := range fields {
		s.Push(kind, string(content))
	}
}

// Push queues an update that Say cannot express, from its kind and the JSON of its content.
func (s *Server) Push(kind, payload string) {
	if !json.Valid([]byte(payload)) {
		s.tb.Fatalf("not JSON: %s", payload)
	}
	s.change(func() { s.inbound.add(kind, json.RawMessage(payload)) })
}

// Redeliver implements channeltest.Service, as if the update's confirmation had been lost.
func (s *Server) Redeliver(id channels.MessageID) {
	s.change(func() {
		m := s.find(number(id))
		if m == nil || len(m.updates) == 0 {
			s.tb.Errorf("cannot redeliver %q: nobody said it", id)
			return
		}
		s.inbound.repeats = append(s.inbound.repeats, m.updates...)
		s.inbound.release()
	})
}

// Deafen implements channeltest.Service. Between polls, it is the next that goes unanswered.
func (s *Server) Deafen() {
	s.change(func() {
		if s.inbound.waiting == nil {
			s.inbound.deafenNext = true
		} else {
			s.inbound.waiting.deaf = true
		}
	})
}

// SetWebhook makes polls fail until the bot calls deleteWebhook.
func (s *Server) SetWebhook() { s.change(func() { s.inbound.webhook = true }) }

// RestartIDs numbers later updates from a lower id, as Telegram may after an idle week.
func (s *Server) RestartIDs() { s.change(func() { s.inbound.nextID /= 2 }) }

// Unconfirmed counts the updates that a new poller would be offered.
func (s *Server) Unconfirmed() (count int) {
	s.change(func() { count = len(s.inbound.unconfirmed) })
	return count
}

func (s *Server) change(apply func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	apply()
}

func (s *Server) deleteWebhook(form url.Values) response {
	s.change(func() {
		s.inbound.webhook = false
		if form.Get("drop_pending_updates") == "true" {
			s.inbound.unconfirmed = nil
		}
	})
	return success(true)
}

func (s *Server) getUpdates(ctx context.Context, form url.Values) response {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := &s.inbound
	if q.webhook {
		return refusal(http.StatusConflict, "can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first")
	}
	if q.waiting != nil {
		q.waiting.displaced = true
		q.release()
	}
	offset := param(form, "offset")
	limit := int(param(form, "limit"))
	if offset == q.lastOffset && time.Since(q.lastPoll) < repeatWindow {
		limit = 1
	}
	hold := min(param(form, "timeout"), maxHoldSeconds)
	if hold > 0 && offset == q.lastOffset && time.Since(q.lastPoll) < repeatHoldSeconds*time.Second {
		hold = max(hold, repeatHoldSeconds)
	}
	q.lastOffset = offset
	q.lastPoll = time.Now()
	_ = json.Unmarshal([]byte(form.Get("allowed_updates")), &q.allowed) // an unreadable list changes nothing
	confirm := func() {
		q.unconfirmed = slices.DeleteFunc(q.unconfirmed, func(u update) bool {
			if u.command && u.id < offset {
				s.transcript.RecordAck("")
			}
			return u.id < offset || u.kind == pressKind && !strings.Contains(form.Get("allowed_updates"), pressKind)
		})
	}
	confirm()
	p := &poll{wake: make(chan struct{}), deaf: q.deafenNext}
	q.deafenNext = false
	s.transcript.Record(func(a *channeltest.Activity) { a.Connections++ })

	if hold > 0 && len(q.unconfirmed)+len(q.repeats) == 0 {
		q.waiting = p
		s.wait(ctx, p.wake, time.After(time.Duration(hold)*time.Second))
		if q.waiting == p {
			q.waiting = nil
		}
	}
	switch {
	case p.deaf:
		s.wait(ctx, nil, nil)
		return refusal(http.StatusBadGateway, "")
	case p.displaced:
		return refusal(http.StatusConflict, "terminated by other getUpdates request; make sure that only one bot instance is running")
	}
	confirm() // the offset also holds for what came meanwhile
	return success(q.offer(limit))
}

func (q *queue) offer(limit int) []json.RawMessage {
	if limit < 1 || limit > maxBatch {
		limit = maxBatch
	}
	repeats := q.repeats[:min(limit, len(q.repeats))]
	q.repeats = q.repeats[len(repeats):]
	batch := []json.RawMessage{}
	for _, u := range slices.Concat(repeats, q.unconfirmed[:min(limit-len(repeats), len(q.unconfirmed))]) {
		batch = append(batch, u.body)
	}
	return batch
}

// wait gives up the lock until wake, timeout, or either side hangs up.
func (s *Server) wait(ctx context.Context, wake <-chan struct{}, timeout <-chan time.Time) {
	s.mu.Unlock()
	defer s.mu.Lock()
	select {
	case <-wake:
	case <-timeout:
	case <-ctx.Done():
	case <-s.closing:
	}
}
