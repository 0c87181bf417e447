package discord

import (
	"cmp"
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
	due     time.Time
	backoff time.Duration // zero unless the last read failed
	// parked gaps are forbidden. Discord bans clients that collect refusals, so
	// they are tried again only when a live message suggests that access is back.
	parked bool
}

func (g *gap) failing() bool { return g.backoff > 0 }

// hurry is for a gap that has a live message behind it.
func (g *gap) hurry() {
	g.certain, g.parked = true, false
	if !g.failing() {
		g.due = time.Time{}
	}
}

// nextGap returns the chat to read next, and when.
func (in *intake) nextGap() (next chat, due time.Time, ok bool) {
	for c, g := range in.gaps {
		if !g.parked && (!ok || g.due.Before(due)) {
			next, due, ok = c, g.due, true
		}
	}
	if due.Before(in.paused) {
		due = in.paused
	}
	return next, due, ok
}

// backfill reads one page of a gap, so that a long one delays no other chat.
// A chat that fails is put off; only the store's or the account's failure is returned.
func (in *intake) backfill(ctx context.Context, sink channels.Sink, c chat) error {
	g := in.gaps[c]
	if in.read(c) == 0 {
		g.after = max(g.after, in.floor())
	}
	page, size, readErr := in.readPage(ctx, c, g.after)
	if err := in.store(sink, page); err != nil {
		return err
	}
	g.after = max(g.after, page.read(c))
	if readErr == nil && size == 0 && g.certain && !c.direct {
		// Without Read Message History a page is empty, not refused.
		readErr = channels.Refuse(errors.New("the history is hidden or deleted"))
	}

	stale := !c.direct && size == 0 && g.after < snowflakeAt(time.Now().Add(-horizon))
	switch {
	case ctx.Err() != nil, channels.FailedAs(readErr, channels.Misconfigured):
		return readErr
	case hasCode(readErr, codeUnknownChannel), readErr == nil && stale:
		// Old threads would otherwise cost a request each in every session, for ever.
		delete(in.gaps, c)
		in.waiting = slices.DeleteFunc(in.waiting, func(m message) bool { return readErr != nil && m.chat() == c })
		return in.store(sink, batch{marks: channels.Marks{c.mark(): "", c.aheadMark(): ""}})
	case readErr != nil:
		in.putOff(g, channels.Classify(readErr))
	case size < pageSize:
		delete(in.gaps, c)
		if in.marks[c.aheadMark()] != "" {
			return in.store(sink, batch{marks: channels.Marks{c.aheadMark(): ""}})
		}
	default:
		*g = gap{after: g.after, due: time.Now()}
	}
	return nil
}

// readPage returns, even with an error, as much of the page as it could complete.
func (in *intake) readPage(ctx context.Context, c chat, after snowflake) (b batch, size int, err error) {
	path := fmt.Sprintf("%s/messages?limit=%d&after=%s", channelPath(c.id), pageSize, after)
	page, err := get[[]message](ctx, in.directory.rest, path)
	if err != nil {
		return b, 0, err
	}
	defer func() { in.directory.members = nil }() // roles grant access, so they must not go stale
	slices.SortFunc(page, func(x, y message) int { return cmp.Compare(x.ID, y.ID) })
	b.marks = channels.Marks{}
	ahead := parseSnowflake(in.marks[c.aheadMark()])
	for _, m := range page {
		heardLongAgo := ahead != 0 && m.ID >= ahead && time.Since(m.ID.time()) > sinkRemembers
		if !heardLongAgo {
			if err := b.add(ctx, &in.directory, c, m); err != nil {
				return b, len(page), err
			}
		}
		b.advance(c, m.ID)
	}
	return b, len(page), nil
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
