package matrix

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"maunium.net/go/mautrix/id"

	"roost/channels"
)

// The kinds of cursor. Each name starts with the bot's id, so that another bot's token starts afresh.
const (
	sinceCursor = "since"
	// The marks stand for what a room's queue holds from before the token.
	backlogCursor    = "backlog"
	unansweredCursor = "unanswered"
	// A room's reader writes the rest.
	invitationCursor = "invitation"
	waitingCursor    = "waiting"
	strangerCursor   = "stranger"
)

// backlog marks a room that has yet to be read from a token on.
type backlog struct {
	Since string `json:"since"`
}

func (s *session) cursorName(kind, name string) string {
	return string(s.me) + " " + kind + " " + name
}

func encode(record any) string {
	value, _ := json.Marshal(record) // it has only strings, numbers and JSON that has been parsed
	return string(value)
}

// notes reads the cursors of one kind, by name.
func notes[Record any](s *session, stored channels.Cursors, kind string) map[string]Record {
	records := map[string]Record{}
	for key, value := range stored {
		var record Record
		if name, matches := strings.CutPrefix(key, s.cursorName(kind, "")); matches && json.Unmarshal([]byte(value), &record) == nil {
			records[name] = record
		}
	}
	return records
}

// batch is what one commit stores.
type batch struct {
	messages []channels.Message
	cursors  channels.Cursors
	// needsToken reports that the token is to be stored even if nothing else is.
	needsToken bool
}

func (b *batch) isEmpty() bool { return len(b.messages) == 0 && len(b.cursors) == 0 }

// set deletes the cursor if the value is empty.
func (b *batch) set(cursor, value string) {
	if b.cursors == nil {
		b.cursors = channels.Cursors{}
	}
	b.cursors[cursor] = value
}

func (b *batch) add(more batch) {
	b.messages = append(b.messages, more.messages...)
	for cursor, value := range more.cursors {
		b.set(cursor, value)
	}
	b.needsToken = b.needsToken || more.needsToken
}

// store refuses once ctx has ended, since a message may then lack what a cancelled request would have added to it.
func (a *account) store(ctx context.Context, b batch) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := a.sink.Accept(b.messages, b.cursors); err != nil {
		return fmt.Errorf("storing messages: %w", err)
	}
	return nil
}

func (l *listener) load() error {
	stored, err := l.sink.Cursors()
	if err != nil {
		return err
	}
	l.since = notes[string](l.session, stored, sinceCursor)[""]
	for roomID, behind := range notes[backlog](l.session, stored, backlogCursor) {
		l.queueOf(id.RoomID(roomID)).add(stretch{since: behind.Since})
	}
	for roomID, invited := range notes[invitation](l.session, stored, unansweredCursor) {
		l.queueOf(id.RoomID(roomID)).invited = &invited
	}
	l.marks = l.currentMarks()
	for roomID, invited := range notes[invitation](l.session, stored, invitationCursor) {
		q := l.queueOf(id.RoomID(roomID))
		q.reader.invited = &invited
		if q.invited != nil && q.invited.Token == invited.Token { // its visit had not ended
			q.invited = nil
		}
	}
	for _, sealed := range slices.SortedFunc(maps.Values(notes[sealedEvent](l.session, stored, waitingCursor)), soonestFirst) {
		q := l.queueOf(sealed.Event.RoomID)
		q.reader.waiting = append(q.reader.waiting, sealed)
		q.keysCame = true // the last process may have stored keys that it did not get to try
		l.allWaiting.Add(1)
	}
	oldestFirst := func(a, b strangerChat) int { return a.Since.Compare(b.Since) }
	l.strangers = slices.SortedFunc(maps.Values(notes[strangerChat](l.session, stored, strangerCursor)), oldestFirst)
	return nil
}

func (l *listener) currentMarks() channels.Cursors {
	marks := channels.Cursors{}
	for roomID, q := range l.queues {
		if len(q.unread) > 0 {
			marks[l.cursorName(backlogCursor, string(roomID))] = encode(backlog{Since: q.unread[0].since})
		}
		if q.invited != nil {
			marks[l.cursorName(unansweredCursor, string(roomID))] = encode(q.invited)
		}
	}
	return marks
}

// save stores what the readers have found, if anything, with the token and the marks that go with it.
func (l *listener) save(ctx context.Context) error {
	marks := l.currentMarks()
	for cursor := range l.marks {
		if marks[cursor] == "" {
			l.unsaved.set(cursor, "")
		}
	}
	if l.unsaved.isEmpty() && !l.unsaved.needsToken {
		return nil
	}
	for cursor, value := range marks {
		if l.marks[cursor] != value {
			l.unsaved.set(cursor, value)
		}
	}
	l.unsaved.set(l.cursorName(sinceCursor, ""), encode(l.since))
	if err := l.store(ctx, l.unsaved); err != nil {
		return err
	}
	l.unsaved, l.marks = batch{}, marks
	return nil
}
