package model

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"roost/config"
)

const (
	// windowLife is how long a server's word holds. The server may be restarted with another window.
	windowLife = 5 * time.Minute
	// fitsAnyWindow is three quarters of the smallest window that servers give by default.
	fitsAnyWindow = 3072
	// fitsAnyOllama is lower, because Ollama gives an old model only its 2,048 tokens and then truncates silently.
	fitsAnyOllama = 1536
)

// windows remembers what one server has said of its models' windows.
type windows struct {
	mu     sync.Mutex
	models map[string]*knownWindow
}

type knownWindow struct {
	served
	expires time.Time
	asking  chan struct{} // closed when the question in flight is answered; nil without one
}

func (w *windows) get(model string) served {
	w.mu.Lock()
	defer w.mu.Unlock()
	if known := w.models[model]; known != nil {
		return known.served
	}
	return served{}
}

// current reports whether the server's last word still holds.
func (w *windows) current(model string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	known := w.models[model]
	return known != nil && time.Now().Before(known.expires)
}

// expire has the next refresh ask again.
func (w *windows) expire(model string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if known := w.models[model]; known != nil {
		known.expires = time.Time{}
	}
}

// refresh asks the server if its last word has expired. Callers at the same time share one question.
func (w *windows) refresh(ctx context.Context, model string, ask func(context.Context, string) (served, error)) {
	w.mu.Lock()
	known := w.models[model]
	if known == nil {
		known = new(knownWindow)
		w.models[model] = known
	}
	if known.asking == nil && time.Now().After(known.expires) {
		known.asking = make(chan struct{})
		// The question outlives a caller that is stopped, since others may be waiting for the answer.
		go func() {
			answer, err := ask(context.WithoutCancel(ctx), model)
			w.note(known, answer, err)
		}()
	}
	asking := known.asking
	w.mu.Unlock()
	if asking == nil {
		return
	}
	select {
	case <-asking:
	case <-ctx.Done():
	}
}

func (w *windows) note(known *knownWindow, answer served, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil {
		known.served = answer
	}
	// A server that is down is asked again with the next request. One that hangs must not delay every request.
	if err == nil || errors.Is(err, context.DeadlineExceeded) {
		known.expires = time.Now().Add(windowLife)
	}
	close(known.asking)
	known.asking = nil
}

// Window is a model's context window: the config's, or else the last that its server reported, or else an assumed one.
func (p *Pool) Window(ref config.ModelRef) int { return p.describe(ref).ContextWindow }

// describe adds the server's word to the config's.
func (p *Pool) describe(ref config.ModelRef) config.Model {
	model := p.models.Describe(ref)
	id, name := ref.Split()
	if server, known := p.providers[id]; known {
		model.ContextWindow = cmp.Or(server.windows.get(name).window, model.ContextWindow)
	}
	return model
}

// LearnWindow brings Window up to date. It asks nothing of a hosted provider, or if the config states the window.
func (p *Pool) LearnWindow(ctx context.Context, ref config.ModelRef) {
	id, name := ref.Split()
	if server, known := p.providers[id]; known && server.hasOwnWindow(name) {
		server.windows.refresh(ctx, name, server.survey)
	}
}

// LearnWindowFor is LearnWindow, unless the request would fit any window.
func (p *Pool) LearnWindowFor(ctx context.Context, ref config.ModelRef, req *Request) {
	id, name := ref.Split()
	server, known := p.providers[id]
	if !known || !server.hasOwnWindow(name) || server.windows.current(name) {
		return
	}
	small := fitsAnyWindow
	if server.quirks.dropsOverflow {
		small = fitsAnyOllama
	}
	if last := server.windows.get(name).window; last > 0 {
		small = min(small, last/2) // a tiny window may have been widened since
	}
	if req.Exceeds(small) {
		server.windows.refresh(ctx, name, server.survey)
	}
}

// ServedWindow asks a self-hosted server which window it gives a model, whatever the config states,
// and returns what kind of server it is. The window is zero if the server does not say.
func (p *Pool) ServedWindow(ctx context.Context, ref config.ModelRef) (int, config.Preset) {
	id, name := ref.Split()
	server := p.providers[id]
	if !server.local {
		return 0, ""
	}
	answer, _ := server.survey(ctx, name)
	return answer.window, answer.server
}

// hasOwnWindow reports that the server is the one to ask for a model's window.
func (p *provider) hasOwnWindow(model string) bool {
	return p.local && !StatesWindow(p.Provider, model)
}

// StatesWindow reports that the config gives a model's window.
func StatesWindow(provider config.Provider, model string) bool {
	return slices.ContainsFunc(provider.Models, func(listed config.Model) bool { return listed.ID == model && listed.ContextWindow > 0 })
}

// dropsOverflow reports that the server truncates a request that is too long, and says nothing.
func (p *provider) dropsOverflow(model string) bool {
	return p.quirks.dropsOverflow || p.windows.get(model).server == config.Ollama
}

// truncated reports that Ollama counted a whole window of input, as it does once it has cut a request that was underestimated.
func (p *provider) truncated(model string, counted int) bool {
	known := p.windows.get(model)
	return known.server == config.Ollama && counted >= known.window
}

// MaySee reports that neither the config nor the model's server says that the model reads only text.
func (p *Pool) MaySee(ref config.ModelRef) bool {
	id, name := ref.Split()
	if server, known := p.providers[id]; known && server.windows.get(name).textOnly {
		return false
	}
	return p.models.Describe(ref).MaySee()
}
