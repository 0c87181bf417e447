package matrix

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
)

// farthestBack is how many of a room's latest events can be read. A span is always found from the
// room's end, since that is where the edits of its posts are, and the replies in their threads.
const farthestBack = 20_000

// Earlier implements channels.Historian.
func (b *Bot) Earlier(ctx context.Context, at channels.Address, before channels.MessageID, limit int) (messages []channels.Message, err error) {
	if before != "" && before == channels.MessageID(at.Thread) {
		return nil, nil
	}
	err = b.do(ctx, func(s *session) error {
		r, err := s.roomToRead(ctx, at)
		if err != nil {
			return err
		}
		root := id.EventID(at.Thread)
		posts, err := s.readBack(ctx, r, root, channels.HistorySpan{Last: before, Limit: limit}, func(evt *event.Event) bool {
			return before == "" || evt.ID != id.EventID(before) && evt.Sender != s.me
		})
		if err != nil {
			return err
		}
		opening, err := s.openingPost(ctx, r, root)
		for _, post := range slices.Concat(opening, posts) {
			messages = append(messages, post.Message)
		}
		return err
	})
	return messages, err
}

// History implements channels.Historian.
func (b *Bot) History(ctx context.Context, at channels.Address, span channels.HistorySpan) (posts []channels.Post, err error) {
	if span.Last != "" && span.Last[0] != '$' {
		return nil, channels.Refuse(fmt.Errorf("%q is not the id of a message", span.Last))
	}
	err = b.do(ctx, func(s *session) error {
		r, err := s.roomToRead(ctx, at)
		if err != nil {
			return err
		}
		root := id.EventID(at.Thread)
		if root == "" || id.EventID(span.Last) != root {
			posts, err = s.readBack(ctx, r, root, span, func(*event.Event) bool { return true })
		}
		if err != nil || len(posts) == span.Limit {
			return err
		}
		opening, err := s.openingPost(ctx, r, root)
		if len(opening) > 0 && (span.Before.IsZero() || opening[0].Sent.Before(span.Before)) {
			posts = slices.Concat(opening, posts)
		}
		return err
	})
	return posts, err
}

// openingPost returns the post under which a thread is, if there is one.
func (s *session) openingPost(ctx context.Context, r *room, root id.EventID) ([]channels.Post, error) {
	if root == "" {
		return nil, nil
	}
	evt, err := s.event(ctx, r.id, root)
	if refused(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return s.appendPost(ctx, nil, r, evt, nil)
}

// eventsAt yields the events of a thread, or with no root those of the whole room, latest first.
func (s *session) eventsAt(ctx context.Context, r *room, root id.EventID) iter.Seq2[*event.Event, error] {
	if root == "" {
		return s.latestFirst(ctx, r.id)
	}
	return s.related(ctx, r.id, root, event.RelThread)
}

// readBack returns the wanted posts of a span, oldest first, without a thread's opening post.
func (s *session) readBack(ctx context.Context, r *room, root id.EventID, span channels.HistorySpan, wanted func(*event.Event) bool) ([]channels.Post, error) {
	var posts []channels.Post
	later := laterEvents{edits: map[editOf]*event.Event{}, replies: map[id.EventID]int{}}
	reached, read := span.Last == "", 0
	for evt, err := range s.eventsAt(ctx, r, root) {
		if err != nil {
			return nil, err
		}
		if read++; read > farthestBack {
			return nil, channels.Refuse(fmt.Errorf("only a room's latest %d events can be read", farthestBack))
		}
		reached = reached || evt.ID == id.EventID(span.Last)
		inSpan := reached && (span.Before.IsZero() || time.UnixMilli(evt.Timestamp).Before(span.Before))
		if !later.note(evt, root) || !inSpan || !wanted(evt) {
			continue
		}
		had := len(posts)
		if posts, err = s.appendPost(ctx, posts, r, evt, later.edits[editOf{evt.ID, evt.Sender}]); err != nil {
			return nil, err
		}
		if len(posts) > had {
			posts[had].Replies = later.replies[evt.ID]
		}
		if len(posts) >= span.Limit {
			break
		}
	}
	if !reached {
		return nil, channels.Refuse(fmt.Errorf("there is no message %s here", span.Last))
	}
	slices.Reverse(posts)
	return posts, nil
}

// laterEvents is what the events so far say about those before them.
type laterEvents struct {
	edits   map[editOf]*event.Event // the latest
	replies map[id.EventID]int
}

// editOf includes the sender, since anyone can send an edit of anything.
type editOf struct {
	post id.EventID
	by   id.UserID
}

// note takes in an event, and reports whether it may be a post of the thread, or with no root, of the room itself.
func (l laterEvents) note(evt *event.Event, root id.EventID) bool {
	relation := decode[content](evt).RelatesTo
	if edited := (editOf{relation.GetReplaceID(), evt.Sender}); edited.post != "" {
		l.edits[edited] = cmp.Or(l.edits[edited], evt)
		return false
	}
	if thread := relation.GetThreadParent(); thread != root {
		l.replies[thread]++
		return false
	}
	return evt.StateKey == nil && !isRedacted(evt) && relation.GetAnnotationID() == ""
}

// appendPost adds an event if it is a post, or may be one.
func (s *session) appendPost(ctx context.Context, posts []channels.Post, r *room, evt, edit *event.Event) ([]channels.Post, error) {
	if r.hiddenUntil != 0 && evt.Timestamp <= r.hiddenUntil {
		m := r.envelope(evt, decode[content](evt).RelatesTo)
		m.Sender, m.Attachments = channels.Sender{Name: hiddenSender}, []channels.Attachment{channels.Unreadable(hiddenPost)}
		return append(posts, channels.Post{Message: m}), nil
	}
	post := channels.Post{Own: evt.Sender == s.me}
	opened, c, err := s.current(ctx, evt, edit)
	switch {
	case r.wasPrivate(evt):
		post.Message = r.envelope(evt, decode[content](evt).RelatesTo)
		post.Attachments = []channels.Attachment{channels.Unreadable("message from when this chat was private")}
	case noticeFor(err) != "":
		c = decode[content](evt)
		post.Message = r.envelope(evt, c.RelatesTo)
		post.Attachments = []channels.Attachment{channels.Unreadable("encrypted message whose key the bot does not have")}
	case err != nil:
		return nil, err
	case !isPost(opened):
		return posts, nil
	default:
		post.Message = r.message(opened, c, s.me)
	}
	post.ByBot = post.Own || c.byBot(evt.Sender)
	return append(posts, post), nil
}
