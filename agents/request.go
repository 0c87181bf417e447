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

// refusals is what the provider's refusals have shown of one step's request.
type refusals struct {
	count int
	// The tokens that a request may have, whatever the window: as a rule, and at any cost.
	room, limit int
	tooLarge    *model.Error // the latest, if the request is to be shorter because of it
	refusedSize int
}

// ask calls the model with a history that fits and passes: by our estimate, and then by the provider's word.
func (t *turn) ask(ctx context.Context) (*model.Response, error) {
	refused := refusals{room: cmp.Or(t.lessons().current().room, math.MaxInt), limit: math.MaxInt}
	for ; ; refused.count++ {
		next, err := t.requestWithin(ctx, refused.room, refused.limit)
		if err != nil {
			return nil, err
		}
		if refused.tooLarge != nil && next.EstimateTokens() >= refused.refusedSize {
			return askLargerFallbacks(ctx, t.meter(), t.modelChoice().Fallbacks, next, refused.tooLarge)
		}
		if next.hasImages && !t.models.MaySee(t.modelChoice().Primary) {
			if err := t.dropImages(); err != nil {
				return nil, err
			}
			continue
		}
		response, err := t.complete(ctx, &next.Request)
		if err == nil {
			t.lessons().learnFromAnswer(next, response, &refused)
			return response, nil
		}
		failure, failed := errors.AsType[*model.Error](err)
		if !failed {
			return nil, err
		}
		if answer, err := t.mend(ctx, next, failure, response.Setbacks, &refused); answer != nil || err != nil {
			return answer, err
		}
	}
}

// mend follows a failed request. It returns an answer that a variant has got, or an error,
// or neither once the history or refused has been changed so that the next request may pass.
func (t *turn) mend(ctx context.Context, failed *request, failure *model.Error, setbacks []*model.Error, refused *refusals) (*model.Response, error) {
	if refused.count >= maxRemedies {
		return askLargerFallbacks(ctx, t.meter(), t.modelChoice().Fallbacks, failed, failure)
	}
	remedy, err := t.diagnose(failed, failure).findRemedy(ctx, setbacks)
	if err != nil || remedy.answer != nil {
		return remedy.answer, err
	}
	refused.tooLarge = remedy.tooLarge
	if remedy.tooLarge != nil {
		t.primary().learnWindow(ctx)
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
func (t *turn) requestWithin(ctx context.Context, mostRoom, mostLimit int) (*request, error) {
	next, err := t.fittedRequest(ctx)
	if err != nil {
		return nil, err
	}
	primary := t.primary()
	room := min(primary.window().room(), mostRoom)
	limit := min(primary.window().limit(), mostLimit)
	surplus := min(primary.surplus(next), mostRoom-room)
	if !next.Exceeds(room+surplus) && !historyIsLong(t.session, t.history) {
		return next, nil
	}
	if err := t.compactHistory(ctx, next.Request, room, limit, surplus); err != nil {
		return nil, err
	}
	next, err = t.nextRequest()
	if err != nil {
		return nil, err
	}
	if t.session.SummaryRetry.Failures > 0 {
		room = limit
	}
	next.Messages = clipResults(next.Request, room+min(t.primary().surplus(next), surplus))
	return next, nil
}

// nextRequest is the next model call as things stand.
func (t *turn) nextRequest() (*request, error) {
	if t.system == "" {
		system, err := systemPrompt(t.caller, t.tools, t.runner.parts.Teams, t.absorb)
		if err != nil {
			return nil, err
		}
		t.system = system
	}
	summary, history := audienceOf(t.Turn).visibleContext(t.session, t.history)
	history = append(slices.Clip(history), clockAfterDelay(t.config, t.Turn)...)
	readsPDFs := func() bool { return t.models.ReadsPDFs(t.modelChoice().Primary) }
	messages, hasImages := withImages(history, t.session, t.caller.Folders, readsPDFs)
	messages = afterRecap(recap(summary, t.session), messages)
	offered := make([]model.Tool, len(t.tools.Offered))
	for i, tool := range t.tools.Offered {
		offered[i] = model.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.Schema()}
	}
	params := paramsFor(&t.Items[0], &t.session, t.config.Agents.Entries[t.Run.Agent].Params)
	return &request{
		Request:   model.Request{System: t.system, Messages: messages, Tools: offered, Params: params, CacheKey: cacheKeyOf(t.Principal()), OnText: t.showText},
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

// modelChoice is the item's model, or what /model chose while the config still allows it, or the agent's own.
func (t *turn) modelChoice() config.ModelChoice {
	if own := t.Items[0].Model; own != "" && own != t.config.Agents.Entries[t.Run.Agent].Model.Primary {
		return config.ModelChoice{Primary: own}
	}
	return t.session.ModelChoice(t.config, t.Run.Agent)
}

// paramsFor returns the job's request settings, over what /think chose, over the agent's.
func paramsFor(item *store.Item, session *store.Session, agent config.Params) config.Params {
	chosen := config.Params{Thinking: session.Thinking}
	return item.Params.Over(chosen).Over(agent)
}

// complete makes one call to the turn's own models, heeding what refusals have taught.
func (t *turn) complete(ctx context.Context, request *model.Request) (*model.Response, error) {
	return t.meter().complete(ctx, t.lessons().apply(request, t.modelChoice()), request)
}
