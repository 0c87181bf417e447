package agents

import (
	"errors"
	"slices"
	"time"

	"roost/agents/model"
	"roost/store"
)

// This file is how a turn waits for a model that does not answer. The turn is then only a record and an alarm.

// maxPassedOver ends the wait of a request that keeps failing while the model answers others.
const maxPassedOver = 20

// errDelayed reports that a turn waits for its model, and holds no goroutine until its next attempt.
var errDelayed = errors.New("the turn waits for its model")

// waiter decides whether a turn waits for a model that has failed, and keeps the record of that wait.
type waiter struct{ *equipment }

func (e *equipment) patience() patience {
	return patience{turn: e.Turn, retryFor: e.config.Models.RetryFor.Std()}
}

// delayOrEnd follows a model's failure. It returns errDelayed if the turn is to wait.
func (w waiter) delayOrEnd(failure *model.Error) (*ending, error) {
	// A key or an account may take hours to mend. Whoever gave out a task hears at once, and may find another way.
	worthWaiting := failure.Kind == model.Outage || failure.Kind.CanPass() && w.patience().outlastsOutages() && w.Run.InChat()
	if !worthWaiting {
		return modelFailed(failure), nil
	}
	w.noteFailedAttempt(failure)
	giveUp := w.patience().giveUpTime()
	if !time.Now().Before(giveUp) || w.models.HeldUntil(w.modelChoice()).After(giveUp) || w.Delay.PassedOver >= maxPassedOver {
		return modelFailed(failure), nil
	}
	refundFailedAttempts(w.Turn)
	w.Run.Troubles = nil // they would be stale by the time that the turn ends
	err := w.save(func(tx *store.Tx) error {
		// A summary that was put off because of this outage is due as soon as the model is back.
		return tx.EditSession(w.Run.Session, func(s *store.Session) { s.SummaryRetry = store.SummaryRetry{} })
	})
	if err != nil {
		return nil, err
	}
	return nil, w.keepWaiting()
}

func (w waiter) noteFailedAttempt(failure *model.Error) {
	if w.Delay == nil {
		now := time.Now()
		w.Delay = &store.Delay{Since: now, Counted: now, AnnounceAt: w.patience().announceTime(failure)}
		w.runner.log.Warn("a turn waits for its model", "run", w.Run.ID, "agent", w.Run.Agent, "cause", failure)
	} else if failure.RetryAfter == 0 && failure.Since.After(w.Delay.Downtimes[failure.Model].Since) {
		w.Delay.PassedOver++
	}
	w.Delay.Trying = false
	w.Delay.Model = failure.Model
	w.Delay.Trouble = troubleOf(failure.Kind)
	w.Delay.Downtimes = w.models.Downtimes(w.modelChoice())
}

// refundFailedAttempts keeps an outage from using up the turn's steps and time. An attempt that cost tokens still counts.
func refundFailedAttempts(turn *store.Turn) {
	for len(turn.Run.Steps) > 0 {
		last := turn.Run.Steps[len(turn.Run.Steps)-1]
		if last.Model == "" || !last.Failed || last.Tokens > 0 {
			return
		}
		turn.Worked -= last.Took
		turn.Run.Steps = slices.Delete(turn.Run.Steps, len(turn.Run.Steps)-1, len(turn.Run.Steps))
	}
}

// resumeDelayed returns errDelayed unless it is this turn's moment to try its model again.
func (w waiter) resumeDelayed() error {
	w.models.Restore(w.Delay.Downtimes)
	if time.Now().Before(w.patience().giveUpTime()) && !w.models.MayRetry(w.modelChoice()) {
		if err := w.setTrying(false); err != nil {
			return err
		}
		return w.keepWaiting()
	}
	if _, err := w.editedInbox(); err != nil {
		return err
	}
	return w.setTrying(true)
}

func (w waiter) setTrying(trying bool) error {
	if w.Delay.Trying == trying {
		return nil
	}
	w.Delay.Trying = trying
	return w.saveWait(nil)
}

// endDelay follows a model's answer.
func (t *turn) endDelay() {
	if t.Delay == nil {
		return
	}
	for _, clock := range clockAfterDelay(t.config, t.Turn) {
		t.say(clock)
	}
	t.Delay = nil
	if _, hidden := t.progress.(NoProgress); hidden {
		t.startProgress()
	}
}

// keepWaiting announces the delay if that is due, and returns errDelayed.
func (w waiter) keepWaiting() error {
	if due := w.Delay.AnnounceAt; due.IsZero() || time.Now().Before(due) {
		return errDelayed
	}
	w.Delay.AnnounceAt = time.Time{}
	announce := func(tx *store.Tx) error { return w.patience().announceDelay(tx, w.runner.parts.Alerts) }
	if err := w.saveWait(announce); err != nil {
		return err
	}
	return errDelayed
}
