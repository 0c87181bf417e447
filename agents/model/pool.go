package model

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"roost/channels"
	"roost/config"
	"roost/internal/wait"
)

const (
	firstBackoff = 200 * time.Millisecond
	// maxBackoff leaves room for jitter under the 5 s that the manual promises.
	maxBackoff = 4 * time.Second
	// maxBadCalls is how often a model may write a tool call that its server cannot read. The next sample is mostly sound.
	maxBadCalls = 3
)

// Pool calls the configured providers. It is safe for concurrent use.
type Pool struct {
	models     config.Models
	providers  map[config.ProviderID]*provider
	transport  *http.Transport
	health     health
	capacities capacities
	tallies    tallies
}

// NewPool does no I/O. The providers' presets, base URLs and keys must be filled in.
func NewPool(models config.Models) *Pool {
	pool := &Pool{
		models:     models,
		health:     health{models: map[config.ModelRef]condition{}},
		capacities: capacities{models: map[config.ModelRef]capacity{}},
		tallies:    tallies{latest: map[string]tally{}},
		providers:  make(map[config.ProviderID]*provider, len(models.Providers)),
		transport: &http.Transport{
			DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
			TLSHandshakeTimeout: 10 * time.Second,
			MaxIdleConnsPerHost: 1024,
			IdleConnTimeout:     90 * time.Second,
			ForceAttemptHTTP2:   true,
			// Without HTTP/2 each waiting turn has a connection, with these buffers. Bodies mostly pass them by.
			WriteBufferSize: 512,
			ReadBufferSize:  512,
			// Without pings, retries would queue on a shared connection that has died.
			HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		},
	}
	for id, settings := range models.Providers {
		pool.providers[id] = newProvider(id, settings, settings.Proxy.Transport(pool.transport))
	}
	return pool
}

// candidate is one model's retry state within a call of Complete.
type candidate struct {
	ref       config.ModelRef
	request   *Request // for its next attempt
	failure   *Error
	backoff   backoff.BackOff // nil until it has failed
	due       time.Time       // of its next attempt
	exhausted bool            // it gets no further attempt
	badCalls  int
}

// Complete returns the first whole answer from the chosen model or its fallbacks.
// The error is ctx's if that ended the call. Otherwise it is an [*Error]: an overflow from any model,
// or the primary's last failure with those of the fallbacks in its text.
// The response is never nil, since a failure costs tokens too.
func (p *Pool) Complete(ctx context.Context, choice config.ModelChoice, req *Request) (*Response, error) {
	response := new(Response)
	candidates := candidatesOf(choice, req)
	defer response.noteSetbacks(candidates)
	var deadline time.Time
	for next := &candidates[0]; next != nil; next = earliest(candidates) {
		if pause := time.Until(next.due); pause > 0 {
			channels.Pause(ctx, pause)
		}
		if err := ctx.Err(); err != nil {
			return response, err
		}
		response.Model = next.ref
		failure := p.attempt(ctx, next.request, response)
		if failure == nil {
			return response, nil
		}
		if ctx.Err() != nil {
			return response, ctx.Err()
		}
		failure.Model = next.ref
		if failure.Kind == Overflow {
			return response, failure
		}
		if deadline.IsZero() && !req.NoRetry {
			deadline = time.Now().Add(p.models.RetryFor.Std())
		}
		next.failed(req, failure, deadline)
		if response.cutIfSpent(req.Budget) {
			return response, nil
		}
	}
	response.Model = choice.Primary
	return response, jointFailure(candidates)
}

func candidatesOf(choice config.ModelChoice, req *Request) []candidate {
	candidates := make([]candidate, 1+len(choice.Fallbacks))
	for i, ref := range choice.All() {
		candidates[i].ref = ref
		candidates[i].request = req
	}
	return candidates
}

