package delivery

import (
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"roost/channels"
	"roost/internal/wait"
	"roost/store"
)

const (
	// A reply is set aside once it is a day old and its chat has been failing for an hour.
	// The hour keeps one error from ending a reply that waited while the gateway was down.
	maxAge     = 24 * time.Hour
	minFailing = time.Hour
	// probeEvery is how many failures in a row make the worker send a short notice, to see whether that gets through.
	probeEvery = 20
	// triesAfterProbe is how often a reply is still tried once something else has got through.
	triesAfterProbe = 3
	storeRetry      = time.Second
)

var errShutdown = errors.New("the gateway is shutting down")

// worker sends one chat's replies in order, and its previews when it has no reply to send.
type worker struct {
	Options
	dispatcher *Dispatcher
	crew       *crew
	chat       store.ChatKey
	// failingSince is zero while the last attempt succeeded.
	failingSince time.Time
}

func (w *worker) run() {
	for w.dispatcher.takeWakeUp(w.chat) {
		if err := w.drain(); err != nil {
			return
		}
	}
}

// drain returns nil when the chat has nothing left, or errShutdown.
func (w *worker) drain() error {
	for {
		var next *transmission
		err := w.retryForever(w.Store.View, func(tx *store.Tx) (err error) {
			next, err = w.nextTransmission(tx)
			return err
		})
		if err != nil {
			return err
		}
		if next != nil {
			if err := w.deliver(next); err != nil {
				return err
			}
			continue
		}
		preview := w.dispatcher.nextPreview(w.chat)
		if preview == nil {
			return nil
		}
		w.updatePreview(preview)
	}
}

func (w *worker) nextTransmission(tx *store.Tx) (*transmission, error) {
	reply, found, err := tx.NextReply(w.chat)
	if err != nil || !found || !tx.Claims().Delivers(reply.To) {
		return nil, err
	}
	t := &transmission{
		reply: reply, to: tx.Destination(reply.To), folder: Folder(w.Home), pacing: w.crew.pacing,
		// What was queued before this process had the account may have been sent just before the last one died.
		maybeSent: reply.Queued.Before(w.crew.opened) || tx.Claims().Inherited(reply),
	}
	preview, previewed, err := tx.Preview(reply.Run)
	if previewed {
		t.preview = &preview
	}
	return t, err
}

// deliver sends what is left of a reply, or sets it aside. It leaves off between two parts
// if the reply has been withdrawn, or an urgent one has come. Its only error is errShutdown.
func (w *worker) deliver(t *transmission) error {
	for !t.done {
		err := w.stepWithRetries(t)
		if errors.Is(err, errShutdown) {
			return err
		}
		if t.keepPrivate(err) {
			continue
		}
		if err != nil && t.fileIsDue() {
			w.Log.Warn("a long reply could not be sent as a file, so it is posted in full", "reply", t.reply.ID, "to", t.reply.To, "error", err)
			t.asFile = false
			continue
		}
		if err != nil {
			t.reply.Problem = err.Error()
			w.Log.Warn("a reply was set aside", "reply", t.reply.ID, "to", t.reply.To, "error", err)
			break
		}
		if t.done {
			break
		}
		isNext, err := w.saveProgress(t)
		if err != nil || !isNext {
			return err
		}
	}
	return w.retryForever(w.Store.Update, func(tx *store.Tx) error { return w.finish(tx, t) })
}

// saveProgress records the parts that have arrived, and reports whether the reply is still its chat's next.
func (w *worker) saveProgress(t *transmission) (isNext bool, err error) {
	err = w.retryForever(w.Store.Update, func(tx *store.Tx) error {
		isNext = tx.IsNext(t.reply)
		if !isNext && tx.Queued(t.reply) { // a new transmission will send the rest, and will not know of these posts
			if err := w.recordPosts(tx, t, tx.Now()); err != nil {
				return err
			}
		}
		return tx.SaveProgress(t.reply)
	})
	return isNext, err
}

