package matrix

import (
	"context"
	"errors"
	"slices"
	"time"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels/matrix/e2ee"
)

// maxWaiting is how many events may wait for their keys. The senders of any more are told at once.
const maxWaiting = 1000

// What people are told of a message that the bot cannot read. The first two are all that it ever
// sends unencrypted to an encrypted room.
const (
	needsOtherBuild = "I cannot read this chat: it is encrypted, and this build of Roost has no encryption. " +
		"My owner can install a release, or build Roost with `go build -tags goolm`."
	needsOtherToken = "I cannot read this chat: it is encrypted, and my access token belongs to a session whose keys I do not have. " +
		"My owner can give me a new token; `roost doctor` says how."
	keyWithheld = "I could not read this message, because your app withheld its key from me. " +
		"If the app sends only to verified sessions, switch that off for this chat. Then send again what I have not answered."
	keyMissing = "I could not read this message, because I did not get its key. " +
		"Please send again what I have not answered. If that fails too, type `/discardsession` in Element first."
)

// noticeFor returns what to tell the sender of an event that could not be decrypted, or "" if the failure will pass.
func noticeFor(err error) string {
	switch {
	case errors.Is(err, e2ee.ErrNotBuilt):
		return needsOtherBuild
	case errors.Is(err, e2ee.ErrForeignKeys):
		return needsOtherToken
	case errors.Is(err, e2ee.ErrWithheld):
		return keyWithheld
	case errors.Is(err, e2ee.ErrNoKey), errors.Is(err, e2ee.ErrInvalid):
		return keyMissing
	default:
		return ""
	}
}

// sealedEvent is an event that waits for its key.
type sealedEvent struct {
	Event *event.Event `json:"event"`
	Until time.Time    `json:"until"`
}

func soonestFirst(a, b sealedEvent) int { return a.Until.Compare(b.Until) }

// open returns an event as it was before any encryption.
func (s *session) open(ctx context.Context, evt *event.Event) (*event.Event, error) {
	if evt.Type != event.EventEncrypted {
		return evt, nil
	}
	return s.device.Decrypt(ctx, evt)
}

// readEvent reports an event, or has it wait for its key.
func (l *listener) readEvent(ctx context.Context, evt *event.Event) error {
	if slices.ContainsFunc(l.waiting, func(sealed sealedEvent) bool { return sealed.Event.ID == evt.ID }) {
		return nil // a backlog can bring an event twice
	}
	opened, err := l.open(ctx, evt)
	if !errors.Is(err, e2ee.ErrNoKey) || len(l.waiting) >= maxWaiting {
		return l.conclude(ctx, evt, opened, err)
	}
	sealed := sealedEvent{Event: evt, Until: time.Now().Add(l.options.KeyWait)}
	l.waiting = append(l.waiting, sealed)
	l.note(waitingCursor, string(evt.ID), sealed)
	return nil
}

// retryWaiting tries the waiting events again. While keys keep coming none is given up, since a sync brings only so many.
func (l *listener) retryWaiting(ctx context.Context, keysCame bool) error {
	var still []sealedEvent
	failing := map[id.RoomID]bool{}
	postpone := func(sealed sealedEvent) {
		failing[sealed.Event.RoomID] = true
		sealed.Until = time.Now().Add(l.options.KeyWait)
		still = append(still, sealed)
	}
	for _, sealed := range l.waiting {
		if failing[sealed.Event.RoomID] {
			postpone(sealed)
			continue
		}
		due := time.Now().After(sealed.Until)
		if !due && !keysCame {
			still = append(still, sealed)
			continue
		}
		opened, err := l.open(ctx, sealed.Event)
		if errors.Is(err, e2ee.ErrNoKey) && keysCame {
			still = append(still, sealed)
			continue
		}
		err = l.skipIfRefused(sealed.Event.RoomID, l.conclude(ctx, sealed.Event, opened, err))
		if isRoomFailure(ctx, err) {
			postpone(sealed)
			continue
		}
		if err != nil {
			return err
		}
		l.dropNote(waitingCursor, string(sealed.Event.ID))
	}
	slices.SortStableFunc(still, soonestFirst)
	l.waiting = still
	return nil
}

// conclude reports an event that has been opened, or else why it could not be.
func (l *listener) conclude(ctx context.Context, evt, opened *event.Event, failure error) error {
	if failure != nil && noticeFor(failure) == "" {
		return failure
	}
	r, err := l.room(ctx, evt.RoomID)
	if err != nil {
		return err
	}
	if failure == nil {
		return l.translate(ctx, r, opened)
	}
	outside := decode[content](evt)
	m := skipped(r.envelope(evt, outside.RelatesTo), "it could not be decrypted: "+failure.Error())
	if !outside.byBot(evt.Sender) {
		m.Notice, m.Target = noticeFor(failure), m.ID
	}
	l.report(m)
	return nil
}
