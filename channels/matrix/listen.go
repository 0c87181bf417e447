package matrix

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/channels/matrix/e2ee"
	"roost/internal/slots"
)

const (
	// syncFilter leaves out typing, receipts and presence, each of which would end a poll for nothing.
	syncFilter = `{"presence":{"not_types":["*"]},"account_data":{"not_types":["*"]},` +
		`"room":{"ephemeral":{"not_types":["*"]},"account_data":{"not_types":["*"]},"timeline":{"limit":50}}}`
	// Of the first sync only the invitations are read, and the account may be in large rooms.
	firstSyncFilter  = `{"presence":{"not_types":["*"]},"room":{"state":{"lazy_load_members":true},"timeline":{"limit":1}}}`
	firstSyncTimeout = 5 * time.Minute
)

// listener is one call of Listen. It polls, and gives each room's news to that room's reader. It makes no
// request about a room itself, and waits for no reader, so one room cannot hold up another.
//
// The keys that a sync brings are stored first. Its token is stored with the next messages, and with a mark for
// each room that has yet to be read up to it. After a crash the homeserver gives all the rest again.
type listener struct {
	*account
	since string
	// quietAt is the time of the latest sync that brought no keys. Only such a sync shows that a key
	// has not been sent, since one brings only so many.
	quietAt   time.Time
	queues    map[id.RoomID]*roomQueue
	strangers []strangerChat // oldest first

	unsaved batch
	// marks are those that the store has.
	marks channels.Cursors

	goroutines sync.WaitGroup
	polled     chan polled
	visited    chan *visit
}

// polled is the end of a poll.
type polled struct {
	response *mautrix.RespSync
	err      error
}

// Listen implements channels.Channel.
func (b *Bot) Listen(ctx context.Context, sink channels.Sink) error {
	return b.do(ctx, func(s *session) error {
		l := &listener{
			account: &account{session: s, options: b.options, sink: sink, visits: slots.New(visitsAtOnce, slowVisit)},
			queues:  map[id.RoomID]*roomQueue{}, polled: make(chan polled, 1), visited: make(chan *visit),
		}
		if err := l.load(); err != nil {
			return err
		}
		// With foreign keys, rooms without encryption still work, and the others are told why they do not.
		if err := s.device.Publish(ctx); err != nil && !errors.Is(err, e2ee.ErrForeignKeys) {
			return fmt.Errorf("publishing the bot's keys: %w", err)
		}
		return l.run(ctx)
	})
}

func (l *listener) run(ctx context.Context) error {
	defer l.goroutines.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	repairFailed := l.startRepairs(ctx)
	l.startPoll(ctx, 0)
	var pauseOver <-chan time.Time
	for {
		var err error
		select {
		case p := <-l.polled:
			err = l.takePoll(ctx, p)
		case v := <-l.visited:
			err = l.takeVisits(ctx, v)
		case err = <-repairFailed:
		case <-pauseOver:
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
		pauseOver = l.startVisits(ctx)
	}
}

// guarded turns a panic into an error. The gateway does so for Listen, but cannot for its goroutines.
func guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}

// startRepairs has broken channels to other devices replaced. That involves their homeservers, so no sync may wait for it.
func (l *listener) startRepairs(ctx context.Context) (failed <-chan error) {
	ended := make(chan error, 1)
	l.goroutines.Go(func() {
		ended <- guarded(func() error {
			l.device.Repair(ctx)
			return nil
		})
	})
	return ended
}

// nextWait is how long the homeserver may hold the next poll. A poll must end when an event's wait for its key does,
// also for an event that begins to wait meanwhile.
func (l *listener) nextWait() time.Duration {
	wait := min(l.options.DeafAfter/2, l.options.KeyWait)
	for _, q := range l.queues {
		if !q.busy && len(q.reader.waiting) > 0 && !q.reader.retryIsDue(false, l.quietAt) {
			wait = min(wait, time.Until(q.reader.waiting[0].Until)+time.Millisecond)
		}
	}
	return max(wait, 0)
}

func (l *listener) startPoll(ctx context.Context, wait time.Duration) {
	since := l.since
	l.goroutines.Go(func() {
		var p polled
		p.err = guarded(func() (err error) {
			p.response, err = l.poll(ctx, since, wait)
			return err
		})
		l.polled <- p
	})
}

