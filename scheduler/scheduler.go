// Package scheduler knows when jobs are due, and claims each due time exactly once.
// What a run is, it leaves to its caller.
package scheduler

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"roost/store"
)

const (
	// longestSleep bounds the harm of a suspend or a clock jump, neither of which a timer notices.
	longestSleep = 20 * time.Second
	// claimBatch bounds how long other writers wait for the store.
	claimBatch = 1000
	// wrongClock is how far the clock must go back for its earlier readings to count as mistakes.
	wrongClock = 24 * time.Hour
)

// Start queues a job's run, in the transaction that claims its due time. The scheduler stores the job.
type Start func(*store.Tx, *store.ScheduledJob, store.Firing) error

// Scheduler serves all of a store's jobs with one timer. It keeps none of them in memory.
type Scheduler struct {
	store *store.Store
	start Start
	log   *slog.Logger
	now   func() time.Time
	woken chan struct{}
}

// New makes a Scheduler, which does nothing until Run.
func New(s *store.Store, start Start, log *slog.Logger) *Scheduler {
	return &Scheduler{store: s, start: start, log: log, now: time.Now, woken: make(chan struct{}, 1)}
}

// Wake says that a job has changed. It does not block.
func (s *Scheduler) Wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

// Run claims due times until ctx ends.
func (s *Scheduler) Run(ctx context.Context) {
	for began := s.now().Round(0); ctx.Err() == nil; {
		var alarm <-chan time.Time
		if next, err := s.serve(began); err != nil {
			s.log.Error("could not start the jobs that are due", "error", err)
			alarm = time.After(time.Second)
		} else if !next.IsZero() {
			alarm = time.After(min(next.Sub(s.now()), longestSleep))
		}
		select {
		case <-alarm:
		case <-s.woken:
		case <-ctx.Done():
		}
	}
}

// serve claims one batch if any is due, and returns when to look again: zero for never.
func (s *Scheduler) serve(began time.Time) (time.Time, error) {
	var (
		now       = s.now().Round(0)
		first     []store.Alarm
		lastClaim time.Time
	)
	err := s.store.View(func(tx *store.Tx) (err error) {
		first = tx.Alarms(now, 1)
		lastClaim, err = tx.LastClaim()
		return err
	})
	switch {
	case len(first) == 0 || err != nil:
		return time.Time{}, err
	case lastClaim.Sub(now) > wrongClock:
		return now, s.store.Update(func(tx *store.Tx) error { return rewind(tx, now) })
	case first[0].At.After(now):
		return first[0].At, nil
	}
	return now, s.store.Update(func(tx *store.Tx) error {
		return batch{tx: tx, start: s.start, now: now, began: began, zones: zones{}}.claim()
	})
}

// rewind brings repeating jobs back from a future in which a wrong clock has left them.
func rewind(tx *store.Tx, now time.Time) error {
	// If now is before a job was made, it is now that is wrong.
	jobs, err := tx.Jobs(store.AllJobs, -1, func(j *store.ScheduledJob) bool { return j.At == "" && j.Next.After(now) && j.Created.Before(now) })
	for _, job := range jobs {
		if Plan(job, now) == nil {
			err = errors.Join(err, tx.PutJob(job))
		}
	}
	return errors.Join(err, tx.SetLastClaim(now))
}
