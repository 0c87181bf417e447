package agents

import (
	"context"
	"errors"
	"net/http"
	"time"

	"roost/agents/model"
	"roost/channels"
	"roost/config"
	"roost/store"
)

const (
	// trialOutput is the output limit of a trial whose answer is not used.
	trialOutput = 64
	// A trial that meets a rate limit or an outage is repeated a few times, since trials come in quick succession.
	maxTrialRepeats = 3
	maxTrialPause   = 10 * time.Second
)

// errNoBudget ends a diagnosis that has spent what its turn may.
var errNoBudget = errors.New("the budget is spent")

// diagnosis sends variants of a refused request to the model that refused it. Each is a step of the turn, and is paid for.
type diagnosis struct {
	refused *request
	failure *model.Error

	// What the refused request was made from.
	turn    *store.Turn
	session store.Session
	history []store.Message

	models   *model.Pool
	meter    meter
	lessons  sessionLessons
	retryFor time.Duration

	// The two ways in which a diagnosis changes what the model sees from now on.
	dropImages   func() error
	saveStandIns func(standIns map[int]string, notice string) error

	largestPassed int // tokens of the largest part of the history that has passed
}

func (a *asker) diagnose(refused *request, failure *model.Error) *diagnosis {
	return &diagnosis{
		refused: refused, failure: failure,
		turn: a.Turn, session: a.session, history: a.history,
		models: a.models, meter: a.meter(), lessons: a.lessons(), retryFor: a.patience().retryFor,
		dropImages: a.dropImages, saveStandIns: a.saveStandIns,
	}
}

// send makes one trial.
func (d *diagnosis) send(ctx context.Context, trial model.Request) (*model.Response, error) {
	if d.meter.left.Exhausted() {
		return nil, errNoBudget
	}
	trial.Trial = true
	response, err := d.meter.complete(ctx, config.ModelChoice{Primary: d.failure.Model}, &trial)
	if err == nil && response.Cut == model.OverBudget {
		return nil, errNoBudget
	}
	return response, err
}

// try returns the answer to a variant, or nil if the variant is refused too. An error leaves the question open.
func (d *diagnosis) try(ctx context.Context, variant model.Request) (*model.Response, error) {
	for repeats := 0; ; repeats++ {
		response, err := d.send(ctx, variant)
		if err == nil {
			return response, nil
		}
		failure, failed := errors.AsType[*model.Error](err)
		if !failed {
			return nil, err
		}
		if d.isRefusal(failure) {
			return nil, nil
		}
		pause := max(failure.RetryAfter, firstPause<<repeats)
		if failure.Status == http.StatusTooManyRequests {
			pause = max(pause, time.Second)
		}
		if failure.Kind != model.Outage || repeats == maxTrialRepeats || pause > maxTrialPause {
			return nil, failure
		}
		if !channels.Pause(ctx, pause) {
			return nil, ctx.Err()
		}
	}
}

// isRefusal tells a trial's failure that is about the request from one that says nothing of it.
func (d *diagnosis) isRefusal(failure *model.Error) bool {
	same := failure.Doubtful && failure.Kind == d.failure.Kind && failure.Status == d.failure.Status
	return same || failure.Kind == model.Rejected || failure.Kind == model.Overflow
}
