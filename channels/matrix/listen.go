package matrix

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/channels/matrix/e2ee"
)

const (
	// syncFilter leaves out typing, receipts and presence, each of which would end a poll for nothing.
	syncFilter = `{"presence":{"not_types":["*"]},"account_data":{"not_types":["*"]},` +
		`"room":{"ephemeral":{"not_types":["*"]},"account_data":{"not_types":["*"]},"timeline":{"limit":50}}}`
	// Of the first sync only the invitations are read, and the account may be in large rooms.
	firstSyncFilter  = `{"presence":{"not_types":["*"]},"room":{"state":{"lazy_load_members":true},"timeline":{"limit":1}}}`
	firstSyncTimeout = 5 * time.Minute
)

// The kinds of cursor. Each name starts with the bot's id, so that another bot's token starts afresh.
const (
	sinceCursor      = "since"
	invitationCursor = "invitation"
	waitingCursor    = "waiting"
	backlogCursor    = "backlog"
	strangerCursor   = "stranger"
)

// listener is one call of Listen.
//
// A sync is stored in three steps: the keys that it brings, then its messages, then its token.
// After a crash between two steps the homeserver gives the same sync again, and each step can be repeated.
type listener struct {
	*session
	options Options
	sink    channels.Sink

	since       string
	invitations map[id.RoomID]invitation
	waiting     []sealedEvent // oldest first
	rooms       map[id.RoomID]*room
	backlogs    map[id.RoomID]backlog
	strangers   []strangerChat // oldest first

	// messages and cursors are what the next flush stores.
	messages []channels.Message
	cursors  channels.Cursors
	// unsaved reports that something has been stored since the token last was.
	unsaved bool
}

// Listen implements channels.Channel.
func (b *Bot) Listen(ctx context.Context, sink channels.Sink) error {
	return b.do(ctx, func(s *session) error {
		l := &listener{session: s, options: b.options, sink: sink, rooms: map[id.RoomID]*room{}, cursors: channels.Cursors{}}
		if err := l.load(); err != nil {
			return err
		}
		// With foreign keys, rooms without encryption still work, and the others are told why they do not.
		if err := s.device.Publish(ctx); err != nil && !errors.Is(err, e2ee.ErrForeignKeys) {
			return fmt.Errorf("publishing the bot's keys: %w", err)
		}
		for wait := time.Duration(0); ; wait = l.nextWait() {
			if err := l.sync(ctx, wait); err != nil {
				return err
			}
		}
	})
}

func (l *listener) cursorName(kind, name string) string {
	return string(l.me) + " " + kind + " " + name
}

// note has the next flush store a record as a cursor.
func (l *listener) note(kind, name string, record any) {
	value, _ := json.Marshal(record) // it has only strings, numbers and JSON that has been parsed
	l.cursors[l.cursorName(kind, name)] = string(value)
}

func (l *listener) dropNote(kind, name string) { l.cursors[l.cursorName(kind, name)] = "" }

// notes reads the cursors of one kind, by name.
func notes[Record any](l *listener, stored channels.Cursors, kind string) map[string]Record {
	records := map[string]Record{}
	for key, value := range stored {
		var record Record
		if name, matches := strings.CutPrefix(key, l.cursorName(kind, "")); matches && json.Unmarshal([]byte(value), &record) == nil {
			records[name] = record
		}
	}
	return records
}

func (l *listener) load() error {
	stored, err := l.sink.Cursors()
	if err != nil {
		return err
	}
	l.since = notes[string](l, stored, sinceCursor)[""]
	l.invitations = map[id.RoomID]invitation{}
	for roomID, invited := range notes[invitation](l, stored, invitationCursor) {
		l.invitations[id.RoomID(roomID)] = invited
	}
	for _, sealed := range notes[sealedEvent](l, stored, waitingCursor) {
		l.waiting = append(l.waiting, sealed)
	}
	slices.SortFunc(l.waiting, soonestFirst)
	l.backlogs = map[id.RoomID]backlog{}
	for roomID, b := range notes[backlog](l, stored, backlogCursor) {
		l.backlogs[id.RoomID(roomID)] = b
	}
	for _, chat := range notes[strangerChat](l, stored, strangerCursor) {
		l.strangers = append(l.strangers, chat)
	}
	slices.SortFunc(l.strangers, func(a, b strangerChat) int { return a.Since.Compare(b.Since) })
	return nil
}