func (r *Response) noteSetbacks(candidates []candidate) {
	for i := range candidates {
		if failure := candidates[i].failure; failure != nil {
			r.Setbacks = append(r.Setbacks, failure)
		}
	}
}

// jointFailure is the primary's last failure, with those of the fallbacks in its text.
func jointFailure(candidates []candidate) *Error {
	failure := candidates[0].failure
	for _, fallback := range candidates[1:] {
		failure.Err = fmt.Errorf("%w; fallback %w", failure.Err, fallback.failure)
	}
	return failure
}

// attempt asks the response's model once, unless it has asked for a pause, and adds what came of it.
func (p *Pool) attempt(ctx context.Context, req *Request, response *Response) *Error {
	id, name := response.Model.Split()
	provider, known := p.providers[id]
	if !known || name == "" {
		return failf(Rejected, "not a model of any configured provider: write it as provider/id")
	}
	if failure := p.health.held(response.Model); failure != nil && !req.Trial {
		return failure
	}
	failure := p.send(ctx, provider, req, response)
	if failure == nil {
		p.health.answered(response.Model)
		p.capacities.answered(response.Model, req)
		return nil
	}
	failure.Err = printable(failure.Err, &provider.Provider)
	switch {
	case req.Trial:
		failure.Since = time.Now()
	case ctx.Err() == nil:
		p.health.failed(response.Model, failure)
	}
	return failure
}

// send makes a request, and makes it once more if the provider's refusal names a lower output limit.
func (p *Pool) send(ctx context.Context, provider *provider, req *Request, response *Response) *Error {
	p.LearnWindowFor(ctx, response.Model, req)
	first := p.callFor(provider, req, response)
	failure := p.attemptAndTally(ctx, first, response)
	if failure == nil || failure.outputCap == 0 || failure.outputCap >= first.limit {
		return failure
	}
	p.capacities.capOutput(response.Model, failure.outputCap)
	return p.attemptAndTally(ctx, p.callFor(provider, req, response), response)
}

// callFor binds a request to the response's model, within what the budget and the model's account still allow.
func (p *Pool) callFor(provider *provider, req *Request, response *Response) *call {
	model := p.describe(response.Model)
	capped := req.forAttempt(model, response.Usage)
	capped.CapOutput(p.capacities.outputCap(response.Model))
	capped.surplus = p.Surplus(response.Model, req)
	return provider.call(model, capped)
}

// attemptAndTally makes a call, and notes what the outcome shows of the request's size and the model's window.
func (p *Pool) attemptAndTally(ctx context.Context, c *call, response *Response) *Error {
	failure := c.attempt(ctx, response)
	switch {
	case c.Trial: // it is not the conversation as it stands
	case failure == nil:
		p.tallies.record(response.Model, &c.Request, c.counted, c.model.ContextWindow)
	case failure.Kind == Overflow:
		p.tallies.forget(&c.Request)
		c.provider.windows.expire(c.model.ID)
	}
	return failure
}

// failed schedules the next attempt. The last one falls on the deadline.
func (c *candidate) failed(req *Request, failure *Error, deadline time.Time) {
	c.request = req.remindedOf(failure)
	c.failure = failure
	if failure.Kind == BadCall {
		c.badCalls++
		c.exhausted = c.badCalls == maxBadCalls
		return
	}
	if c.backoff == nil {
		c.backoff = wait.Backoff(firstBackoff, maxBackoff)
	}
	left := time.Until(deadline)
	c.exhausted = failure.Kind != Outage || left <= 0 || failure.RetryAfter > left
	pause := max(c.backoff.NextBackOff(), failure.RetryAfter)
	c.due = time.Now().Add(min(pause, left))
}

// earliest picks the candidate due first, which puts untried ones first and in order.
func earliest(candidates []candidate) *candidate {
	var first *candidate
	for i := range candidates {
		if c := &candidates[i]; !c.exhausted && (first == nil || c.due.Before(first.due)) {
			first = c
		}
	}
	return first
}
