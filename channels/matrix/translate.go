package matrix

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
)

const cannotVerify = "I cannot compare emoji or scan a code, so please cancel the verification. Our chat is encrypted all the same."

const unreadableQuote = "[a message that could not be read]"

// longestID is the specification's limit for an event's id, in bytes.
const longestID = 255

var errGone = errors.New("the message has been deleted")

// translate reports an event that is not encrypted, or no longer.
func (rr *roomReader) translate(ctx context.Context, r *room, evt *event.Event) error {
	c := decode[content](evt)
	switch {
	case evt.Type == event.EventReaction:
		return rr.translateReaction(ctx, r, evt, c.RelatesTo)
	case evt.Type == event.EventRedaction:
		return rr.translateRedaction(r, evt)
	case !isPost(evt):
	case c.byBot(evt.Sender) && c.Replacement != nil: // another bot's preview changes many times
	case c.byBot(evt.Sender):
		rr.report(skipped(r.envelope(evt, c.RelatesTo), "it is another bot's post"))
	case c.MsgType == event.MsgVerificationRequest:
		m := skipped(r.envelope(evt, nil), "it is a request for verification")
		if c.To == rr.me {
			m.Notice = cannotVerify
		}
		rr.report(m)
	case c.Replacement != nil && c.RelatesTo.GetReplaceID() != "":
		return rr.translateEdit(ctx, r, evt, c)
	default:
		m, err := rr.withContext(ctx, r, evt, c)
		if err != nil {
			return err
		}
		rr.report(m)
	}
	return nil
}

func (rr *roomReader) translateEdit(ctx context.Context, r *room, evt *event.Event, edit content) error {
	original, err := rr.event(ctx, r.id, edit.RelatesTo.GetReplaceID())
	if refused(err) || err == nil && original.Sender != evt.Sender {
		rr.report(skipped(r.envelope(evt, nil), "it edits a message that is gone, or is someone else's"))
		return nil
	}
	if err != nil {
		return err
	}
	// An edit cannot move a message, and a relation is never encrypted.
	edit.Replacement.RelatesTo = decode[content](original).RelatesTo
	m, err := rr.withContext(ctx, r, evt, *edit.Replacement)
	if err != nil {
		return err
	}
	m.Kind, m.ID = channels.Edited, channels.MessageID(original.ID)
	rr.report(m)
	return nil
}

// withContext is a message with what it replies to. That is left out if it cannot be read, since the message itself
// matters more. But where only it can show that the bot is addressed, a failure that may pass is returned, for a retry.
func (rr *roomReader) withContext(ctx context.Context, r *room, evt *event.Event, c content) (channels.Message, error) {
	m := r.message(evt, c, rr.me)
	mustRetry := func(err error) bool { return err != nil && !refused(err) && !m.Addressed && !r.direct }
	if repliesTo := c.RelatesTo.GetNonFallbackReplyTo(); repliesTo != "" {
		quoted, err := rr.event(ctx, r.id, repliesTo)
		if mustRetry(err) {
			return m, err
		}
		m.Quote = channels.Quote{Text: unreadableQuote}
		if err == nil {
			m.Addressed = m.Addressed || quoted.Sender == rr.me
			m.Quote = rr.quoteOf(ctx, r, quoted)
		}
	}
	if root := c.RelatesTo.GetThreadParent(); root != "" && !m.Addressed && !r.direct {
		opening, err := rr.event(ctx, r.id, root)
		if mustRetry(err) {
			return m, err
		}
		m.ByThread = err == nil && opening.Sender == rr.me
		m.Addressed = m.ByThread
	}
	return m, nil
}

func (rr *roomReader) quoteOf(ctx context.Context, r *room, quoted *event.Event) channels.Quote {
	if until := rr.hiddenUntil(ctx, r); until != 0 && quoted.Timestamp <= until {
		return channels.Quote{Author: hiddenSender, Text: "[a " + hiddenPost + "]"}
	}
	return channels.Quote{Author: r.sender(quoted.Sender).Name, Text: cmp.Or(rr.wordsOf(ctx, r, quoted), unreadableQuote)}
}

// wordsOf is what a post now says, or "".
func (s *session) wordsOf(ctx context.Context, r *room, evt *event.Event) string {
	if r.wasPrivate(evt) {
		return "[a message from when this chat was private]"
	}
	opened, c, err := s.current(ctx, evt, nil)
	if err != nil {
		return ""
	}
	m := r.message(opened, c, s.me)
	if m.Text == "" && len(m.Attachments) > 0 {
		return "[" + m.Attachments[0].Label() + "]"
	}
	return m.Text
}

// event fetches one event, which may be encrypted. It is refused if the event has been deleted.
func (s *session) event(ctx context.Context, roomID id.RoomID, eventID id.EventID) (*event.Event, error) {
	// A relation can name anything. A reverse proxy's answer to an odd address would look like an outage, and hold up the room.
	if !strings.HasPrefix(string(eventID), "$") || len(eventID) > longestID {
		return nil, channels.Refuse(errors.New("no message can have this id"))
	}
	evt, err := mended(s.client.GetEvent(ctx, roomID, eventID))
	if err != nil {
		return nil, err
	}
	if evt == nil || isRedacted(evt) {
		return nil, channels.Refuse(errGone)
	}
	evt.RoomID = roomID
	return evt, nil
}

// current opens a post, and returns its content as of its latest edit, which the caller gives if it has seen one.
func (s *session) current(ctx context.Context, evt, edit *event.Event) (*event.Event, content, error) {
	opened, err := s.open(ctx, evt)
	if err != nil {
		return nil, content{}, err
	}
	c := decode[content](opened)
	edit = cmp.Or(edit, evt.Unsigned.Relations.GetLatestEdit())
	// Not every homeserver adds the latest edit to an event. A post with buttons is worth a request, since all previews have one.
	if edit == nil && len(c.Stamp.Buttons) > 0 {
		if edit, err = s.latestEdit(ctx, evt); err != nil {
			return nil, content{}, err
		}
	}
	if edit == nil || edit.Sender != evt.Sender {
		return opened, c, nil
	}
	edit.RoomID = evt.RoomID
	edit, err = s.open(ctx, edit)
	if err != nil {
		return nil, content{}, err
	}
	if replacement := decode[content](edit).Replacement; replacement != nil {
		replacement.RelatesTo = c.RelatesTo
		c = *replacement
	}
	return opened, c, nil
}

// latestEdit returns nil for a post that has not been edited.
func (s *session) latestEdit(ctx context.Context, evt *event.Event) (*event.Event, error) {
	for edit, err := range s.related(ctx, evt.RoomID, evt.ID, event.RelReplace) {
		if err != nil || edit.Sender == evt.Sender {
			return edit, err
		}
	}
	return nil, nil
}
