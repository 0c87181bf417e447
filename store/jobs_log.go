package store

import (
	"errors"
	"slices"
	"strconv"
	"time"

	"roost/config"
)

// logLength is how many entries of a job's log are kept.
const logLength = 200

// The outcomes of a due time that got no run.
const (
	Missed  Outcome = "missed"  // the gateway was not running
	Skipped Outcome = "skipped" // an earlier run was still going
)

// Firing is what a Job item carries beside its text.
type Firing struct {
	Due    time.Time `json:"due"`
	Late   bool      `json:"late,omitempty"`
	Manual bool      `json:"manual,omitempty"`
	// Retry counts the attempts before this one.
	Retry int `json:"retry,omitempty"`
	// Verbatim reports that the item's text is the output.
	Verbatim bool `json:"verbatim,omitempty"`
	// Checked is the digest of the check's output, once that is part of the item's text.
	Checked string `json:"checked,omitempty"`
}

// LogEntry says what became of a due time: it has either a Run or an Outcome.
type LogEntry struct {
	Firing
	Run     Seq     `json:"run,omitempty"`
	Outcome Outcome `json:"outcome,omitempty"`
	// More counts the due times right after this one that went the same way.
	More int `json:"more,omitempty"`
}

// OpenRun finds a run's item.
type OpenRun struct {
	Session SessionKey `json:"session"`
	ID      Seq        `json:"id"`
}

// OpenRuns lists a job's runs that are queued, going on or waiting to be retried.
func (tx *Tx) OpenRuns(job *ScheduledJob) []OpenRun {
	return slices.DeleteFunc(slices.Clone(job.Open), func(r OpenRun) bool { return !inboxTable.has(tx, keyOf(r.Session).at(r.ID)) })
}

// maxOpenRuns bounds a job that may overlap itself.
const maxOpenRuns = 100

// Busy reports that a job has no room for another run.
func (tx *Tx) Busy(job *ScheduledJob) bool {
	open := len(tx.OpenRuns(job))
	return open > 0 && !job.Overlap || open >= maxOpenRuns
}

func freshSession(agent config.AgentID, job string, run Seq) SessionKey {
	return SessionOf(agent, "job", job, strconv.FormatUint(uint64(run), 10))
}

// HasOwnSession reports a job's run whose session nothing else uses.
func (r Run) HasOwnSession() bool { return r.Session == freshSession(r.Agent, r.Job, r.ID) }

// QueueRun queues and logs a run, in a fresh session if the item has none. The caller stores the job.
func (tx *Tx) QueueRun(job *ScheduledJob, item Item) (entry LogEntry, err error) {
	if item.ID, err = tx.NextSeq(); err != nil {
		return entry, err
	}
	if item.Session == "" {
		item.Session = freshSession(item.Agent, item.Origin.Job, item.ID)
	}
	job.Open = append(tx.OpenRuns(job), OpenRun{item.Session, item.ID})
	entry = LogEntry{Firing: *item.Firing, Run: item.ID}
	return entry, errors.Join(tx.Enqueue(item), tx.Log(job, entry))
}

// Log adds to a job's log. Skips in a row share an entry. The caller stores the job.
func (tx *Tx) Log(job *ScheduledJob, entry LogEntry) error {
	if entry.Outcome == Skipped {
		last, _, err := jobLogTable.get(tx, keyOf(job.ID).at(job.Logged))
		if last.Outcome == Skipped || err != nil {
			return errors.Join(err, jobLogTable.edit(tx, keyOf(job.ID).at(job.Logged), func(e *LogEntry) { e.More++ }))
		}
	}
	job.Logged++
	return jobLogTable.put(tx, keyOf(job.ID).at(job.Logged), entry)
}

// JobLog lists the latest entries of a job's log, newest first.
func (tx *Tx) JobLog(id config.JobID, limit int) ([]LogEntry, error) {
	return jobLogTable.list(jobLogTable.before(tx, keyOf(id), Latest), limit, nil)
}

// TrimLog erases a job's oldest entries, with their runs and transcripts.
func (tx *Tx) TrimLog(job *ScheduledJob) error {
	return tx.trimLog(job, max(job.Logged, logLength)-logLength+1)
}

func (tx *Tx) trimLog(job *ScheduledJob, below Seq) error {
	var keys []key
	for k := range jobLogTable.before(tx, keyOf(job.ID), below) {
		keys = append(keys, slices.Clone(k))
	}
	open := tx.OpenRuns(job)
	for _, k := range keys {
		entry, _, err := jobLogTable.get(tx, k)
		if slices.ContainsFunc(open, func(r OpenRun) bool { return r.ID == entry.Run }) {
			continue
		}
		if err = errors.Join(err, tx.eraseRun(entry.Run), jobLogTable.delete(tx, k)); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) eraseRun(id Seq) error {
	root, found, err := tx.Run(id)
	if !found || err != nil {
		return err
	}
	children, err := tx.Tree(id)
	for _, run := range append(children, root) {
		if root.HasOwnSession() { // a lasting session may yet follow its tasks up
			err = errors.Join(err, tx.DeleteSession(run.Session))
		}
		err = errors.Join(err, runsTable.delete(tx, idKey(run.ID)))
	}
	return errors.Join(err, branchesTable.deleteAll(tx, branchesTable.under(tx, idKey(id))))
}
