package discord

import (
	"context"
	"sync"
	"time"

	"roost/channels"
)

// Listen implements channels.Channel. It resumes the last call's session if it can.
func (b *Bot) Listen(ctx context.Context, sink channels.Sink) error {
	b.listening.Lock()
	defer b.listening.Unlock()
	err := b.listen(ctx, sink)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (b *Bot) listen(ctx context.Context, sink channels.Sink) error {
	link, err := b.connect(ctx, sink)
	if err != nil {
		return err
	}
	var interactions sync.WaitGroup
	defer interactions.Wait()
	defer link.cut(nil)
	interactions.Go(func() { link.cut(b.serveInteractions(link.ctx, sink)) })
	sink.Alive()
	for {
		if err := b.intake.deliver(ctx, sink); err != nil {
			return err
		}
		var behindDue <-chan time.Time
		behind, due, ok := b.intake.nextGap()
		if ok {
			behindDue = time.After(time.Until(due))
		}
		select {
		case <-link.ctx.Done():
			return context.Cause(link.ctx)
		case <-link.heard:
			sink.Alive()
		case <-b.intake.events.arrived:
		case <-behindDue:
			if err := b.intake.backfill(ctx, sink, behind); err != nil {
				return err
			}
		}
	}
}

// connect resumes the session, or pays for a fresh one.
func (b *Bot) connect(ctx context.Context, sink channels.Sink) (*link, error) {
	cursors, err := sink.Cursors()
	if err != nil {
		return nil, err
	}
	// A resume needs budget too, since the library answers its refusal with an identify.
	identifies := loadBudget(sink, cursors)
	if err := identifies.check(); err != nil {
		return nil, err
	}
	if b.session == nil || !b.session.resumable(ctx) {
		b.session = nil
		// Asking first means that an outage or a bad token costs no identify.
		if _, err := b.Identify(ctx); err != nil {
			return nil, err
		}
		if err := markFirstConnection(sink, cursors); err != nil {
			return nil, err
		}
		if err := identifies.spend(); err != nil {
			return nil, err
		}
		b.session = newSession(b.rest.newSession(), b.feed, b.proxy)
	}
	return b.session.open(ctx, b.deafAfter, identifies)
}
