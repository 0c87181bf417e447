package matrix

import (
	"context"
	"errors"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"

	"roost/channels"
)

const (
	// The pause before a room is tried again is backlogPause times the square of its failed retries.
	backlogPause        = 250 * time.Millisecond
	longestBacklogPause = 5 * time.Minute
	// retriesUntilReceipt is when a room's trouble has lasted long enough to be listed by roost trace.
	retriesUntilReceipt = 5
)

// backlog marks a room that the homeserver has failed to serve. Syncs pass over the room until it has been
// read from Since on, so its messages keep their order and the other rooms need not wait.
type backlog struct {
	Since   string `json:"since"`
	retries int
	next    time.Time
}

// isRoomFailure reports a failed request about a room that may work later.
// A failure of the store, the token or the account's rate limit concerns all rooms.
func isRoomFailure(ctx context.Context, err error) bool {
	_, fromRequest := errors.AsType[mautrix.HTTPError](err)
	_, classified := errors.AsType[*channels.Failure](classify(err))
	return fromRequest && !classified && ctx.Err() == nil
}

// readOrPostpone reads a room's part of a sync, or leaves it to catchUp.
func (l *listener) readOrPostpone(ctx context.Context, roomID id.RoomID, joined *mautrix.SyncJoinedRoom) error {
	if _, behind := l.backlogs[roomID]; behind {
		return nil
	}
	err := l.skipIfRefused(roomID, l.readRoom(ctx, roomID, joined))
	if !isRoomFailure(ctx, err) {
		return err
	}
	l.backlogs[roomID] = backlog{Since: l.since}
	l.note(backlogCursor, string(roomID), l.backlogs[roomID])
	return nil
}

// catchUp tries the rooms whose pause is over.
func (l *listener) catchUp(ctx context.Context) error {
	for roomID, b := range l.backlogs {
		if time.Now().Before(b.next) {
			continue
		}
		err := l.skipIfRefused(roomID, l.readBacklog(ctx, roomID, b.Since))
		switch {
		case err == nil:
			delete(l.backlogs, roomID)
			l.dropNote(backlogCursor, string(roomID))
		case isRoomFailure(ctx, err):
			l.postponeAgain(roomID, b, err)
		default:
			return err
		}
	}
	return nil
}

func (l *listener) postponeAgain(roomID id.RoomID, b backlog, cause error) {
	b.retries++
	b.next = time.Now().Add(min(time.Duration(b.retries*b.retries)*backlogPause, longestBacklogPause))
	l.backlogs[roomID] = b
	if b.retries == retriesUntilReceipt {
		m := channels.Message{Address: (&room{id: roomID}).address(nil), ID: channels.MessageID("backlog-" + b.Since)}
		l.report(skipped(m, "it stands for messages that will be read once the homeserver serves their room again: "+cause.Error()))
	}
}

// readBacklog reads to the room's end. The sink drops what an earlier attempt, or the next sync, also reports.
func (l *listener) readBacklog(ctx context.Context, roomID id.RoomID, since string) error {
	if invited, isNew := l.invitations[roomID]; isNew {
		return l.readNewRoom(ctx, roomID, invited)
	}
	delete(l.rooms, roomID) // the events may be later than the latest sync
	if err := l.checkPrivacy(ctx, roomID); err != nil {
		return err
	}
	return l.readGap(ctx, roomID, since, nil)
}
