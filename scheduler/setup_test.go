package scheduler

import (
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"roost/config"
	"roost/store"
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
	r := &rig{TB: tb, file: filepath.Join(quickDir(tb), "store"), clock: now}
	r.open()
	tb.Cleanup(func() { r.check(r.store.Close()) })
	return r
}

// quickDir is in memory where that can be had: a year takes over ten thousand commits.
func quickDir(tb testing.TB) string {
	dir, err := os.MkdirTemp("/dev/shm", "roost")
	if err != nil {
		return tb.TempDir()
	}
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) open() {
	s, err := store.Open(r.file)
	r.check(err)
	r.Scheduler, r.began = New(s, r.queue, slog.New(slog.DiscardHandler)), r.clock
	r.now = func() time.Time { return r.clock }
}

func (r *rig) queue(tx *store.Tx, job *store.ScheduledJob, firing store.Firing) error {
	if !r.slow {
		return tx.Log(job, store.LogEntry{Firing: firing, Outcome: store.Answered})
	}
	_, err := tx.QueueRun(job, store.Item{Kind: store.Job, Agent: "main", Firing: &firing, Origin: store.Origin{Job: job.ID}})
	return err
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
		next, err := r.serve(r.began)
		if r.check(err); next.IsZero() || next.After(end) {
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
	r.check(Plan(job, r.clock))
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
