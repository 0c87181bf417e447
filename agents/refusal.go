package agents

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"roost/agents/model"
	"roost/config"
	"roost/store"
)

// This file is how a turn gets past a request that its model refuses. Providers
// word their refusals as they please, so the turn finds the cause by trying.

const (
	// How long an error that looks like an outage may last before the request is suspected.
	// A rate limit gets the minute in which most of them lift.
	errorPatience     = 5 * time.Second
	rateLimitPatience = time.Minute
	// confirmations is how often a request must fail right after a minimal one has passed, to be found at fault.
	confirmations = 2
	// modestOutput is an output limit that nearly every model and plan allows.
	modestOutput = 4096
)

// remedy is what is done about a refusal. The zero value says that the history has been mended.
type remedy struct {
	// answer is set if a changed request has passed.
	answer *model.Response
	// tooLarge is set if the request is to be shortened, and is the turn's failure if it cannot be.
	tooLarge *model.Error
	// room is a size in tokens that is known to pass, or zero.
	room int
}

// findRemedy follows a failed request. setbacks has each model's failure.
// Without a remedy it returns the failure, as the trials have shown it to be.
func (d *diagnosis) findRemedy(ctx context.Context, setbacks []*model.Error) (remedy, error) {
	found, err := d.remedyByKind(ctx)
	if errors.Is(err, d.failure) {
		found, err = d.remedyOnFallbacks(ctx, setbacks)
	}
	if errors.Is(err, errNoBudget) {
		return remedy{answer: &model.Response{Cut: model.OverBudget}}, nil
	}
	return found, err
}

// remedyOnFallbacks keeps an image from barring the way to a fallback while the primary is of no use.
func (d *diagnosis) remedyOnFallbacks(ctx context.Context, setbacks []*model.Error) (remedy, error) {
	for _, setback := range setbacks {
		if setback.Model == d.failure.Model || setback.Kind != model.Rejected {
			continue
		}
		onFallback := *d
		onFallback.failure = setback
		answer, err := onFallback.tryWithoutImages(ctx)
		if _, failed := errors.AsType[*model.Error](err); failed {
			continue
		}
		if err != nil || answer != nil {
			return remedy{answer: answer}, err
		}
	}
	return remedy{}, d.failure
}

func (d *diagnosis) remedyByKind(ctx context.Context) (remedy, error) {
	switch d.failure.Kind {
	case model.Overflow:
		return d.remedyOverflow(ctx)
	case model.Rejected:
		return d.remedyRejection(ctx)
	default:
		return d.remedySeemingOutage(ctx)
	}
}

// remedySeemingOutage follows a failure that looks like the provider's or the account's.
func (d *diagnosis) remedySeemingOutage(ctx context.Context) (remedy, error) {
	if !d.suspectsRequest() || !d.models.MayProbe(d.failure.Model) {
		return remedy{}, d.failure
	}
	answer, err := d.ruleOutOutage(ctx)
	if err != nil || answer != nil {
		return remedy{answer: answer}, err
	}
	d.models.Exonerate(d.failure.Model)
	delete(d.turn.Run.Troubles, d.failure.Model)
	if d.failure.Status == http.StatusTooManyRequests {
		return d.remedyRateLimit(ctx)
	}
	return d.remedyRejection(ctx)
}

// suspectsRequest reports that it is time to ask whether a failure that looks like the provider's is the request's own.
func (d *diagnosis) suspectsRequest() bool {
	failure := d.failure
	switch {
	case !failure.Doubtful:
		return false
	case failure.Kind != model.Outage:
		return true
	case d.turn.Delay == nil:
		return false
	case failure.Status == http.StatusTooManyRequests && d.models.RelativeSize(failure.Model, &d.refused.Request) <= 1:
		return false // the limit has let as much through before, so it is only busy
	}
	wait := min(errorPatience, d.retryFor/2)
	if failure.RetryAfter > 0 {
		wait = rateLimitPatience
	} else if failure.Status == http.StatusTooManyRequests {
		wait = min(rateLimitPatience, d.retryFor/2)
	}
	return time.Since(d.turn.Delay.Since) >= wait
}

// ruleOutOutage alternates a minimal request with the one that failed. It returns the failure if the minimal
// one fails too, the answer if the other passes after all, and neither if the request is at fault.
func (d *diagnosis) ruleOutOutage(ctx context.Context) (*model.Response, error) {
	for range confirmations {
		_, err := d.send(ctx, model.Request{Messages: []store.Message{{Speaker: store.User, Text: "Say OK."}}, MaxOutput: trialOutput})
		if _, failed := errors.AsType[*model.Error](err); failed {
			return nil, d.failure
		}
		if err != nil {
			return nil, err
		}
		answer, err := d.try(ctx, d.refused.Request)
		if err != nil || answer != nil {
			return answer, err
		}
	}
	return nil, nil
}

