package chromium

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"time"
)

const (
	// quietTime is how long a page must have asked for nothing to count as settled.
	quietTime = 300 * time.Millisecond
	// busyLimit is how long to wait for a loaded page's requests. Some pages never stop making them.
	busyLimit = 3 * time.Second
	maxNotes  = 10
)

// Tab is a page with the pop-ups that it has opened. Its methods act on the topmost.
type Tab struct {
	browser *Browser
	nextRef Ref

	// The rest is guarded by the browser's lock.
	pages     []*page
	rules     Rules
	notes     []string
	downloads []*download
	stopped   *url.URL
	signIns   []*url.URL
}

// Rules decide what a page may bring about.
type Rules struct {
	// Stops, if set, says whether to keep the tab from going to an address. It runs on another goroutine.
	Stops func(*url.URL) bool
	// SignsIn, if set, picks the requests for TakeSignIns. It runs on another goroutine.
	SignsIn func(Request) bool
	// Accept answers OK to a dialog that asks something.
	Accept bool
	// Answer is typed into a prompt, but only one from the host of AnswerFor.
	Answer    string
	AnswerFor *url.URL
}

// NewTab returns a tab that has no page until it opens an address.
func (b *Browser) NewTab() *Tab { return &Tab{browser: b, nextRef: 1} }

// Follow sets the rules from now on.
func (t *Tab) Follow(rules Rules) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	t.rules = rules
	t.browser.active = t
}

// Close closes the tab's pages.
func (t *Tab) Close() {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	t.closeFrom(0)
}

func (t *Tab) closeFrom(index int) {
	for len(t.pages) > index {
		t.pages[index].close(errPageClosed)
	}
}

func (t *Tab) push(p *page) {
	p.tab = t
	t.pages = append(t.pages, p)
}

func (t *Tab) top() (*page, error) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	if len(t.pages) == 0 {
		return nil, ErrNoPage
	}
	return t.pages[len(t.pages)-1], nil
}

// note needs the browser's lock. A nil tab has nobody to tell.
func (t *Tab) note(text string) {
	switch {
	case t == nil || len(t.notes) > maxNotes || slices.Contains(t.notes, text):
	case len(t.notes) == maxNotes:
		t.notes = append(t.notes, "More happened than can be listed.")
	default:
		t.notes = append(t.notes, text)
	}
}

// TakeNotes returns sentences on what has happened beside the page itself, since it was last called.
func (t *Tab) TakeNotes() []string {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	notes := t.notes
	t.notes = nil
	return notes
}

// TakeStopped returns the address that Rules.Stops has last kept the tab from, if it has since the last call.
func (t *Tab) TakeStopped() *url.URL {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	stopped := t.stopped
	t.stopped = nil
	return stopped
}

// Open closes the tab's pop-ups, and starts to load an address.
func (t *Tab) Open(ctx context.Context, address *url.URL) error {
	if !OnTheWeb(address) {
		return errors.New("only http and https addresses can be opened")
	}
	t.browser.mu.Lock()
	t.closeFrom(1)
	t.browser.mu.Unlock()
	p, err := t.top()
	if err != nil {
		p, err = t.newPage(ctx)
	}
	if err != nil {
		return err
	}
	return p.call(ctx, "Page.navigate", params{"url": address.String()}, nil)
}

func (t *Tab) newPage(ctx context.Context) (p *page, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, ErrClosed) // such a browser is of no more use
	defer cancel()
	var created struct{ TargetID frameID }
	if err := t.browser.conn.call(ctx, "", "Target.createTarget", params{"url": "about:blank"}, &created); err != nil {
		return nil, err
	}
	err = t.browser.await(ctx, func() bool {
		p = t.browser.pageByID(created.TargetID)
		if p != nil {
			t.push(p)
		}
		return p != nil
	})
	if err != nil {
		return nil, err
	}
	// The page is set up once it answers.
	return p, t.browser.conn.call(ctx, p.session, "Page.getFrameTree", nil, nil)
}

// Back goes to the page before, or closes a pop-up that has none.
func (t *Tab) Back(ctx context.Context) error {
	p, err := t.top()
	if err != nil {
		return err
	}
	var history struct {
		CurrentIndex int
		Entries      []struct {
			ID  int
			URL string
		}
	}
	if err := p.call(ctx, "Page.getNavigationHistory", nil, &history); err != nil {
		return err
	}
	if i := history.CurrentIndex - 1; i >= 0 && history.Entries[i].URL != "about:blank" {
		return p.call(ctx, "Page.navigateToHistoryEntry", params{"entryId": history.Entries[i].ID}, nil)
	}
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	if len(t.pages) < 2 {
		return errors.New("there is no earlier page")
	}
	p.close(errPageClosed)
	return nil
}

// Settle waits until the page has loaded and fallen quiet, and its downloads have ended, or until patience runs out.
func (t *Tab) Settle(ctx context.Context) error {
	began := time.Now()
	loaded := began
	var overdue *page
	err := t.browser.await(ctx, func() bool {
		if len(t.pages) == 0 {
			return true
		}
		p := t.pages[len(t.pages)-1]
		if time.Since(began) > t.browser.options.Patience {
			overdue = p
			return true
		}
		if p.loading || t.downloading() {
			loaded = time.Now()
			return false
		}
		quiet := len(p.requests) == 0 && time.Since(p.lastActive) > quietTime && time.Since(began) > quietTime
		return quiet || time.Since(loaded) > busyLimit
	})
	if overdue != nil {
		overdue.unblock()
	}
	return err
}
