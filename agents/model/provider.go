package model

import (
	"cmp"
	"context"
	"net/http"

	"github.com/sashabaranov/go-openai"

	"roost/config"
)

// provider makes single attempts on one server.
type provider struct {
	config.Provider
	id            config.ProviderID
	quirks        quirks
	transport     http.RoundTripper
	chatTools     declarations[chatTool]
	responseTools declarations[openai.ResponseTool]
	slots         chan struct{} // nil without a cap
	openings      openings
	local         bool // see selfHosted
	windows       windows
}

func newProvider(id config.ProviderID, settings config.Provider, transport http.RoundTripper) *provider {
	p := &provider{Provider: settings, id: id, quirks: quirksOf(settings.Preset), transport: transport}
	p.local = p.selfHosted()
	p.windows.models = map[string]*knownWindow{}
	if settings.MaxConcurrent > 0 {
		p.slots = make(chan struct{}, settings.MaxConcurrent)
	}
	return p
}

// send adds the provider's own headers to a request, and makes it.
func (p *provider) send(req *http.Request) (*http.Response, error) {
	req.Header.Set("User-Agent", "roost")
	if user := req.URL.User; user != nil && p.APIKey == "" {
		password, _ := user.Password()
		req.SetBasicAuth(user.Username(), password)
	}
	for name, value := range p.Headers {
		req.Header.Set(name, value.Reveal())
	}
	return p.transport.RoundTrip(req)
}

// call is a request bound to the model that is to answer it.
type call struct {
	Request
	provider *provider
	model    config.Model
	limit    int // of output tokens, as sent to the provider
	counted  int // input tokens by the provider's word, once it has answered
	spliced  splices
}

func (p *provider) call(model config.Model, req *Request) *call {
	c := &call{Request: *req, provider: p, model: model, limit: outputLimit(model, req)}
	c.Params = model.Fit(req.Params)
	return c
}

// attempt adds to the response's usage even if it fails.
func (c *call) attempt(ctx context.Context, response *Response) *Error {
	p := c.provider
	if failure := c.check(); failure != nil {
		return failure
	}
	if p.slots != nil {
		select {
		case p.slots <- struct{}{}:
			defer func() { <-p.slots }()
		case <-ctx.Done():
			return &Error{Err: ctx.Err()}
		}
	}

	a := newAnswer(c)
	failure := a.fetch(ctx)
	for !a.begun && !a.thinking && c.dropRefusedParam(failure) {
		a = newAnswer(c)
		failure = a.fetch(ctx)
	}
	return a.conclude(failure, response)
}

// conclude judges an answer whose stream is over, and adds it and its cost to the response.
func (a *answer) conclude(failure *Error, response *Response) *Error {
	a.judge()
	if failure == nil && a.provider.truncated(a.model.ID, a.usage.Input) {
		failure = failf(Overflow, "the server cut the request down to its window of %d tokens", a.usage.Input)
	}
	if failure == nil {
		a.counted = a.usage.Input
		failure = a.deliver(response)
	}
	response.addUsage(a.cost())
	return failure
}

// api is the protocol in which the model is called.
func (c *call) api() config.API {
	bedrockAPI, _ := c.bedrockRoute()
	return cmp.Or(c.model.API, c.provider.API, bedrockAPI, apiOf(c.provider.Preset, c.model.ID))
}

// baseURL is the address at which the model is called.
func (c *call) baseURL() string {
	api, address := c.bedrockRoute()
	if api == c.api() {
		return address
	}
	return c.provider.BaseURL
}

// fetch fills in the answer.
func (a *answer) fetch(ctx context.Context) *Error {
	switch a.api() {
	case config.Messages:
		return (&messages{answer: a}).converse(ctx)
	case config.Responses:
		return a.provider.stream(ctx, &responses{answer: a}, a)
	default:
		return a.provider.stream(ctx, &completions{answer: a}, a)
	}
}

// check refuses what the provider would refuse obscurely or get wrong in silence.
func (c *call) check() *Error {
	quirks := c.provider.quirks
	if quirks.maxTools > 0 && len(c.Tools) > quirks.maxTools {
		return failf(Rejected, "%d tools were offered and the provider takes at most %d", len(c.Tools), quirks.maxTools)
	}
	if c.provider.dropsOverflow(c.model.ID) {
		if tokens := c.EstimateTokens() - c.surplus; tokens > c.model.ContextWindow {
			return failf(Overflow, "the request has about %d tokens and the model's window is %d", tokens, c.model.ContextWindow)
		}
	}
	return nil
}
