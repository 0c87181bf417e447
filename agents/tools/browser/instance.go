package browser

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"roost/agents/tools/browser/chromium"
	"roost/agents/tools/web"
	"roost/config"
	"roost/store"
)

// maxTabs is how many conversations keep a page open in one browser.
const maxTabs = 5

var errCannotStart = errors.New("the browser could not start; `roost doctor` tells the operator why")

// instance is the browser of one profile, with its proxy. The goroutine in run starts and ends both.
type instance struct {
	config *config.Config
	owner  profile
	dir    profileDir
	// life ends, with the reason, when the browser is to close. gone is closed once it has.
	life context.Context
	stop context.CancelCauseFunc
	gone chan struct{}
	// turn is held by whoever drives the browser. It guards browser and trimmed.
	turn    chan struct{}
	browser *chromium.Browser
	trimmed bool

	// The pool's lock guards these.
	users    int
	lastUsed time.Time
	idle     *time.Timer
	// wanted reports that another node waits for the profile.
	wanted bool

	mu   sync.Mutex
	tabs map[store.SessionKey]*tab
	// failures say, by host, why the proxy could not connect.
	failures map[string]error
}

// tab is one conversation's page.
type tab struct {
	*chromium.Tab
	lastUsed time.Time
	// seen is the page as it was after the step before.
	seen   chromium.Outline
	unseen []unseen
}

// newInstance leaves the turn to run, which passes it on once the browser has started.
func newInstance(c *config.Config, owner profile) *instance {
	in := &instance{
		config: c, owner: owner, dir: owner.dir(c.Home), gone: make(chan struct{}), turn: make(chan struct{}, 1),
		tabs: map[store.SessionKey]*tab{}, failures: map[string]error{},
	}
	in.life, in.stop = context.WithCancelCause(context.Background())
	in.turn <- struct{}{}
	return in
}

func (in *instance) run(s *store.Store, find func() (string, error)) error {
	defer in.stop(errCannotStart) // unless there is a reason already
	program, err := find()
	if err != nil {
		return err
	}
	unlock, err := lock(in.life, s, in.dir)
	if in.life.Err() != nil && err != nil {
		return nil
	}
	if errors.Is(err, errOpenElsewhere) {
		in.stop(err)
	}
	if err != nil {
		return err
	}
	defer unlock()
	in.trimmed, err = in.dir.tidy()
	if err != nil {
		return err
	}
	proxy, err := web.StartProxy(in.config, in.noteFailure)
	if err != nil {
		return err
	}
	defer proxy.Close()
	ctx, cancel := context.WithTimeout(in.life, time.Minute)
	defer cancel()
	in.browser, err = chromium.Launch(ctx, launchOptions(in.config, program, in.dir, proxy.Port()))
	if err != nil {
		return errors.Join(err, in.cleanUp())
	}
	if err := in.enrolSignIns(ctx); err != nil {
		return errors.Join(err, in.browser.Close(), in.cleanUp())
	}
	<-in.turn

	var crash error
	select {
	case <-in.life.Done():
	case <-in.browser.Exited():
		crash = in.browser.Explain(chromium.ErrClosed)
		in.stop(crash)
	}
	in.turn <- struct{}{}
	closeErr := in.browser.Close()
	return errors.Join(crash, closeErr, in.cleanUp())
}

func (in *instance) cleanUp() error {
	if in.owner.only != "" {
		return in.dir.remove()
	}
	return os.RemoveAll(in.dir.scratch())
}

// drive runs a step on a conversation's tab, once no other step is running in the browser.
func (in *instance) drive(ctx context.Context, session store.SessionKey, step func(context.Context, *tab) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(in.life, func() { cancel(context.Cause(in.life)) })()
	select {
	case in.turn <- struct{}{}:
		defer func() { <-in.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	_ = os.Chtimes(string(in.dir), time.Time{}, time.Now()) // at worst, retention counts from the browser's start
	return in.browser.Explain(step(ctx, in.tabFor(session)))
}

// tabFor makes a tab if need be, in place of the one that has been unused for longest.
func (in *instance) tabFor(session store.SessionKey) *tab {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.tabs[session] == nil {
		if len(in.tabs) == maxTabs {
			oldest := slices.MinFunc(slices.Collect(maps.Keys(in.tabs)), func(a, b store.SessionKey) int {
				return in.tabs[a].lastUsed.Compare(in.tabs[b].lastUsed)
			})
			in.tabs[oldest].Close()
			delete(in.tabs, oldest)
		}
		in.tabs[session] = &tab{Tab: in.browser.NewTab()}
	}
	in.tabs[session].lastUsed = time.Now()
	return in.tabs[session]
}

func (in *instance) closeTab(session store.SessionKey) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.tabs[session].Close()
	delete(in.tabs, session)
}

func (in *instance) hasTabs() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return len(in.tabs) > 0
}

// tabOf is a conversation's tab, or nil.
func (in *instance) tabOf(session store.SessionKey) *tab {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.tabs[session]
}

func (in *instance) noteFailure(host string, err error) {
	const mostKept = 200
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.failures) == mostKept {
		clear(in.failures) // the latest is the one that may explain a page
	}
	in.failures[host] = err
}

// takeFailures returns the proxy's failures since it was last called.
func (in *instance) takeFailures() map[string]error {
	in.mu.Lock()
	defer in.mu.Unlock()
	failures := in.failures
	in.failures = map[string]error{}
	return failures
}

// takeNotes is for the holder of the turn.
func (in *instance) takeNotes() []string {
	if !in.trimmed {
		return nil
	}
	in.trimmed = false
	return []string{fmt.Sprintf("Sites had stored over %d MiB in this browser, so all but the cookies was deleted.", maxProfileMB)}
}
