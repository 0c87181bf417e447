package scheduler

import (
	"reflect"
	"strconv"
	"time"

	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// Add stores a new job. One without a name gets a number.
func (s *Scheduler) Add(tx *store.Tx, terms store.JobTerms) (*store.ScheduledJob, error) {
	job, err := Preview(store.ScheduledJob{}, terms, tx.Now())
	if err != nil {
		return nil, err
	}
	if job.ID == "" {
		number, err := tx.NextSeq()
		if err != nil {
			return nil, err
		}
		job.ID = config.JobID(strconv.FormatUint(uint64(number), 10))
	}
	return &job, s.saveTerms(tx, &job)
}

// Change gives a job new terms. If the schedule stays the same, so does the next due time.
// A run that has begun keeps the old terms, and one that still waits gets the new ones.
func (s *Scheduler) Change(tx *store.Tx, job *store.ScheduledJob, terms store.JobTerms) error {
	if err := setTerms(job, terms, tx.Now()); err != nil {
		return err
	}
	return s.saveTerms(tx, job)
}

// Restore gives a job the terms that it once had, and brings it back if it has been removed, though without its log.
// A repeating job skips the times that have passed since, and a finished one stays finished.
func (s *Scheduler) Restore(tx *store.Tx, earlier store.ScheduledJob) error {
	job, err := tx.Job(earlier.ID)
	if err != nil {
		return err
	}
	if job == nil {
		job = &store.ScheduledJob{Paused: earlier.Paused, Served: earlier.Served}
	}
	rescheduled := job.Schedule != earlier.Schedule
	if err := setTerms(job, earlier.JobTerms, tx.Now()); err != nil {
		return err
	}
	if rescheduled && (Finished(&earlier) || earlier.Next.After(tx.Now())) {
		job.Next = earlier.Next
		job.Expires = earlier.Expires
	}
	return s.saveTerms(tx, job)
}

// Preview returns a job as Change would leave it, so that the result can be judged before
// anything is written. With the zero job it previews Add.
func Preview(job store.ScheduledJob, terms store.JobTerms, now time.Time) (store.ScheduledJob, error) {
	err := setTerms(&job, terms, now)
	return job, err
}

// Pause keeps a job from falling due. A job that is already paused keeps its first reason.
func (s *Scheduler) Pause(tx *store.Tx, job *store.ScheduledJob, reason string) error {
	if job.Paused == "" {
		job.Paused = reason
	}
	return s.save(tx, job)
}

// Resume ends a pause. A repeating job skips the times that fell in the pause; a one-shot job runs late.
func (s *Scheduler) Resume(tx *store.Tx, job *store.ScheduledJob) error {
	if job.Paused == disabledInConfig {
		return invalid.Errorf("job %s cannot be resumed: %s", job.ID, disabledInConfig)
	}
	if err := unpause(job, tx.Now()); err != nil {
		return err
	}
	return s.save(tx, job)
}

// SetUndelivered records whether the job's latest output failed to reach its destination.
func (s *Scheduler) SetUndelivered(tx *store.Tx, job *store.ScheduledJob, undelivered bool) error {
	job.Undelivered = undelivered
	return s.save(tx, job)
}

// Remove erases a job with its log, and stops its open runs.
func (s *Scheduler) Remove(tx *store.Tx, job *store.ScheduledJob) error {
	// The job goes first, so that the runs find nothing to report their end to.
	if err := tx.DeleteJob(job); err != nil {
		return err
	}
	for _, run := range job.Open {
		if err := s.executor.Stop(tx, run); err != nil {
			return err
		}
	}
	return nil
}

// EraseOffline deletes a person's jobs from a store that no scheduler serves, so it has no runs to stop.
func EraseOffline(tx *store.Tx, person store.Person) error {
	jobs, err := tx.Jobs(store.AllJobs, -1, person.HasJob)
	if err != nil {
		return err
	}
	for _, job := range jobs {
		if err := tx.DeleteJob(job); err != nil {
			return err
		}
	}
	return nil
}

// saveTerms is save for a job whose terms were set. A page that has not been read yet is read at once,
// or a change before the first due time would go unnoticed.
func (s *Scheduler) saveTerms(tx *store.Tx, job *store.ScheduledJob) error {
	if job.Watch != "" && job.Checked == "" && job.Paused == "" && !job.Busy() {
		return s.RunNow(tx, job)
	}
	return s.save(tx, job)
}

// save ends a transition: it brings the waiting runs up to date, stores the job and resets the timer.
func (s *Scheduler) save(tx *store.Tx, job *store.ScheduledJob) error {
	if err := s.replaceOutdatedRuns(tx, job); err != nil {
		return err
	}
	tx.Raise(store.JobsChanged)
	return tx.PutJob(job)
}

// Finished reports whether a job is a one-shot job whose time has been claimed.
func Finished(job *store.ScheduledJob) bool { return job.Once() && job.Next.IsZero() }

func setTerms(job *store.ScheduledJob, terms store.JobTerms, now time.Time) error {
	before := *job
	job.JobTerms = terms
	newCheck := before.Check != terms.Check || before.Watch != terms.Watch
	if newCheck {
		job.Checked = ""
		job.FailedChecks = 0
	}
	if !reflect.DeepEqual(before.Work, terms.Work) || before.To != terms.To || before.Recipient != terms.Recipient || newCheck || before.At != terms.At {
		job.Revision++
	}
	if before.Schedule == terms.Schedule {
		return nil
	}
	if err := reschedule(job, now); err != nil {
		return err
	}
	// Another spelling of the same moment, or another zone, does not bring a finished job back.
	sameMoment := job.Next.Equal(job.Served)
	stillPast := before.At == terms.At && job.Next.Before(now)
	if Finished(&before) && job.Once() && (sameMoment || stillPast) {
		job.Next = time.Time{}
		job.Expires = before.Expires
	}
	return nil
}

// reschedule starts a job's schedule afresh from now. The time of a one-shot job may have passed.
func reschedule(job *store.ScheduledJob, now time.Time) error {
	t, err := zones{}.timetable(job.Schedule)
	if err != nil {
		return invalid.Wrap(err)
	}
	next, err := t.first(now)
	if err != nil {
		return invalid.Wrap(err)
	}
	job.Next = next
	job.Expires = time.Time{}
	return nil
}

func unpause(job *store.ScheduledJob, now time.Time) error {
	if job.Paused == "" {
		return nil
	}
	job.Paused = ""
	if !job.Once() && job.Next.Before(now) {
		return reschedule(job, now)
	}
	return nil
}