func (l *listener) report(m channels.Message) { l.messages = append(l.messages, m) }

func (l *listener) flush() error {
	if len(l.messages) == 0 && len(l.cursors) == 0 {
		return nil
	}
	messages, cursors := l.messages, l.cursors
	l.messages, l.cursors, l.unsaved = nil, channels.Cursors{}, true
	if err := l.sink.Accept(messages, cursors); err != nil {
		return fmt.Errorf("storing messages: %w", err)
	}
	return nil
}

// nextWait is how long the homeserver may hold the next poll.
func (l *listener) nextWait() time.Duration {
	wait := l.options.DeafAfter / 2
	if len(l.waiting) > 0 {
		wait = min(wait, time.Until(l.waiting[0].Until)+time.Millisecond)
	}
	for _, b := range l.backlogs {
		wait = min(wait, time.Until(b.next.Add(time.Millisecond)))
	}
	return max(wait, 0)
}

func (l *listener) poll(ctx context.Context, wait time.Duration) (*mautrix.RespSync, error) {
	filter, timeout := syncFilter, l.options.DeafAfter
	if l.since == "" {
		filter, timeout = firstSyncFilter, firstSyncTimeout
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, channels.ErrDeaf)
	defer cancel()
	response, err := mended(l.client.FullSyncRequest(ctx, mautrix.ReqSync{
		Since: l.since, Timeout: int(wait.Milliseconds()), FilterID: filter, Client: l.patient,
	}))
	switch {
	case err != nil && errors.Is(context.Cause(ctx), channels.ErrDeaf):
		return nil, fmt.Errorf("%w: the homeserver has not answered for %v", channels.ErrDeaf, timeout)
	case err != nil:
		return nil, err
	case response == nil || response.NextBatch == "":
		return nil, errors.New("the homeserver's answer to a sync has no token")
	default:
		return response, nil
	}
}

// sync polls once, and stores what has happened.
func (l *listener) sync(ctx context.Context, wait time.Duration) error {
	response, err := l.poll(ctx, wait)
	if err != nil {
		return err
	}
	l.forgetChangedRooms(response.Rooms)
	if err := l.device.Receive(ctx, response); err != nil {
		return fmt.Errorf("storing keys: %w", err)
	}
	if err := l.retryWaiting(ctx, len(response.ToDevice.Events) > 0); err != nil {
		return err
	}
	for roomID, joined := range response.Rooms.Join {
		// What was written before the bot's first start is not for it to answer, unless it came with an open invitation.
		if _, invited := l.invitations[roomID]; l.since == "" && !invited {
			continue
		}
		if err := l.readOrPostpone(ctx, roomID, joined); err != nil {
			return err
		}
	}
	if err := l.catchUp(ctx); err != nil {
		return err
	}
	if err := l.answerInvitations(ctx, response.Rooms); err != nil {
		return err
	}
	if err := l.leaveStrangers(ctx); err != nil {
		return err
	}
	// A sync that brought nothing to store can come again at no cost, which spares an idle bot all commits.
	if l.since == "" || len(l.messages) > 0 || len(l.cursors) > 0 || l.unsaved {
		l.note(sinceCursor, "", response.NextBatch)
	}
	if err := l.flush(); err != nil {
		return err
	}
	l.since, l.unsaved = response.NextBatch, false
	l.sink.Alive()
	return nil
}

func (l *listener) forgetChangedRooms(rooms mautrix.RespSyncRooms) {
	if rooms.IsZero() {
		clear(l.rooms) // an idle chat holds no memory
	}
	for roomID := range rooms.Leave {
		delete(l.rooms, roomID)
	}
	for roomID, joined := range rooms.Join {
		if changesState(joined) {
			delete(l.rooms, roomID)
		}
	}
}

func changesState(joined *mautrix.SyncJoinedRoom) bool {
	isState := func(evt *event.Event) bool { return evt.StateKey != nil }
	return joined.Timeline.Limited || len(joined.State.Events) > 0 || slices.ContainsFunc(joined.Timeline.Events, isState)
}
