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
	progress   *progress
	queues     chatQueues
	twins      twins
	background sync.WaitGroup
	stop       context.CancelCauseFunc
}

func (b *Bot) listenOnce(ctx context.Context, self installation, sink channels.Sink) error {
	cursors, err := sink.Cursors()
	if err != nil {
		return err
	}
	socket, err := b.dial(ctx, sink.Alive)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	l := &listener{Bot: b, self: self, sink: sink, socket: socket, progress: newProgress(cursors), stop: stop}
	l.background.Go(func() { socket.keepUntil(ctx) })
	stop(l.receive(ctx))
	l.background.Wait()
	return context.Cause(ctx)
}

// delivery is one envelope on its way to the store.
type delivery struct {
	envelopeID string
	turn       <-chan struct{} // closed when the chat's earlier envelopes are done
	deadline   time.Time       // when lookups must give up
}

// handler stores what an envelope holds, and then acknowledges the envelope.
type handler func(context.Context, delivery) error

// receive handles envelopes until the socket ends, and finishes those that it has begun.
func (l *listener) receive(ctx context.Context) error {
	var handlers sync.WaitGroup
	defer handlers.Wait()
	slots := make(chan struct{}, maxInFlight)
	for {
		envelope, err := l.socket.next()
		if err != nil {
			return err
		}
		if envelope.Type == socketmode.RequestTypeHello {
			// From here on events arrive live, so history need only reach this far.
			l.background.Go(func() { l.catchUp(ctx) })
			continue
		}
		chat, handle := l.route(envelope)
		if handle == nil {
			l.stopOn(l.socket.ack(envelope.EnvelopeID))
			continue
		}
		turn, done := l.queues.take(chat)
		d := delivery{envelopeID: envelope.EnvelopeID, turn: turn, deadline: time.Now().Add(patience)}
		slots <- struct{}{}
		handlers.Go(func() {
			l.stopOn(handle(ctx, d))
			done()
			<-slots
		})
	}
}

// builder makes the report of an event. Its context ends at the delivery's deadline.
type builder func(context.Context) (channels.Message, error)

// prepare builds a message and waits for its turn. What the chat missed comes first, if it can be had in time.
func (l *listener) prepare(ctx context.Context, d delivery, chat channels.ChatID, build builder) (channels.Message, error) {
	patient, cancel := context.WithDeadline(ctx, d.deadline)
	defer cancel()
	caughtUp := l.fill(ctx, l.progress.gapIn(chat))
	message, err := build(patient)
	select {
	case <-caughtUp:
	case <-patient.Done():
	}
	<-d.turn
	return message, err
}

// storePost handles a person's new post, which moves its chat's mark.
func (l *listener) storePost(p post, build builder) handler {
	return func(ctx context.Context, d delivery) error {
		message, err := l.prepare(ctx, d, p.Chat, build)
		switch {
		case ctx.Err() != nil: // an earlier post may not be stored, and this one's mark would hide it
			return ctx.Err()
		case retryable(err):
			slog.Warn("Slack message put off until its sender can be looked up", "chat", p.Chat, "error", err)
			gap, cursors := l.progress.missed(p)
			if err := l.sink.Accept(nil, cursors); err != nil {
				return err
			}
			l.fill(ctx, gap)
			return nil
		case err != nil:
			return err
		}
		return l.accept(d, message, l.progress.heard(p))
	}
}

// storeEvent handles an event that history could not give back, and that so moves no mark.
func (l *listener) storeEvent(chat channels.ChatID, build builder) handler {
	return func(ctx context.Context, d delivery) error {
		message, err := l.prepare(ctx, d, chat, build)
		switch {
		case ctx.Err() != nil: // the post that the event concerns may not be stored
			return ctx.Err()
		case retryable(err):
			// With no ack, Slack offers the event again.
			slog.Warn("Slack event put off until its sender can be looked up", "chat", chat, "error", err)
			return nil
		case err != nil:
			return err
		}
		return l.accept(d, message, nil)
	}
}

func (l *listener) accept(d delivery, message channels.Message, cursors channels.Cursors) error {
	if err := l.sink.Accept([]channels.Message{message}, cursors); err != nil {
		return err
	}
	return l.socket.ack(d.envelopeID)
}

func (l *listener) stopOn(err error) {
	if err != nil {
		l.stop(err)
	}
}
