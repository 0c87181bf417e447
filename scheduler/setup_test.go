package scheduler

import (
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"roost/config"
	"roost/store"
	"roost/store/kv/bolt"
)

// rig is a store, and a scheduler whose clock the test sets.
type rig struct {
	testing.TB
	*Scheduler
	file         string
	clock, began time.Time
	// slow leaves runs in the inbox. Otherwise they end at once.
	slow bool
}

func newRig(tb testing.TB, now time.Time) *rig {
	r := &rig{TB: tb, file: filepath.Join(tb.TempDir(), "store"), clock: now}
	r.open()
	tb.Cleanup(func() { r.check(r.store.Close()) })
	return r
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) open() {
	db, err := bolt.Open(r.file, bolt.Options{NoSync: true}) // a year takes tens of thousands of commits
	r.check(err)
	s, err := store.New(db, store.Options{})
	r.check(err)
	r.Scheduler, r.began = New(s, plainExecutor{}, slog.New(slog.DiscardHandler)), r.clock
	r.now = func() time.Time { return r.clock }
}

// plainExecutor makes bare items. Its runs begin only when a test says so.
type plainExecutor struct{ begun map[store.Seq]bool }

func (plainExecutor) Creator(_ *store.Tx, job store.JobTerms) store.Creator { return job.Creator }

func (plainExecutor) Item(_ *store.Tx, job store.JobTerms, request Request) (store.Item, error) {
	return store.Item{Kind: store.Job, Agent: "main", Text: request.Text, From: request.Payer, Firing: &request.Firing, Origin: store.Origin{Job: job.ID}}, nil
}

func (e plainExecutor) Begun(_ *store.Tx, item store.Item) (bool, error) {
	return e.begun[item.ID], nil
}

func (plainExecutor) Stop(tx *store.Tx, run store.OpenRun) error {
	return tx.Retire(run.Session, store.Item{Session: run.Session, ID: run.Run})
}

// answerRuns ends every queued run. Unlike EndRun it trims no log, so that a test can read a whole year's.
func answerRuns(tx *store.Tx) error {
	items, err := tx.OpenItems()
	if err != nil {
		return err
	}
	for _, item := range items {
		job, err := tx.Job(item.Origin.Job)
		if err != nil {
			return err
		}
		run, _ := takeOpenRun(job, item.ID)
		run.Outcome = store.Answered
		if err := errors.Join(tx.PutLogEntry(job.ID, run.LogEntry), tx.Retire(item.Session, item), tx.PutJob(job)); err != nil {
			return err
		}
	}
	return nil
}

// restartAfter has the gateway be down for a while.
func (r *rig) restartAfter(outage time.Duration) {
	r.check(r.store.Close())
	r.clock = r.clock.Add(outage)
	r.open()
}

// runUntil serves each alarm on the dot.
func (r *rig) runUntil(end time.Time) {
	for {
		next, err := r.step(r.began)
		r.check(err)
		if !r.slow && next.Equal(r.clock) {
			r.check(r.store.Update(answerRuns))
		}
		if next.IsZero() || next.After(end) {
			r.clock = end
			return
		}
		r.clock = next
	}
}

func (r *rig) runFor(d time.Duration) { r.runUntil(r.clock.Add(d)) }

func (r *rig) add(id config.JobID, schedule config.Schedule, changes ...func(*store.ScheduledJob)) {
	r.Helper()
	job := &store.ScheduledJob{JobTerms: store.JobTerms{
		ID: id, Created: r.clock, JobSpec: config.JobSpec{Schedule: schedule, CatchUp: config.Duration(time.Hour)},
	}}
	for _, change := range changes {
		change(job)
	}
	r.check(schedule.Check())
	r.check(reschedule(job, r.clock))
	r.check(r.store.Update(func(tx *store.Tx) error { return tx.PutJob(job) }))
}

// entries lists a job's log, oldest first.
func (r *rig) entries(id config.JobID) []store.LogEntry {
	entries, err := store.Read(r.store, func(tx *store.Tx) ([]store.LogEntry, error) {
		job, err := tx.Job(id)
		if job == nil {
			return nil, err
		}
		return tx.JobLog(job, -1)
	})
	r.check(err)
	slices.Reverse(entries)
	return entries
}

func utc(text string) time.Time {
	t, err := time.Parse("2006-01-02 15:04", text)
	if err != nil {
		panic(err)
	}
	return t
}
