package slack

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/slack-go/slack/socketmode"

	"roost/channels"
)

const (
	// patience is how long an event may wait for lookups and for its chat's catch-up.
	// The rest of Slack's three seconds is for storing it.
	patience    = 1500 * time.Millisecond
	maxInFlight = 256
)

// Listen replaces the socket itself when Slack asks for that as a matter of routine.
func (b *Bot) Listen(ctx context.Context, sink channels.Sink) error {
	self, err := b.whoAmI(ctx)
	if err != nil {
		return err
	}
	for {
		if err := b.listenOnce(ctx, self, sink); !errors.Is(err, errRefresh) {
			return err
		}
	}
}

// listener lives as long as one socket.
type listener struct {
	*Bot
	self       installation
	sink       channels.Sink
	socket     *socket
	ledger     *ledger
	turns      turns
	background sync.WaitGroup
	stop       context.CancelCauseFunc
}

func (b *Bot) listenOnce(ctx context.Context, self installation, sink channels.Sink) error {
	marks, err := sink.Marks()
	if err != nil {
		return err
	}
	socket, err := b.dial(ctx, sink.Alive)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	l := &listener{Bot: b, self: self, sink: sink, socket: socket, ledger: newLedger(marks), stop: stop}
	l.background.Go(func() { socket.keepUntil(ctx) })
	stop(l.receive(ctx))
	l.background.Wait()
	return context.Cause(ctx)
}

// receive handles envelopes until the socket ends, and finishes those that it has begun.
func (l *listener) receive(ctx context.Context) error {
	var handlers sync.WaitGroup
	defer handlers.Wait()
	slots := make(chan struct{}, maxInFlight)
	start := func(chat channels.ChatID, handle func(turn <-chan struct{}) error) {
		turn, done := l.turns.take(chat)
		slots <- struct{}{}
		handlers.Go(func() {
			l.stopOn(handle(turn))
			done()
			<-slots
		})
	}
	for {
		envelope, err := l.socket.next()
		if err != nil {
			return err
		}
		if envelope.Type == socketmode.RequestTypeHello {
			// From here on events arrive live, so history need only reach this far.
			l.background.Go(func() { l.catchUp(ctx) })
		}
		deadline := time.Now().Add(patience)
		if p, ok := postIn(envelope); ok && p.byPerson(l.self) {
			start(p.Chat, func(turn <-chan struct{}) error { return l.handle(ctx, envelope.EnvelopeID, p, turn, deadline) })
		} else if in, ok := invocationIn(envelope); ok {
			start(in.at.Chat, func(turn <-chan struct{}) error { return l.invoke(ctx, envelope.EnvelopeID, in, turn, deadline) })
		} else {
			l.stopOn(l.socket.ack(envelope.EnvelopeID))
		}
	}
}

// handle stores a live post when its turn comes, and then acknowledges it.
func (l *listener) handle(ctx context.Context, envelopeID string, p post, turn <-chan struct{}, deadline time.Time) error {
	patient, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	// What the chat missed comes first, if it can be had in time.
	caughtUp := l.fill(ctx, l.ledger.gapIn(p.Chat))
	message, err := l.message(patient, p)
	select {
	case <-caughtUp:
	case <-patient.Done():
	}
	<-turn

	switch {
	case ctx.Err() != nil: // an earlier post may not be stored, and this one's mark would hide it
		return ctx.Err()
	case passing(err):
		slog.Warn("Slack message put off until its sender can be looked up", "chat", p.Chat, "error", err)
		gap, marks := l.ledger.missed(p)
		if err := l.sink.Accept(nil, marks); err != nil {
			return err
		}
		l.fill(ctx, gap)
		return nil
	case err != nil:
		return err
	}
	if err := l.sink.Accept([]channels.Message{message}, l.ledger.heard(p)); err != nil {
		return err
	}
	return l.socket.ack(envelopeID)
}

func (l *listener) stopOn(err error) {
	if err != nil {
		l.stop(err)
	}
}