func (a *account) poll(ctx context.Context, since string, wait time.Duration) (*mautrix.RespSync, error) {
	filter, timeout := syncFilter, a.options.DeafAfter
	if since == "" {
		filter, timeout = firstSyncFilter, firstSyncTimeout
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, channels.ErrDeaf)
	defer cancel()
	response, err := mended(a.client.FullSyncRequest(ctx, mautrix.ReqSync{
		Since: since, Timeout: int(wait.Milliseconds()), FilterID: filter, Client: a.patient,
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

// takePoll takes in a sync, and asks for the next.
func (l *listener) takePoll(ctx context.Context, p polled) error {
	if p.err != nil {
		return p.err
	}
	if err := l.device.Receive(ctx, p.response); err != nil {
		return fmt.Errorf("storing keys: %w", err)
	}
	if len(p.response.ToDevice.Events) == 0 {
		l.quietAt = time.Now()
	} else {
		for _, q := range l.queues {
			q.keysCame = true
		}
	}
	l.distribute(p.response.Rooms)
	// Any later sync that brings nothing to store can come again at no cost, which spares an idle bot all commits.
	l.unsaved.needsToken = l.since == ""
	l.since = p.response.NextBatch
	if err := l.save(ctx); err != nil {
		return err
	}
	l.sink.Alive()
	l.startPoll(ctx, l.nextWait())
	return nil
}

// distribute puts the news of each room in its queue.
func (l *listener) distribute(rooms mautrix.RespSyncRooms) {
	if rooms.IsZero() { // an idle chat holds no memory
		maps.DeleteFunc(l.queues, func(_ id.RoomID, q *roomQueue) bool { return q.isIdle() })
	}
	for roomID := range rooms.Leave {
		l.queueOf(roomID).changed = true
	}
	for roomID, joined := range rooms.Join {
		// What was written before the bot's first start is not for it to answer, unless it came with an open invitation.
		if l.since == "" && l.queueOf(roomID).reader.invited == nil {
			continue
		}
		l.queueOf(roomID).add(stretch{since: l.since, joined: joined})
	}
	for roomID, invitedTo := range rooms.Invite {
		if invited := l.invitationIn(invitedTo); invited != nil && rooms.Join[roomID] == nil {
			l.queueOf(roomID).invited = invited
		}
	}
}

func (l *listener) queueOf(roomID id.RoomID) *roomQueue {
	if l.queues[roomID] == nil {
		l.queues[roomID] = &roomQueue{reader: &roomReader{account: l.account, id: roomID}}
	}
	return l.queues[roomID]
}

// startVisits sets each reader to work that has any. It returns a channel for the end of the next pause, or nil.
func (l *listener) startVisits(ctx context.Context) (pauseOver <-chan time.Time) {
	l.evictStrangers()
	now := time.Now()
	var soonest time.Time
	for _, q := range l.queues {
		switch {
		case q.busy || !q.hasWork(now, l.quietAt):
		case !now.Before(q.pausedUntil):
			l.startVisit(ctx, q.begin(l.since, l.quietAt))
		case soonest.IsZero() || q.pausedUntil.Before(soonest):
			soonest = q.pausedUntil
		}
	}
	if soonest.IsZero() {
		return nil
	}
	return time.After(soonest.Sub(now))
}

func (l *listener) startVisit(ctx context.Context, v *visit) {
	l.goroutines.Go(func() {
		v.err = guarded(func() error { return v.run(ctx) })
		select {
		case l.visited <- v:
		case <-ctx.Done():
		}
	})
}

// takeVisits stores what has come of a visit, and in the same commit of all others that have ended.
func (l *listener) takeVisits(ctx context.Context, v *visit) error {
	for {
		if v.err != nil && !isRoomFailure(ctx, v.err) {
			return v.err
		}
		l.queues[v.reader.id].end(v)
		l.unsaved.add(v.reader.unsaved)
		v.reader.unsaved = batch{}
		if v.reader.newStranger != nil {
			l.addStranger(*v.reader.newStranger)
			v.reader.newStranger = nil
		}
		select {
		case v = <-l.visited:
		default:
			return l.save(ctx)
		}
	}
}

func isState(evt *event.Event) bool { return evt.StateKey != nil }

func changesState(joined *mautrix.SyncJoinedRoom) bool {
	return joined.Timeline.Limited || len(joined.State.Events) > 0 || slices.ContainsFunc(joined.Timeline.Events, isState)
}
