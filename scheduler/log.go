package scheduler

import (
	"time"

	"roost/store"
)

// logLength is how many entries of a job's log are kept.
const logLength = 200

// logMissed records a due time that passed in an outage, and how many more followed it.
func logMissed(tx *store.Tx, job *store.ScheduledJob, due time.Time, more int) error {
	job.Logged++
	entry := store.LogEntry{Position: job.Logged, Firing: store.Firing{Due: due}, Outcome: store.Missed, More: more}
	return tx.PutLogEntry(job.ID, entry)
}

// logSkipped records a due time at which an earlier run was still open. Skips in a row share an entry.
func logSkipped(tx *store.Tx, job *store.ScheduledJob, due time.Time) error {
	last, err := tx.LogEntry(job.ID, job.Logged)
	if err != nil {
		return err
	}
	if last.Outcome == store.Skipped {
		last.More++
		return tx.PutLogEntry(job.ID, last)
	}
	job.Logged++
	entry := store.LogEntry{Position: job.Logged, Firing: store.Firing{Due: due}, Outcome: store.Skipped}
	return tx.PutLogEntry(job.ID, entry)
}

// closeRun moves an open run to the log, and erases the oldest entries with their runs and transcripts.
func closeRun(tx *store.Tx, job *store.ScheduledJob, id store.Seq) error {
	oldestKept := max(job.Logged, logLength) - logLength + 1
	if err := tx.TrimLog(job.ID, oldestKept); err != nil {
		return err
	}
	run, found := takeOpenRun(job, id)
	if !found {
		return nil
	}
	return tx.PutLogEntry(job.ID, run.LogEntry)
}
