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

// keyID names the key that opens an event.
type keyID struct {
	sender  id.UserID
	session id.SessionID
}

// keyOf is zero for an event that is not encrypted.
func keyOf(evt *event.Event) keyID {
	if evt.Type != event.EventEncrypted {
		return keyID{}
	}
	session, _ := evt.Content.Raw["session_id"].(string)
	return keyID{evt.Sender, id.SessionID(session)}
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
func (rr *roomReader) readEvent(ctx context.Context, evt *event.Event) error {
	if slices.ContainsFunc(rr.waiting, func(sealed sealedEvent) bool { return sealed.Event.ID == evt.ID }) {
		return nil // a backlog can bring an event twice
	}
	// A key can come at any moment. An event that it opens must not pass those that have waited for it.
	behind := slices.ContainsFunc(rr.waiting, func(sealed sealedEvent) bool { return keyOf(sealed.Event) == keyOf(evt) })
	if behind && rr.wait(evt) {
		return nil
	}
	opened, err := rr.open(ctx, evt)
	if errors.Is(err, e2ee.ErrNoKey) && rr.wait(evt) {
		return nil
	}
	return rr.conclude(ctx, evt, opened, err)
}

// wait has an event wait for its key, unless too many do.
func (rr *roomReader) wait(evt *event.Event) bool {
	if rr.allWaiting.Add(1) > maxWaiting {
		rr.allWaiting.Add(-1)
		return false
	}
	sealed := sealedEvent{Event: evt, Until: time.Now().Add(rr.options.KeyWait)}
	rr.waiting = append(rr.waiting, sealed)
	rr.note(waitingCursor, string(evt.ID), sealed)
	return true
}

// retryIsDue reports that a waiting event may have its key, or is to be given up.
func (rr *roomReader) retryIsDue(keysCame bool, quietAt time.Time) bool {
	return len(rr.waiting) > 0 && (keysCame || rr.waiting[0].Until.Before(quietAt))
}

// retryWaiting tries the waiting events again, and gives up those whose time was over at quietAt.
func (rr *roomReader) retryWaiting(ctx context.Context, quietAt time.Time) error {
	missing := map[keyID]bool{}
	for _, sealed := range slices.Clone(rr.waiting) {
		if missing[keyOf(sealed.Event)] {
			continue
		}
		opened, err := rr.open(ctx, sealed.Event)
		if errors.Is(err, e2ee.ErrNoKey) && !sealed.Until.Before(quietAt) {
			missing[keyOf(sealed.Event)] = true
			continue
		}
		if err := rr.skipIfRefused(rr.conclude(ctx, sealed.Event, opened, err)); err != nil {
			return err
		}
		rr.waiting = slices.DeleteFunc(rr.waiting, func(other sealedEvent) bool { return other.Event == sealed.Event })
		rr.allWaiting.Add(-1)
		rr.dropNote(waitingCursor, string(sealed.Event.ID))
	}
	return nil
}

// conclude reports an event that has been opened, or else why it could not be.
func (rr *roomReader) conclude(ctx context.Context, evt, opened *event.Event, failure error) error {
	if failure != nil && noticeFor(failure) == "" {
		return failure
	}
	r, err := rr.roomOf(ctx, evt)
	if err != nil {
		return err
	}
	if failure == nil {
		return rr.translate(ctx, r, opened)
	}
	outside := decode[content](evt)
	m := skipped(r.envelope(evt, outside.RelatesTo), "it could not be decrypted: "+failure.Error())
	if !outside.byBot(evt.Sender) {
		m.Notice, m.Target = noticeFor(failure), m.ID
	}
	rr.report(m)
	return nil
}
