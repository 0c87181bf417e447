package matrix

import (
	"slices"
	"time"

	"maunium.net/go/mautrix"

	"roost/channels"
)

const (
	// maxStretches is how many syncs are kept for a room whose reader is busy. It asks the homeserver for the rest.
	maxStretches = 16
	// The pause before a room is tried again is retryPause times the square of its failed retries.
	retryPause        = 250 * time.Millisecond
	longestRetryPause = 5 * time.Minute
	// retriesUntilReceipt is when a room's trouble has lasted long enough to be listed by roost trace.
	retriesUntilReceipt = 5
)

// stretch is a room's events from a token on: those of one sync, or without joined all that there are.
type stretch struct {
	since  string
	joined *mautrix.SyncJoinedRoom
}

func (s stretch) isOpen() bool { return s.joined == nil }

// roomQueue is what a room's reader has yet to do. Only the listener's goroutine uses it.
type roomQueue struct {
	// reader belongs to a visit's goroutine while busy is set.
	reader *roomReader
	busy   bool

	// These stay until a visit has dealt with them.
	unread  []stretch // oldest first
	invited *invitation
	evicted bool // the room is a stranger's chat that is to be left

	// These have happened since the latest visit began.
	changed  bool // the room's state has
	keysCame bool

	retries     int
	pausedUntil time.Time
}

func (q *roomQueue) add(next stretch) {
	q.changed = q.changed || !next.isOpen() && changesState(next.joined)
	notBegun := q.unread
	if q.busy && len(notBegun) > 0 {
		notBegun = notBegun[1:]
	}
	switch {
	case slices.ContainsFunc(notBegun, stretch.isOpen): // that will cover the next one too
	case len(q.unread) >= maxStretches:
		q.unread = append(q.unread, stretch{since: next.since})
	default:
		q.unread = append(q.unread, next)
	}
}

func (q *roomQueue) hasNews() bool { return len(q.unread) > 0 || q.invited != nil || q.evicted }

// hasWork must not be asked while the queue is busy.
func (q *roomQueue) hasWork(now, quietAt time.Time) bool {
	return q.hasNews() || q.reader.joinIsDue(now) || q.reader.retryIsDue(q.keysCame, quietAt)
}

// isIdle reports that nothing would be lost with the queue and its reader.
func (q *roomQueue) isIdle() bool {
	return !q.busy && !q.hasNews() && q.reader.invited == nil && len(q.reader.waiting) == 0
}

// begin hands the reader to a visit. since is the latest token.
func (q *roomQueue) begin(since string, quietAt time.Time) *visit {
	v := &visit{reader: q.reader, evicted: q.evicted, retry: q.reader.retryIsDue(q.keysCame, quietAt), quietAt: quietAt}
	q.reader.since = since
	if len(q.unread) > 0 {
		v.unread = new(q.unread[0])
		q.reader.since = v.unread.since
	} else { // what is unread is from an earlier stay in the room, and must not be taken for the invitation's result
		v.invited = q.invited
	}
	if q.changed {
		q.reader.state = nil
	}
	q.busy, q.changed, q.keysCame = true, false, false
	return v
}

// end takes the reader back from a visit that has succeeded, or has met a failure of the room.
func (q *roomQueue) end(v *visit) {
	q.busy = false
	if q.invited == v.invited { // or else another has come meanwhile
		q.invited = nil
	}
	if v.err != nil {
		q.pause(v)
		return
	}
	q.retries = 0
	q.evicted = q.evicted && !v.evicted
	if v.unread != nil {
		q.unread = slices.Delete(q.unread, 0, 1)
	}
}

// pause follows a failed visit. The trouble may last long, so the room's events are left with the homeserver.
func (q *roomQueue) pause(failed *visit) {
	q.keysCame = q.keysCame || failed.retry
	if len(q.unread) > 0 {
		q.unread = []stretch{{since: q.unread[0].since}}
	}
	if q.retries == retriesUntilReceipt {
		m := channels.Message{Address: (&room{id: q.reader.id}).address(nil), ID: channels.MessageID("backlog-" + q.reader.since)}
		q.reader.report(skipped(m, "it stands for messages that will be read once the homeserver serves their room again: "+failed.err.Error()))
	}
	q.pausedUntil = time.Now().Add(min(time.Duration(q.retries*q.retries)*retryPause, longestRetryPause))
	q.retries++
}
