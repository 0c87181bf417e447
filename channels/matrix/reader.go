package matrix

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/internal/slots"
)

const (
	// visitsAtOnce spares the homeserver a request for every room at one moment, as after an outage.
	visitsAtOnce = 32
	// slowVisit is when a visit no longer counts towards that.
	slowVisit = time.Second
)

// account is what a listener shares with its readers. It is safe for concurrent use.
type account struct {
	*session
	options Options
	sink    channels.Sink
	visits  *slots.Slots
	// allWaiting counts the events of all rooms that wait for their keys.
	allWaiting atomic.Int32
	// joining has the ids of the rooms that the bot is joining at this moment. They look like rooms that it has left.
	joining sync.Map
}

// roomReader turns one room's events into messages, and makes all the requests that this takes.
type roomReader struct {
	*account
	id id.RoomID
	// since is the token of the work in hand. It tells one receipt for the room from the next.
	since   string
	state   *room         // nil until it is needed
	invited *invitation   // the one that the bot is following, if any
	waiting []sealedEvent // oldest first

	// The listener takes these after each visit.
	unsaved     batch
	newStranger *strangerChat
}

func (rr *roomReader) report(m channels.Message) {
	rr.unsaved.messages = append(rr.unsaved.messages, m)
}

// note has a record stored as a cursor.
func (rr *roomReader) note(kind, name string, record any) {
	rr.unsaved.set(rr.cursorName(kind, name), encode(record))
}

func (rr *roomReader) dropNote(kind, name string) { rr.unsaved.set(rr.cursorName(kind, name), "") }

// flush stores what cannot wait for the end of the visit.
func (rr *roomReader) flush(ctx context.Context) error {
	if rr.unsaved.isEmpty() {
		return nil
	}
	if err := rr.store(ctx, rr.unsaved); err != nil {
		return err
	}
	rr.unsaved = batch{needsToken: true}
	return nil
}

// visit is one round of a reader's work, on a goroutine of its own. Each of its steps can be repeated.
type visit struct {
	reader *roomReader

	invited *invitation // a new one, or nil
	retry   bool        // the waiting events are to be tried
	quietAt time.Time
	unread  *stretch // nil if there is none
	evicted bool

	err error
}

func (v *visit) run(ctx context.Context) error {
	rr := v.reader
	release, err := rr.visits.Take(ctx)
	if err != nil {
		return err
	}
	defer release()

	if v.invited != nil {
		if err := rr.answerInvitation(ctx, *v.invited); err != nil {
			return err
		}
	}
	if v.retry {
		if err := rr.retryWaiting(ctx, v.quietAt); err != nil {
			return err
		}
	}
	if v.unread != nil {
		if err := rr.skipIfRefused(rr.read(ctx, *v.unread)); err != nil {
			return err
		}
	}
	if v.evicted {
		if err := rr.leaveIfStranger(ctx); err != nil {
			return err
		}
		rr.dropNote(strangerCursor, string(rr.id))
	}
	if rr.joinIsDue(time.Now()) {
		return rr.join(ctx, *rr.invited)
	}
	return nil
}
