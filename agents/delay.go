package agents

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"roost/agents/model"
	"roost/config"
	"roost/store"
)

// This file is how a turn waits for a model that does not answer. The turn is then only a record and an alarm.

const (
	// maxDelay is how long a message in a chat waits for a model.
	maxDelay = 24 * time.Hour
	// maxSilence is how long an outage may last before people are told, unless models.retryFor is shorter.
	maxSilence = 30 * time.Second
	// maxPassedOver ends the wait of a request that keeps failing while the model answers others.
	maxPassedOver = 20

	// A waiting turn looks at its model often during models.retryFor, and seldom after that.
	firstPause    = 200 * time.Millisecond
	maxEarlyPause = 4 * time.Second
	maxLatePause  = 20 * time.Second
)

// errDelayed reports that a turn waits for its model, and holds no goroutine until its next attempt.
var errDelayed = errors.New("the turn waits for its model")

// troubleOf completes the sentence "The model provider ...".
func troubleOf(kind model.Kind) string {
	switch kind {
	case model.Billing:
		return "is out of credit"
	case model.Auth:
		return "does not accept its key"
	default:
		return "is not answering"
	}
}

// noteTroubles records the failures that the owners should hear of, even if a fallback made them good.
func (t *turn) noteTroubles(response *model.Response, answered bool) {
	for _, failure := range response.Setbacks {
		if !failure.Kind.CanPass() || time.Now().Before(t.announceTime(failure)) {
			continue
		}
		if t.Run.Troubles == nil {
			t.Run.Troubles = map[config.ModelRef]string{}
		}
		t.Run.Troubles[failure.Model] = troubleOf(failure.Kind)
	}
	if answered {
		delete(t.Run.Troubles, response.Model)
	}
}

// announceTime is when a failure is worth a message. A short outage is not; what only the operator can mend is at once.
func (t *turn) announceTime(failure *model.Error) time.Time {
	if failure.Kind != model.Outage || failure.RetryAfter > maxSilence {
		return failure.Since
	}
	return failure.Since.Add(min(t.retryFor(), maxSilence))
}

func (t *turn) retryFor() time.Duration { return t.config.Models.RetryFor.Std() }

// outlastsOutages reports that a late answer is still of use. A terminal or a program
// would hang until then, and a job has retries of its own.
func (t *turn) outlastsOutages() bool {
	principal := t.Principal()
	return t.retryFor() > 0 && !principal.ReplyTo.Traits().AwaitsReply && principal.Origin.Job == ""
}

// giveUpTime is when a delayed turn makes its last attempt.
func (t *turn) giveUpTime() time.Time {
	if t.outlastsOutages() {
		return t.Delay.Since.Add(maxDelay)
	}
	return t.Delay.Since.Add(t.retryFor())
}

// delayOrEnd follows a model's failure. It returns errDelayed if the turn is to wait.
func (t *turn) delayOrEnd(failure *model.Error) (*ending, error) {
	// A key or an account may take hours to mend. Whoever gave out a task hears at once, and may find another way.
	worthWaiting := failure.Kind == model.Outage || failure.Kind.CanPass() && t.outlastsOutages() && t.Run.InChat()
	if !worthWaiting {
		return modelFailed(failure), nil
	}
	t.noteFailedAttempt(failure)
	giveUp := t.giveUpTime()
	if !time.Now().Before(giveUp) || t.models.HeldUntil(t.modelChoice()).After(giveUp) || t.Delay.PassedOver >= maxPassedOver {
		return modelFailed(failure), nil
	}
	t.refundFailedAttempts()
	t.Run.Troubles = nil // they would be stale by the time that the turn ends
	err := t.save(func(tx *store.Tx) error {
		// A summary that was put off because of this outage is due as soon as the model is back.
		return tx.EditSession(t.Run.Session, func(s *store.Session) { s.SummaryRetry = store.SummaryRetry{} })
	})
	if err != nil {
		return nil, err
	}
	return nil, t.keepWaiting()
}

