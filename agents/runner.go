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
	"sync/atomic"
	"time"

	"roost/agents/documents"
	"roost/agents/model"
	"roost/agents/picture"
	"roost/agents/tools"
	"roost/config"
	"roost/store"
)

// Runner runs the turns of all agents.
type Runner struct {
	store   *store.Store
	parts   Wiring
	log     *slog.Logger
	started time.Time
	setup   atomic.Pointer[setup]
	// unwritable is set once the store could not even record a failure, as on a full disk.
	unwritable atomic.Bool
	quarantine quarantine
	inFlight   inFlight
	lessons    lessons
	documents  documents.Reader
	pictures   *picture.Scaler
}

// setup is what a reload replaces. A turn picks up the new one at its next step.
type setup struct {
	config *config.Config
	models *model.Pool
}

// NewRunner makes a Runner, which needs Wire and Configure before it runs anything.
func NewRunner(s *store.Store, log *slog.Logger) *Runner {
	return &Runner{store: s, log: log, started: time.Now(), pictures: picture.NewScaler(), inFlight: inFlight{sessions: map[store.SessionKey]*flight{}}}
}

// Wire closes the one cycle among the gateway's parts: delegation, teams and jobs stop turns,
// so they are built on the Runner, and the Runner calls them when a turn ends.
func (r *Runner) Wire(parts Wiring) { r.parts = parts }

// Configure puts a config in force.
func (r *Runner) Configure(c *config.Config) {
	next := &setup{config: c}
	// A pool counts the requests in flight, so it is kept where it can be.
	if last := r.setup.Load(); last != nil && reflect.DeepEqual(last.config.Models, c.Models) {
		next.models = last.models
	} else {
		next.models = model.NewPool(c.Models)
		next.models.RememberIn(r.store, r.log)
	}
	r.setup.Store(next)
}

// Tools is all the tools that exist.
func (r *Runner) Tools() tools.Box { return r.parts.Tools }

// Models is the pool of the config in force.
func (r *Runner) Models() *model.Pool { return r.setup.Load().models }

// Pictures is the one Scaler that all turns share.
func (r *Runner) Pictures() *picture.Scaler { return r.pictures }

// Advance does a session's next piece of work, and must not run twice at once for one session.
// It returns when to be called again, or zero if the store's next wake-up is soon enough.
// If ctx ends, the work stays in the store. After an error, call it again later.
func (r *Runner) Advance(ctx context.Context, session store.SessionKey) (again time.Time, err error) {
	stoppable := r.inFlight.begin(ctx, session)
	defer r.inFlight.end(session)

	again, err = r.advance(stoppable, session)
	if ctx.Err() != nil {
		return again, nil // a shutdown is not the item's failure
	}
	if stoppable.Err() != nil {
		// A stop interrupted the turn. Other items may be waiting, and nothing else would wake the session for them.
		return time.Now(), nil
	}
	if err == nil || errors.Is(err, store.ErrTurnOver) {
		return again, nil
	}
	if countErr := r.store.Update(func(tx *store.Tx) error { return tx.CountFailure(session) }); countErr != nil {
		r.unwritable.Store(true)
		return time.Time{}, errors.Join(err, countErr)
	}
	return time.Time{}, err
}

func (r *Runner) advance(ctx context.Context, session store.SessionKey) (again time.Time, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if err := r.checkWritable(); err != nil {
		return time.Time{}, err
	}
	w, err := store.Read(r.store, func(tx *store.Tx) (*work, error) { return findWork(tx, session) })
	if err != nil {
		return time.Time{}, err
	}
	if w.turn == nil && w.hasChores() {
		return time.Time{}, r.store.Update(w.doChores)
	}
	if w.turn == nil {
		return w.heldUntil, nil
	}
	r.inFlight.claim(w.turn)
	t := r.newTurn(w.turn)
	defer t.saveUnrecordedSpending()
	if t.Items[0].Quarantined() {
		return r.runQuarantined(ctx, t, w)
	}
	return t.run(ctx, w)
}

// checkWritable holds work back after a write has failed, until one succeeds: no budget would count a model call that cannot be recorded.
func (r *Runner) checkWritable() error {
	if !r.unwritable.Load() {
		return nil
	}
	if _, err := store.Write(r.store, (*store.Tx).NextSeq); err != nil {
		return err
	}
	r.unwritable.Store(false)
	return nil
}
