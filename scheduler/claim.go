package scheduler

import (
	"errors"
	"time"

	"roost/store"
)

const (
	// onTime is how long after its due time a running gateway may start a job without that being late.
	onTime = time.Minute
	// afterlife is how long a finished job can still be looked at, or moved to a new time.
	afterlife = 30 * 24 * time.Hour
	// Of the due times that one outage passes over, the last mostListed get an entry
	// each and the rest share one, in which mostCounted are counted.
	mostListed  = 100
	mostCounted = 100_000
)

// batch is one transaction's claims.
type batch struct {
	tx    *store.Tx
	start Start
	// began is when the scheduler started to run.
	now, began time.Time
	zones      zones
}

func (b batch) claim() error {
	for _, alarm := range b.tx.Alarms(b.now, claimBatch) {
		if alarm.At.After(b.now) { // it has been moved since the scheduler looked
			break
		}
		job, err := b.tx.Job(alarm.Job)
		switch {
		case err != nil:
		case job.Next.IsZero():
			err = b.tx.DeleteJob(job)
		default:
			err = errors.Join(b.serve(job), b.tx.PutJob(job))
		}
		if err != nil {
			return err
		}
	}
	return b.tx.SetLastClaim(b.now)
}

// serve accounts for each of a job's due times up to now. Only the last of them can run.
func (b batch) serve(job *store.ScheduledJob) error {
	t, unfit := b.zones.timetable(job.Schedule)
	if unfit != nil { // one such job must not hold up the rest
		job.Paused = unfit.Error()
		return nil //nolint:nilerr // the job reports it
	}
	due, err := b.catchUp(job, t)
	if job.Next.IsZero() && !job.Source.InFile() {
		job.Expires = b.now.Add(afterlife)
	}
	if err != nil || job.At == "" && due.Equal(job.Served) { // the clock was set back over it
		return err
	}
	job.Served = due
	delay := b.now.Sub(due)
	firing := store.Firing{Due: due, Late: delay > onTime || due.Before(b.began)}
	switch {
	case job.At == "" && firing.Late && (delay > job.CatchUp.Std() || !t.active(b.now)):
		return b.tx.Log(job, passed(due, store.Missed))
	case job.At == "" && job.Busy():
		return b.tx.Log(job, passed(due, store.Skipped))
	}
	return b.start(b.tx, job, firing)
}

// catchUp moves a job's next time past now. It returns the last due time, and logs those before it as missed.
func (b batch) catchUp(job *store.ScheduledJob, t timetable) (last time.Time, err error) {
	first, count := job.Next, 0
	var latest []time.Time
	for ; !job.Next.IsZero() && job.Next.UnixMilli() <= b.now.UnixMilli(); job.Next = t.after(job.Next) {
		if count++; count == mostCounted {
			if recent := t.after(b.now.Add(-job.CatchUp.Std())); recent.After(job.Next) && recent.Before(b.now) {
				job.Next = recent
			}
		}
		latest = append(latest[max(0, len(latest)-mostListed):], job.Next)
	}
	if unlisted := count - len(latest); unlisted > 0 {
		entry := passed(first, store.Missed)
		entry.More = unlisted - 1
		err = b.tx.Log(job, entry)
	}
	for _, due := range latest[:len(latest)-1] {
		err = errors.Join(err, b.tx.Log(job, passed(due, store.Missed)))
	}
	return latest[len(latest)-1], err
}

func passed(due time.Time, why store.Outcome) store.LogEntry {
	return store.LogEntry{Firing: store.Firing{Due: due}, Outcome: why}
}
