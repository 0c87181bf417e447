package browser

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"roost/agents/tools/browser/chromium"
	"roost/config"
	"roost/store"
)

// protectedFor is how long after its last use a person's only browser cannot be closed to make room for another's.
const protectedFor = 2 * time.Minute

var (
	errShutDown     = errors.New("the browser was closed")
	errReconfigured = errors.New("the browser was closed because its settings changed")
)

// Pool is the browsers that are running. Without any, it has no goroutine.
type Pool struct {
	store *store.Store
	log   *slog.Logger

	mu     sync.Mutex
	config *config.Config
	// program looks for Chromium once for each config.
	program func() (string, error)
	open    map[profile]*instance
	closed  bool
}

// NewPool returns a pool that must be configured before it is used.
func NewPool(s *store.Store, log *slog.Logger) *Pool {
	return &Pool{store: s, log: log, open: map[profile]*instance{}}
}

// Configure puts a config in force. If it changes what browsers may reach or use, those that are running close.
func (p *Pool) Configure(c *config.Config) {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := p.config
	p.config = c
	p.program = sync.OnceValues(func() (string, error) { return Find(c.Tools.Browser) })
	if last == nil || last.Tools.Browser == c.Tools.Browser && last.Gateway.Proxy == c.Gateway.Proxy &&
		slices.Equal(last.Tools.Web.AllowHosts, c.Tools.Web.AllowHosts) {
		return
	}
	for _, in := range p.open {
		in.stop(errReconfigured)
	}
}

// Close returns once all browsers are gone. No more can start.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.closeIf(func(profile) bool { return true })
}

// CloseAllOf returns once a person's browsers on this node are gone.
func (p *Pool) CloseAllOf(person store.Person) {
	p.closeIf(func(owner profile) bool { return person.Is(owner.sender) })
}

func (p *Pool) closeIf(matches func(profile) bool) {
	var closing []*instance
	p.mu.Lock()
	for owner, in := range p.open {
		if matches(owner) {
			in.stop(errShutDown)
			closing = append(closing, in)
		}
	}
	p.mu.Unlock()
	for _, in := range closing {
		<-in.gone
	}
}

func (p *Pool) find() (string, error) {
	p.mu.Lock()
	program := p.program
	p.mu.Unlock()
	return program()
}

// tabOf is a conversation's tab in a running browser, or nil.
func (p *Pool) tabOf(owner profile, session store.SessionKey) *tab {
	p.mu.Lock()
	in := p.open[owner]
	p.mu.Unlock()
	if in == nil {
		return nil
	}
	return in.tabOf(session)
}

// acquire returns a profile's browser, which the caller must release. Without mayStart, it must be running already.
func (p *Pool) acquire(ctx context.Context, owner profile, mayStart bool) (*instance, error) {
	for {
		in, leaving, err := p.claim(owner, mayStart)
		if leaving == nil {
			return in, err
		}
		select {
		case <-leaving.gone:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// claim returns either a profile's browser, or a closing one that is in its way.
func (p *Pool) claim(owner profile, mayStart bool) (in, leaving *instance, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	in = p.open[owner]
	switch {
	case p.closed:
		return nil, nil, errShutDown
	case in != nil && in.life.Err() != nil:
		return nil, in, nil
	case in != nil:
	case !mayStart:
		return nil, nil, chromium.ErrNoPage
	case len(p.open) >= p.config.Tools.Browser.MaxOpen:
		leaving = p.dispensable(owner.sender)
		if leaving == nil {
			return nil, nil, fmt.Errorf("all %d browsers are in use (tools.browser.maxOpen): use web_fetch, or try again in a few minutes", len(p.open))
		}
		leaving.stop(errShutDown)
		return nil, leaving, nil
	default:
		in = p.start(owner)
	}
	in.users++
	in.idle.Stop()
	return in, nil, nil
}

// dispensable picks the browser to close for a newcomer: one that has been left alone, or one of a person who would hold several.
func (p *Pool) dispensable(newcomer store.Sender) (oldest *instance) {
	held := map[store.Sender]int{newcomer: 1}
	for owner := range p.open {
		held[owner.sender]++
	}
	for owner, in := range p.open {
		if in.life.Err() != nil {
			return in
		}
		spare := held[owner.sender] > 1 || time.Since(in.lastUsed) > protectedFor
		if in.users == 0 && spare && (oldest == nil || in.lastUsed.Before(oldest.lastUsed)) {
			oldest = in
		}
	}
	return oldest
}

func (p *Pool) start(owner profile) *instance {
	in := newInstance(p.config, owner)
	in.idle = time.AfterFunc(p.config.Tools.Browser.IdleTimeout.Std(), func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if in.users == 0 {
			in.stop(errShutDown)
		}
	})
	p.open[owner] = in
	go func() {
		defer close(in.gone)
		if err := in.run(p.store, p.find); err != nil {
			p.log.Warn("a browser failed", "agent", owner.agent, "error", Describe(err))
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		in.idle.Stop()
		delete(p.open, owner)
	}()
	return in
}

func (p *Pool) release(in *instance) {
	p.mu.Lock()
	defer p.mu.Unlock()
	in.users--
	in.lastUsed = time.Now()
	switch {
	case in.users > 0 || in.life.Err() != nil:
	case in.wanted || !in.hasTabs():
		in.stop(errShutDown)
	default:
		in.idle.Reset(in.config.Tools.Browser.IdleTimeout.Std())
	}
}

// Describe words an error for the operator, with what Chromium printed before it ended.
func Describe(err error) string {
	if exit, ok := errors.AsType[*chromium.ExitError](err); ok && exit.Log != "" {
		return err.Error() + ": " + exit.Log
	}
	return err.Error()
}
