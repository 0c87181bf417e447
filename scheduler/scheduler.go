// Package scheduler owns the state of jobs: when each is due, whether it is paused or failing,
// and which of its runs are open. It claims each due time exactly once. It knows nothing of
// models or chats: what a run does is up to an Executor.
//
// A job changes only through the Scheduler's transitions. Each takes a job that was read in
// the same transaction, updates that value, and stores it. One that refuses has written nothing.
package scheduler

import (
	"context"
	"log/slog"
	"time"

	"roost/store"
)

const (
	// longestSleep bounds the harm of a suspend or a clock jump, neither of which a timer notices.
	longestSleep = 20 * time.Second
	// errorPause is how long the scheduler waits after the store has failed.
	errorPause = time.Second
	// wrongClock is how far the clock must go back for its earlier readings to count as mistakes.
	wrongClock = 24 * time.Hour
)

// Executor carries out runs. Its methods are called inside transactions, and do no I/O.
type Executor interface {
	// Creator returns a job's creator under their present name, whose budget pays for the run.
	Creator(*store.Tx, store.JobTerms) store.Creator
	// Item builds the inbox item for a run. An item without a session gets a fresh one.
	Item(*store.Tx, store.JobTerms, Request) (store.Item, error)
	// Begun reports whether work on a queued item has started.
	Begun(*store.Tx, store.Item) (bool, error)
	// Stop ends an open run of a job that has been deleted.
	Stop(*store.Tx, store.OpenRun) error
}

// Request asks for one run of a job.
type Request struct {
	Firing store.Firing
	// Payer is whose budget the run counts against.
	Payer store.Requester
	// Text is the prompt, or the text to send.
	Text string
	// Delivery identifies a webhook's request, if its sender gave it an id.
	Delivery string
}

// Scheduler serves all of a store's jobs with one timer. It keeps none of them in memory.
type Scheduler struct {
	store    *store.Store
	executor Executor
	log      *slog.Logger
	now      func() time.Time
}

// New makes a Scheduler. Its transitions work at once, but no job falls due until Run.
func New(s *store.Store, executor Executor, log *slog.Logger) *Scheduler {
	return &Scheduler{store: s, executor: executor, log: log, now: time.Now}
}

// Run claims due times until ctx ends.
func (s *Scheduler) Run(ctx context.Context) {
	started := s.wallClock()
	for ctx.Err() == nil {
		changed := s.store.Signal(store.JobsChanged).Next()
		var alarm <-chan time.Time
		next, err := s.step(started)
		if err != nil {
			s.log.Error("could not start the jobs that are due", "error", err)
			alarm = time.After(errorPause)
		} else if !next.IsZero() {
			alarm = time.After(min(next.Sub(s.now()), longestSleep))
		}
		select {
		case <-alarm:
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// wallClock drops the monotonic reading, which stands still while the machine sleeps.
func (s *Scheduler) wallClock() time.Time { return s.now().Round(0) }

// step claims one batch of jobs if any is due. It returns when to look again, or zero for never.
func (s *Scheduler) step(started time.Time) (time.Time, error) {
	var (
		now       = s.wallClock()
		alarms    []store.Alarm
		lastClaim time.Time
	)
	err := s.store.View(func(tx *store.Tx) error {
		var err error
		alarms = tx.Alarms(now, 1)
		lastClaim, err = tx.LastClaim()
		return err
	})
	if err != nil || len(alarms) == 0 {
		return time.Time{}, err
	}
	if lastClaim.Sub(now) > wrongClock {
		return now, s.store.Update(func(tx *store.Tx) error { return rewind(tx, now) })
	}
	if alarms[0].At.After(now) {
		return alarms[0].At, nil
	}
	return now, s.store.Update(func(tx *store.Tx) error {
		b := batch{scheduler: s, tx: tx, now: now, started: servingSince(tx, started), zones: zones{}}
		return b.claimAll()
	})
}

// servingSince is since when some process has been there to claim due times: this one, or a node that started earlier.
func servingSince(tx *store.Tx, started time.Time) time.Time {
	nodes, _ := tx.Cluster().Nodes() // a failure is left in tx
	for _, node := range nodes {
		if node.Serving && node.Started.Before(started) {
			started = node.Started
		}
	}
	return started
}

// rewind reschedules the repeating jobs that a wrong clock has left in the future.
func rewind(tx *store.Tx, now time.Time) error {
	jobs, err := tx.Jobs(store.AllJobs, -1, func(job *store.ScheduledJob) bool {
		// If the clock now reads earlier than a job's creation, it is the present reading that is wrong.
		return !job.Once() && job.Next.After(now) && job.Created.Before(now)
	})
	if err != nil {
		return err
	}
	for _, job := range jobs {
		if err := reschedule(job, now); err != nil {
			continue // the job is paused with this error when it falls due
		}
		if err := tx.PutJob(job); err != nil {
			return err
		}
	}
	return tx.SetLastClaim(now)
}