func (t *turn) noteFailedAttempt(failure *model.Error) {
	if t.Delay == nil {
		now := time.Now()
		t.Delay = &store.Delay{Since: now, Counted: now, AnnounceAt: t.announceTime(failure)}
		t.runner.log.Warn("a turn waits for its model", "run", t.Run.ID, "agent", t.Run.Agent, "cause", failure)
	} else if failure.RetryAfter == 0 && failure.Since.After(t.Delay.Downtimes[failure.Model].Since) {
		t.Delay.PassedOver++
	}
	t.Delay.Model = failure.Model
	t.Delay.Trouble = troubleOf(failure.Kind)
	t.Delay.Downtimes = t.models.Downtimes(t.modelChoice())
}

// refundFailedAttempts keeps an outage from using up the turn's steps and time. An attempt that cost tokens still counts.
func (t *turn) refundFailedAttempts() {
	for len(t.Run.Steps) > 0 {
		last := t.Run.Steps[len(t.Run.Steps)-1]
		if last.Model == "" || !last.Failed || last.Tokens > 0 {
			return
		}
		t.Worked -= last.Took
		t.Run.Steps = slices.Delete(t.Run.Steps, len(t.Run.Steps)-1, len(t.Run.Steps))
	}
}

// resumeDelayed returns errDelayed unless it is this turn's moment to try its model again.
func (t *turn) resumeDelayed() error {
	t.models.Restore(t.Delay.Downtimes)
	if time.Now().Before(t.giveUpTime()) && !t.models.MayRetry(t.modelChoice()) {
		return t.keepWaiting()
	}
	_, err := t.editedInbox()
	return err
}

// endDelay follows a model's answer.
func (t *turn) endDelay() {
	if t.Delay == nil {
		return
	}
	t.Delay = nil
	if _, hidden := t.progress.(NoProgress); hidden {
		t.progress = t.runner.parts.StartProgress(t.Turn)
	}
}

// keepWaiting announces the delay if that is due, and returns errDelayed.
func (t *turn) keepWaiting() error {
	if due := t.Delay.AnnounceAt; due.IsZero() || time.Now().Before(due) {
		return errDelayed
	}
	t.Delay.AnnounceAt = time.Time{}
	if err := t.save(t.announceDelay); err != nil {
		return err
	}
	return errDelayed
}

// announceDelay tells the requester once for the whole request, however many sub-agents or teammates wait.
func (t *turn) announceDelay(tx *store.Tx) error {
	troubled := store.Run{Troubles: map[config.ModelRef]string{t.Delay.Model: t.Delay.Trouble}}
	if err := t.runner.parts.Alerts.WatchProviders(tx, troubled); err != nil {
		return err
	}
	asker := t.Items[len(t.Items)-1]
	if !t.outlastsOutages() || asker.ReplyTo.Platform == "" {
		return nil
	}
	first, err := tx.FirstNotice(fmt.Sprint("delay of ", t.Run.Request()), tx.Now(), maxDelay)
	if err != nil || !first {
		return err
	}
	text := fmt.Sprintf("My answer is delayed, because the model provider %s. I will keep trying for a day, "+
		"so there is no need to ask again; /stop cancels.", t.Delay.Trouble)
	return tx.Post(Notice(asker, text))
}

// nextAttempt is when a delayed turn looks at its model again. The jitter spreads out the turns that wait together.
func (t *turn) nextAttempt(now time.Time) time.Time {
	waited := now.Sub(t.Delay.Since)
	longest := maxLatePause
	if waited < t.retryFor() {
		longest = maxEarlyPause
	}
	pause := min(max(waited/2, firstPause), longest)
	next := now.Add(pause/2 + rand.N(pause/2))
	for _, event := range []time.Time{t.giveUpTime(), t.Delay.AnnounceAt} {
		if !event.IsZero() && event.Before(next) {
			next = event
		}
	}
	return next
}
