package slack

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	slackapi "github.com/slack-go/slack"

	"roost/channels"
)

const (
	// horizon is how far back catch-up reads.
	horizon    = 72 * time.Hour
	firstRetry = time.Second
	lastRetry  = 5 * time.Minute
)

// catchUp reads the gaps one at a time, which suits Slack's rate for history.
func (l *listener) catchUp(ctx context.Context) {
	for _, g := range l.ledger.openGaps() {
		select {
		case <-l.fill(ctx, g):
		case <-ctx.Done():
			return
		}
	}
}

// fill starts reading a gap, unless that has begun or g is nil. The channel closes
// after the first attempt. Attempts go on for as long as they might succeed.
func (l *listener) fill(ctx context.Context, g *gap) <-chan struct{} {
	if g == nil {
		return noWait()
	}
	g.begin.Do(func() {
		l.background.Go(func() {
			err := l.recoverGap(ctx, g)
			close(g.tried)
			for wait := firstRetry; err != nil && ctx.Err() == nil; wait = min(2*wait, lastRetry) {
				slog.Warn("Slack catch-up is incomplete", "chat", g.chat, "error", err)
				if !passing(err) || !channels.Pause(ctx, max(wait, channels.Classify(err).RetryAfter)) || l.ledger.gapIn(g.chat) != g {
					return
				}
				err = l.recoverGap(ctx, g)
			}
		})
	})
	return g.tried
}

// recoverGap stores what a gap holds, and closes it if all of it could be read.
func (l *listener) recoverGap(ctx context.Context, g *gap) error {
	missed := backlog{chat: g.chat, since: later(g.since, ago(horizon)), posts: map[timestamp]post{}}
	unread := l.readBacklog(ctx, &missed)
	switch {
	case passing(unread):
		return unread
	case answered(unread, "channel_not_found", "not_in_channel"):
		l.stopOn(l.sink.Accept(nil, l.ledger.forget(g.chat)))
		l.ledger.closeGap(g)
		return nil
	case unread != nil: // a missing scope, say: take what there is, and leave the mark
		missed.upTo = g.since
	}

	posts := slices.SortedFunc(maps.Values(missed.posts), func(a, b post) int { return a.TS.compare(b.TS) })
	posts = slices.DeleteFunc(posts, func(p post) bool { return !p.byPerson(l.self) })
	messages := make([]channels.Message, len(posts))
	for i, p := range posts {
		var err error
		if messages[i], err = l.message(ctx, p); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err // lookups were cut short, so the messages may lack names
	}
	if marks := l.ledger.filled(g, missed.upTo, posts); len(messages)+len(marks) > 0 {
		if err := l.sink.Accept(messages, marks); err != nil {
			l.stop(err)
			return err
		}
	}
	if unread == nil {
		l.ledger.closeGap(g)
	}
	return unread
}

// backlog is what was written in a chat after since.
type backlog struct {
	chat  channels.ChatID
	since timestamp
	posts map[timestamp]post
	// upTo is the latest ts on the first page read. A later ts, met afterwards, says
	// nothing of what the pages already read have gained meanwhile.
	upTo timestamp
}

func (b *backlog) add(entry slackapi.Message) (isNew bool) {
	p := postOf(b.chat, entry)
	if isNew = p.TS.after(b.since); isNew {
		b.posts[p.TS] = p
	}
	return isNew
}

func (l *listener) readBacklog(ctx context.Context, b *backlog) error {
	mayHaveNews := map[timestamp]bool{}
	for _, parent := range l.ledger.threadsIn(b.chat) {
		mayHaveNews[parent] = true
	}
	first := true
	// The page that reaches past since is read whole: its entries tell which of
	// their threads have news, which saves a call for each of the others.
	for page, err := range l.pages(ctx, archive{chat: b.chat, patient: true}) {
		if err != nil {
			return err
		}
		reachedSince := false
		for _, entry := range page {
			ts, latestReply := timestamp(entry.Timestamp), timestamp(entry.LatestReply)
			mayHaveNews[ts] = latestReply.after(b.since)
			if first {
				b.upTo = later(b.upTo, later(ts, latestReply))
			}
			reachedSince = !b.add(entry)
		}
		if first = false; reachedSince {
			break
		}
	}
	for parent, news := range mayHaveNews {
		if !news {
			continue
		}
		for page, err := range l.pages(ctx, archive{chat: b.chat, thread: parent, oldest: b.since, patient: true}) {
			if err != nil && !answered(err, "thread_not_found") {
				return err
			}
			for _, entry := range page {
				b.add(entry)
			}
		}
	}
	return nil
}
