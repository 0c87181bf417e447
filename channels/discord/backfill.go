package discord

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"roost/channels"
)

const (
	pageSize   = 100
	firstRetry = time.Second
	lastRetry  = 5 * time.Minute
	// longestHold is the longest rate limit that live messages wait out to stay in order.
	longestHold = 5 * time.Second
	// sinkRemembers is for how long the sink is trusted to drop a message that it has seen.
	sinkRemembers = 24 * time.Hour
)

// gap is the unread end of a chat's history.
type gap struct {
	after   snowflake
	certain bool // Discord has named a message in it
	// markedDirect gaps are known only from a dm: mark, which Discord has yet to confirm.
	markedDirect bool
	due          time.Time
	backoff      time.Duration // zero unless the last read failed
	// parked gaps are forbidden. Discord bans clients that collect refusals, so
	// they are tried again only when a live message suggests that access is back.
	parked bool
}

func (g *gap) failing() bool { return g.backoff > 0 }

// hurry is for a gap that has a live message behind it.
func (g *gap) hurry() {
	g.certain = true
	g.markedDirect = false
	g.parked = false
	if !g.failing() {
		g.due = time.Time{}
	}
}

// nextGap returns the chat to read next, and when.
func (in *intake) nextGap() (next channels.ChatID, due time.Time, ok bool) {
	for id, g := range in.gaps {
		if !g.parked && (next == "" || g.due.Before(due)) {
			next = id
			due = g.due
		}
	}
	if due.Before(in.paused) {
		due = in.paused
	}
	return next, due, next != ""
}

// backfill reads one page of a gap, so that a long one delays no other chat.
// A chat that fails is put off; only the store's or the account's failure is returned.
func (in *intake) backfill(ctx context.Context, sink channels.Sink, id channels.ChatID) error {
	g := in.gaps[id]
	place, err := in.directory.channel(ctx, id)
	if g.markedDirect && channels.FailedAs(err, channels.Refused) {
		return in.forget(sink, id) // the DM of a bot that this one has replaced
	}
	if err != nil {
		return in.failed(ctx, sink, id, err)
	}
	if err := in.correctMark(sink, place); err != nil {
		return err
	}
	if g.markedDirect && place.LastMessage != 0 && place.LastMessage <= g.after {
		return in.closeGap(sink, id)
	}
	if readUpTo(in.cursors, id) == 0 {
		g.after = max(g.after, in.floor())
	}

	page := newBatch()
	size, readErr := in.readPage(ctx, place, g.after, page)
	if err := in.store(sink, page); err != nil {
		return err
	}
	g.after = max(g.after, readUpTo(page.cursors, id))
	emptyChannel := size == 0 && !place.isDirect()
	switch {
	case readErr != nil:
		return in.failed(ctx, sink, id, readErr)
	case emptyChannel && g.certain:
		// Without Read Message History a page is empty, not refused.
		return in.failed(ctx, sink, id, channels.Refuse(errors.New("the history is hidden or deleted")))
	case emptyChannel && g.after < snowflakeAt(time.Now().Add(-horizon)):
		// Old threads would otherwise cost requests in every session, for ever.
		return in.forget(sink, id)
	case size < pageSize:
		return in.closeGap(sink, id)
	default:
		*g = gap{after: g.after, due: time.Now()}
		return nil
	}
}

// readPage adds to b, even if it fails, as much of the page as it could translate.
func (in *intake) readPage(ctx context.Context, place channel, after snowflake, b *batch) (size int, err error) {
	path := fmt.Sprintf("%s/messages?limit=%d&after=%s", channelPath(place.ID), pageSize, after)
	page, err := get[[]message](ctx, in.directory.rest, path)
	if err != nil {
		return 0, err
	}
	defer in.directory.forgetMembers()
	slices.SortFunc(page, byID)
	ahead := parseSnowflake(in.cursors[aheadMark(place.ID)])
	for i, m := range page {
		if m.ID == 0 {
			unnamed := arrival{id: channels.MessageID(fmt.Sprintf("after-%s-%d", after, i)), at: time.Now()}
			b.add(skip(unnamed.envelope(place.ID), "it is a message whose id could not be read"))
			continue
		}
		heardLongAgo := ahead != 0 && m.ID >= ahead && time.Since(m.ID.time()) > sinkRemembers
		if !heardLongAgo {
			if err := in.translate(ctx, place, &m, b); err != nil {
				return len(page), err
			}
		}
		b.advance(place, m.ID)
	}
	return len(page), nil
}

// failed handles an error in reading a chat.
func (in *intake) failed(ctx context.Context, sink channels.Sink, id channels.ChatID, err error) error {
	switch {
	case ctx.Err() != nil, channels.FailedAs(err, channels.Misconfigured):
		return err
	case hasCode(err, codeUnknownChannel):
		return in.forget(sink, id)
	default:
		in.putOff(in.gaps[id], channels.Classify(err))
		return nil
	}
}

func (in *intake) closeGap(sink channels.Sink, id channels.ChatID) error {
	delete(in.gaps, id)
	if in.cursors[aheadMark(id)] == "" {
		return nil
	}
	return in.storeCursors(sink, channels.Cursors{aheadMark(id): ""})
}

func (in *intake) forget(sink channels.Sink, id channels.ChatID) error {
	delete(in.gaps, id)
	return in.storeCursors(sink, channels.Cursors{directMark(id): "", channelMark(id): "", aheadMark(id): ""})
}

func (in *intake) putOff(g *gap, failure *channels.Failure) {
	if failure.Kind == channels.Throttled {
		in.paused = time.Now().Add(min(failure.RetryAfter, longestHold))
		if failure.RetryAfter <= longestHold {
			return
		}
	}
	g.backoff = min(max(2*g.backoff, firstRetry), lastRetry)
	g.due = time.Now().Add(max(g.backoff, failure.RetryAfter))
	g.parked = failure.Kind == channels.Refused
}
