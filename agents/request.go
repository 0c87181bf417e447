package agents

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"roost/agents/model"
	"roost/config"
	"roost/store"
)

// maxRemedies is how often a refused request is shortened or mended before the turn gives up.
const maxRemedies = 4

// request is a model call that is ready to be made.
type request struct {
	model.Request
	hasImages bool
}

// asker gets the model's next message for a turn: it builds the request, makes it fit, and gets past refusals.
type asker struct {
	*equipment
	showText func(soFar string)

	left  model.Budget // what this step's model calls may still spend
	joins int          // how often a model call has given way to a new message
}

// refusals is what the provider's refusals have shown of one step's request.
type refusals struct {
	count int
	// The tokens that a request may have, whatever the window: as a rule, and at any cost.
	room, limit int
	tooLarge    *model.Error // the latest, if the request is to be shorter because of it
	refusedSize int
}

// ask calls the model with a history that fits and passes: by our estimate, and then by the provider's word.
func (a *asker) ask(ctx context.Context) (*model.Response, error) {
	refused := refusals{room: cmp.Or(a.lessons().current().room, math.MaxInt), limit: math.MaxInt}
	for ; ; refused.count++ {
		next, err := a.requestWithin(ctx, refused.room, refused.limit)
		if err != nil {
			return nil, err
		}
		if refused.tooLarge != nil && next.EstimateTokens() >= refused.refusedSize {
			return a.askLargerFallbacks(ctx, next, refused.tooLarge)
		}
		if next.hasImages && !a.models.MaySee(a.modelChoice().Primary) {
			if err := a.dropImages(); err != nil {
				return nil, err
			}
			continue
		}
		response, err := a.complete(ctx, &next.Request)
		if err == nil {
			a.lessons().learnFromAnswer(next, response, &refused)
			return response, nil
		}
		failure, failed := errors.AsType[*model.Error](err)
		if !failed {
			return nil, err
		}
		if answer, err := a.mend(ctx, next, failure, response.Setbacks, &refused); answer != nil || err != nil {
			return answer, err
		}
	}
}

// mend follows a failed request. It returns an answer that a variant has got, or an error,
// or neither once the history or refused has been changed so that the next request may pass.
func (a *asker) mend(ctx context.Context, failed *request, failure *model.Error, setbacks []*model.Error, refused *refusals) (*model.Response, error) {
	if refused.count >= maxRemedies {
		return a.askLargerFallbacks(ctx, failed, failure)
	}
	remedy, err := a.diagnose(failed, failure).findRemedy(ctx, setbacks)
	if err != nil || remedy.answer != nil {
		return remedy.answer, err
	}
	refused.tooLarge = remedy.tooLarge
	if remedy.tooLarge != nil {
		a.primary().learnWindow(ctx)
		refused.refusedSize = failed.EstimateTokens()
		refused.room = cmp.Or(remedy.room, refused.refusedSize*2/3)
		refused.limit = refused.room
	}
	return nil, nil
}

func failedWith(err error, kind model.Kind) bool {
	failure, ok := errors.AsType[*model.Error](err)
	return ok && failure.Kind == kind
}

// requestWithin is the next model call, cut down to the model's window if need be.
// However large the window, the call has about mostRoom tokens at most, and mostLimit tokens at any cost.
func (a *asker) requestWithin(ctx context.Context, mostRoom, mostLimit int) (*request, error) {
	next, err := a.fittedRequest(ctx)
	if err != nil {
		return nil, err
	}
	primary := a.primary()
	room := min(primary.window().room(), mostRoom)
	limit := min(primary.window().limit(), mostLimit)
	surplus := min(primary.surplus(next), mostRoom-room)
	if !next.Exceeds(room+surplus) && !historyIsLong(a.session, a.history) {
		return next, nil
	}
	if err := a.compactHistory(ctx, next.Request, room, limit, surplus); err != nil {
		return nil, err
	}
	next, err = a.nextRequest()
	if err != nil {
		return nil, err
	}
	if a.session.SummaryRetry.Failures > 0 {
		room = limit
	}
	next.Messages = clipResults(next.Request, room+min(a.primary().surplus(next), surplus))
	return next, nil
}

// nextRequest is the next model call as things stand.
func (a *asker) nextRequest() (*request, error) {
	if a.system == "" {
		system, err := systemPrompt(a.caller, a.tools, a.runner.parts.Teams, a.absorb)
		if err != nil {
			return nil, err
		}
		a.system = system
	}
	summary, history := audienceOf(a.Turn).visibleContext(a.session, a.history)
	history = append(slices.Clip(history), clockAfterDelay(a.config, a.Turn)...)
	readsPDFs := func() bool { return a.models.ReadsPDFs(a.modelChoice().Primary) }
	messages, hasImages := withImages(history, a.session, a.caller.Folders, readsPDFs)
	messages = afterRecap(recap(summary, a.session), messages)
	offered := make([]model.Tool, len(a.tools.Offered))
	for i, tool := range a.tools.Offered {
		offered[i] = model.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.Schema()}
	}
	params := paramsFor(&a.Items[0], &a.session, a.config.Agents.Entries[a.Run.Agent].Params)
	return &request{
		Request:   model.Request{System: a.system, Messages: messages, Tools: offered, Params: params, CacheKey: cacheKeyOf(a.Principal()), OnText: a.showText},
		hasImages: hasImages,
	}, nil
}

// cacheKeyOf names the requests that share a prefix. Each request to /v1 has a session of its own, yet their prompts are alike.
func cacheKeyOf(item *store.Item) string {
	if item.From.Stateless() {
		return string(item.Agent) + "/v1"
	}
	return string(item.Session)
}

// paramsFor returns the job's request settings, over what /think chose, over the agent's.
func paramsFor(item *store.Item, session *store.Session, agent config.Params) config.Params {
	chosen := config.Params{Thinking: session.Thinking}
	return item.Params.Over(chosen).Over(agent)
}

// complete makes one call to the turn's own models, heeding what refusals have taught.
func (a *asker) complete(ctx context.Context, request *model.Request) (*model.Response, error) {
	return a.meter().complete(ctx, a.lessons().apply(request, a.modelChoice()), request)
}
