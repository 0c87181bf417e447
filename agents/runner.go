// Package agents runs turns: it takes a session's next items, calls the model and its
// tools, and records each step that would be costly or unsafe to repeat.
package agents

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"roost/agents/model"
	"roost/agents/tools"
	"roost/config"
	"roost/store"
)

// Runner runs the turns of all agents.
type Runner struct {
	store *store.Store
	parts Wiring
	log   *slog.Logger
	made  time.Time
	setup atomic.Pointer[setup]
	// unwritable is set once the store could not even record a failure, as on a full disk.
	unwritable atomic.Bool
	dock       dock

	mu      sync.Mutex
	running map[store.SessionKey]*activity
}

// setup is what a reload replaces. A turn picks up the new one at its next step.
type setup struct {
	config *config.Config
	models *model.Pool
}

// NewRunner makes a Runner, which needs Wire and Configure before it runs anything.
func NewRunner(s *store.Store, log *slog.Logger) *Runner {
	return &Runner{store: s, log: log, made: time.Now(), running: map[store.SessionKey]*activity{}}
}

// Wire closes the one cycle among the gateway's parts: delegation, teams and jobs stop turns,
// so they are built on the Runner, and ending a turn calls on them in its turn.
func (r *Runner) Wire(parts Wiring) { r.parts = parts }

// Configure puts a config in force.
func (r *Runner) Configure(c *config.Config) {
	next := &setup{config: c}
	// A pool counts the requests in flight, so it is kept where it can be.
	if last := r.setup.Load(); last != nil && reflect.DeepEqual(last.config.Models, c.Models) {
		next.models = last.models
	} else {
		next.models = model.NewPool(c.Models)
	}
	r.setup.Store(next)
}

// Tools is all the tools that exist.
func (r *Runner) Tools() tools.Box { return r.parts.Tools }

// Models is the pool of the config in force.
func (r *Runner) Models() *model.Pool { return r.setup.Load().models }

// Advance does a session's next piece of work, and must not run twice at once for one
// session. If that parks a turn with a deadline, it returns the time to be called again.
// If ctx ends, the work stays in the store. After an error, call it again later.
func (r *Runner) Advance(ctx context.Context, session store.SessionKey) (again time.Time, err error) {
	ctx = r.begin(ctx, session)
	defer r.finish(session)
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		switch {
		case errors.Is(err, store.ErrTurnOver), ctx.Err() != nil:
			err = nil
		case err != nil:
			if uncounted := r.store.Update(func(tx *store.Tx) error { return tx.CountFailure(session) }); uncounted != nil {
				r.unwritable.Store(true)
				err = errors.Join(err, uncounted)
			}
		}
	}()

	// No budget would count a model call that cannot be recorded, so none is made until a write succeeds.
	if r.unwritable.Load() {
		if _, err := store.Write(r.store, (*store.Tx).NextSeq); err != nil {
			return time.Time{}, err
		}
		r.unwritable.Store(false)
	}
	w, err := store.Read(r.store, func(tx *store.Tx) (*work, error) { return findWork(tx, session) })
	if err != nil {
		return time.Time{}, err
	}
	if w.turn == nil && !w.needsTidying() {
		return w.heldUntil, nil
	}
	if w.turn == nil {
		return time.Time{}, r.store.Update(w.tidy)
	}
	r.claim(w.turn)
	t := r.newTurn(w.turn)
	defer t.accountForLeftovers()
	if t.Items[0].Suspect() {
		return t.advanceAlone(ctx, w)
	}
	return t.advance(ctx, w)
}
