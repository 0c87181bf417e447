package chromium

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"time"
)

var (
	// ErrNoPage means that a tab has lost its last page.
	ErrNoPage = errors.New("no page is open")

	errPageClosed = errors.New("the page has closed itself")
	errCrashed    = errors.New("the page crashed, and was closed")
	errHung       = errors.New("the page stopped responding, and was closed")
)

// page is one window: a tab's first, or a pop-up.
type page struct {
	browser *Browser
	id      frameID
	session sessionID
	// life ends, with the reason, when the page is gone.
	life context.Context
	end  context.CancelCauseFunc

	// The rest is guarded by the browser's lock.

	// tab is nil until a tab has claimed the page.
	tab     *Tab
	loading bool
	// navigated reports that the page has shown something other than its first blank.
	navigated bool
	// address is that of the latest main document that came from the web.
	address *url.URL
	// requests are the unfinished ones that may yet change the page.
	requests   map[string]bool
	lastActive time.Time
	// mainRequest is the latest for the main frame. status and failure are the outcome of the latest that had one.
	mainRequest string
	status      int
	failure     string

	// loader names the main document to which the spans belong.
	loader string
	spans  []span
}

func (p *page) send(method string, args params) { p.browser.conn.send(p.session, method, args) }

// call closes a page that does not answer, since a script that never ends leaves no other way out.
func (p *page) call(ctx context.Context, method string, args params, result any) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(p.life, func() { cancel(context.Cause(p.life)) })()
	watchdog := time.AfterFunc(p.browser.options.Patience, p.unblock)
	defer watchdog.Stop()
	last := time.AfterFunc(p.browser.options.Patience*3/2, func() {
		p.browser.mu.Lock()
		defer p.browser.mu.Unlock()
		p.close(errHung)
	})
	defer last.Stop()
	return p.browser.conn.call(ctx, p.session, method, args, result)
}

// unblock stops a load that is taking too long. Chromium holds back a page's commands while it waits for the next page.
func (p *page) unblock() {
	p.browser.mu.Lock()
	defer p.browser.mu.Unlock()
	if p.loading {
		p.tab.note("The page did not finish loading in time, and was stopped.")
		p.send("Page.stopLoading", nil)
		p.loading = false
	}
}

// close needs the browser's lock.
func (p *page) close(reason error) {
	p.browser.conn.send("", "Target.closeTarget", params{"targetId": p.id})
	p.remove(reason)
}

// remove needs the browser's lock.
func (p *page) remove(reason error) {
	p.end(reason)
	delete(p.browser.pages, p.session)
	if p.tab != nil {
		p.tab.pages = slices.DeleteFunc(p.tab.pages, func(other *page) bool { return other == p })
	}
}
