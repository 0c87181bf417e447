package slack

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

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
	for _, g := range l.progress.openGaps() {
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
				if !retryable(err) {
					return
				}
				if !channels.Pause(ctx, max(wait, channels.Classify(err).RetryAfter)) {
					return
				}
				if l.progress.gapIn(g.chat) != g { // a wider gap has replaced this one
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
	case retryable(unread):
		return unread
	case answered(unread, "channel_not_found", "not_in_channel"):
		l.stopOn(l.sink.Accept(nil, l.progress.forget(g.chat)))
		l.progress.closeGap(g)
		return nil
	case unread != nil: // a missing scope, say: take what there is, and leave the mark
		missed.upTo = g.since
	}

	posts := slices.SortedFunc(maps.Values(missed.posts), func(a, b post) int { return a.TS.compare(b.TS) })
	posts = slices.DeleteFunc(posts, func(p post) bool { return p.isOwn(l.self) })
	messages := make([]channels.Message, len(posts))
	for i, p := range posts {
		message, err := l.message(ctx, p)
		if err != nil {
			return err
		}
		messages[i] = message
	}
	if err := ctx.Err(); err != nil {
		return err // lookups were cut short, so the messages may lack names
	}
	byPeople := slices.DeleteFunc(posts, func(p post) bool { return !p.byPerson(l.self) })
	cursors := l.progress.filled(g, missed.upTo, byPeople)
	if len(messages)+len(cursors) > 0 {
		if err := l.sink.Accept(messages, cursors); err != nil {
			l.stop(err)
			return err
		}
	}
	if unread == nil {
		l.progress.closeGap(g)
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

func (b *backlog) add(p post) {
	if p.TS.after(b.since) {
		b.posts[p.TS] = p
	}
}

func (l *listener) readBacklog(ctx context.Context, b *backlog) error {
	mayHaveNews := map[timestamp]bool{}
	for _, parent := range l.progress.threadsIn(b.chat) {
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
			mayHaveNews[entry.TS] = entry.LatestReply.after(b.since)
			if first {
				b.upTo = later(b.upTo, later(entry.TS, entry.LatestReply))
			}
			b.add(entry)
			reachedSince = !entry.TS.after(b.since)
		}
		first = false
		if reachedSince {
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