// stepWithRetries makes a transmission's next request until it succeeds, or returns why it never will.
func (w *worker) stepWithRetries(t *transmission) error {
	defer w.dispatcher.endRetry(w.chat)
	retries := wait.Backoff(500*time.Millisecond, 15*time.Second)
	failures := 0
	probedAt := 0 // the count of failures when a probe got through
	for {
		if w.crew.pacing.Err() != nil {
			return errShutdown
		}
		recovered := w.Endpoints.Recovered()
		err := w.step(t)
		if err == nil {
			w.failingSince = time.Time{}
			return nil
		}
		if w.crew.pacing.Err() != nil {
			return errShutdown
		}
		failure := channels.Classify(err)
		if failure.Kind == channels.Refused || w.expired(t.reply) {
			return err
		}
		if failure.Kind == channels.Transient {
			t.maybeSent = true
			failures++
			if probedAt > 0 && failures >= probedAt+triesAfterProbe {
				return fmt.Errorf("it keeps failing, although other messages get through: %w", err)
			}
			if failures%probeEvery == 0 && w.probe(t) {
				probedAt = failures
			}
		}
		w.dispatcher.noteRetry(w.chat, Retry{To: t.reply.To, Problem: err.Error(), Since: w.failingSince})
		if err := w.backOff(t.reply, failure, retries.NextBackOff(), recovered); err != nil {
			return err
		}
		if w.withdrawn(t.reply) {
			t.done = true
			return nil
		}
	}
}

func (w *worker) step(t *transmission) error {
	if err := w.Store.AwaitLease(w.crew.ctx); err != nil {
		return err
	}
	endpoint, enabled := w.Endpoints.Endpoint(t.to.Account)
	if !enabled {
		return &channels.Failure{Kind: channels.Misconfigured, Err: errors.New("the account is not in the config, or is not enabled")}
	}
	return w.guard(func() error { return t.step(w.crew.ctx, endpoint) })
}

// guard turns a panic into a refusal. A reply that caused one would otherwise crash every start.
func (w *worker) guard(request func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			w.Log.Error("an adapter panicked", "chat", w.chat, "cause", cause, "stack", string(debug.Stack()))
			err = channels.Refuse(fmt.Errorf("the adapter broke on it: %v", cause))
		}
	}()
	return request()
}

// expired counts a failure of the chat, and reports whether a reply has been tried for long enough.
func (w *worker) expired(reply store.Reply) bool {
	if w.failingSince.IsZero() {
		w.failingSince = time.Now()
	}
	return time.Since(reply.Queued) > maxAge && time.Since(w.failingSince) > minFailing
}

// probe tells an outage from a reply that the platform chokes on, which must not hold up its chat for a day.
func (w *worker) probe(stuck *transmission) (gotThrough bool) {
	notice := stuck.notice("I am having trouble sending a message here.")
	return w.step(notice) == nil
}

// withdrawn reports that a reply has left the outbox meanwhile, through /stop or because its person was erased.
func (w *worker) withdrawn(reply store.Reply) bool {
	queued, err := store.Read(w.Store, func(tx *store.Tx) (bool, error) { return tx.Queued(reply), nil })
	return err == nil && !queued
}

// backOff waits for the next attempt, or returns errShutdown.
func (w *worker) backOff(reply store.Reply, failure *channels.Failure, pause time.Duration, recovered <-chan struct{}) error {
	pause = max(pause, failure.RetryAfter)
	if failure.Kind == channels.Misconfigured {
		pause *= 20 // platforms ban addresses that keep sending bad tokens
	} else {
		recovered = nil
	}
	w.Log.Info("a reply will be sent again", "reply", reply.ID, "to", reply.To, "in", pause.Round(time.Millisecond), "error", failure.Err)
	select {
	case <-time.After(pause):
	case <-recovered:
	case <-w.crew.closing.Done():
		return errShutdown
	}
	return nil
}

// retryForever repeats a transaction until the store takes it, or returns errShutdown. Going on without it would send a part twice.
func (w *worker) retryForever(transact func(func(*store.Tx) error) error, f func(*store.Tx) error) error {
	for {
		err := transact(f)
		if err == nil {
			return nil
		}
		w.Log.Error("delivery cannot use the store", "error", err)
		if !channels.Pause(w.crew.closing, storeRetry) {
			return errShutdown
		}
	}
}