// remedyOverflow spares the history if what is too large is a picture's bytes.
func (d *diagnosis) remedyOverflow(ctx context.Context) (remedy, error) {
	if d.failure.Status == http.StatusRequestEntityTooLarge {
		answer, err := d.tryWithoutImages(ctx)
		if err != nil || answer != nil {
			return remedy{answer: answer}, err
		}
	}
	return remedy{tooLarge: d.failure}, nil
}

// remedyRateLimit only makes the request smaller. Trials of its parts would use up the limit, and mislead.
func (d *diagnosis) remedyRateLimit(ctx context.Context) (remedy, error) {
	answer, err := d.tryShorterAnswer(ctx)
	if err != nil || answer != nil {
		return remedy{answer: answer}, err
	}
	// A request that is about as large as those that have passed may only be losing a race with other chats.
	if d.models.RelativeSize(d.failure.Model, &d.refused.Request) < 2 {
		return remedy{tooLarge: d.failure}, nil
	}
	return remedy{tooLarge: d.failureAs(model.Overflow)}, nil
}

// remedyRejection tries what gives up least before what gives up more.
func (d *diagnosis) remedyRejection(ctx context.Context) (remedy, error) {
	answer, err := d.tryWithoutImages(ctx)
	if err != nil || answer != nil {
		return remedy{answer: answer}, err
	}
	rejection := d.failureAs(model.Rejected)
	found, err := d.search(ctx)
	switch {
	case err != nil:
		return remedy{}, err
	case found.hopeless:
		return remedy{}, rejection
	case len(found.culprits) > 0:
		return remedy{}, d.leaveOut(found.culprits, rejection)
	}

	// No part is refused alone, so the refusal was by chance, or for the size of the answer or of the whole.
	answer, err = d.try(ctx, d.refused.Request)
	if err != nil || answer != nil {
		return remedy{answer: answer}, err
	}
	if d.failure.Status == 0 && d.failure.Kind == model.Rejected { // a filter has stopped the answer itself
		return remedy{}, rejection
	}
	answer, err = d.tryShorterAnswer(ctx)
	if err != nil || answer != nil {
		return remedy{answer: answer}, err
	}
	if len(d.history) == 1 {
		return remedy{}, rejection
	}
	return remedy{tooLarge: rejection, room: d.largestPassed}, nil
}

// failureAs is the failure as another kind.
func (d *diagnosis) failureAs(kind model.Kind) *model.Error {
	if d.failure.Kind == kind {
		return d.failure
	}
	cause := fmt.Errorf("%w (the model answers a minimal request)", d.failure.Err)
	return &model.Error{Kind: kind, Model: d.failure.Model, Status: d.failure.Status, Err: cause}
}

// tryWithoutImages gives the images up only if the request then passes.
func (d *diagnosis) tryWithoutImages(ctx context.Context) (*model.Response, error) {
	if !d.refused.hasImages {
		return nil, nil
	}
	changed := d.refused.Request
	changed.Messages = slices.Clone(changed.Messages)
	for i, message := range changed.Messages {
		changed.Messages[i] = withoutImages(message)
	}
	changed.OnText = nil // the notice is to come before the answer
	answer, err := d.try(ctx, changed)
	if err != nil || answer == nil {
		return nil, err
	}
	return answer, d.dropImages()
}

func (d *diagnosis) tryShorterAnswer(ctx context.Context) (*model.Response, error) {
	if d.lessons.current().maxOutput > 0 {
		return nil, nil
	}
	changed := d.refused.Request
	changed.CapOutput(modestOutput)
	answer, err := d.try(ctx, changed)
	if answer != nil {
		d.lessons.learn(func(l *lesson) { l.maxOutput = modestOutput })
	}
	return answer, err
}

// askLargerFallbacks is the last resort for a request that is too long and cannot be shortened. It returns failure if that fails too.
func (a *asker) askLargerFallbacks(ctx context.Context, next *request, failure *model.Error) (*model.Response, error) {
	if failure.Kind != model.Overflow {
		return nil, failure
	}
	tooSmall := a.models.Window(failure.Model)
	for _, ref := range a.modelChoice().Fallbacks {
		a.models.LearnWindow(ctx, ref)
		if a.models.Window(ref) <= tooSmall || a.left.Exhausted() {
			continue
		}
		response, err := a.meter().complete(ctx, config.ModelChoice{Primary: ref}, &next.Request)
		if _, failed := errors.AsType[*model.Error](err); !failed {
			return response, err
		}
	}
	return nil, failure
}
