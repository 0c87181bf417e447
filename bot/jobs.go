package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"roost/config"
	"roost/scheduler"
	"roost/store"
)

// JobTimeLayout is how people are shown a time in a job's zone.
const JobTimeLayout = "Mon 2006-01-02 15:04 MST"

// JobState is where a job stands.
type JobState string

// The states.
const (
	JobActive  JobState = "active"
	JobRunning JobState = "running"
	JobFailing JobState = "failing"
	JobPaused  JobState = "paused"
	JobDone    JobState = "done"
)

// JobInfo describes a job or a webhook.
type JobInfo struct {
	store.JobTerms
	State JobState `json:"state"`
	// Paused is the reason, while it is paused.
	Paused string `json:"paused,omitempty"`
	// Next holds its next few due times.
	Next []time.Time `json:"next"`
	Last *JobRun     `json:"last,omitempty"`
	// Warnings say why it may not do what was meant.
	Warnings []string `json:"warnings,omitempty"`
}

// JobRun is what became of a due time.
type JobRun struct {
	Job config.JobID `json:"job"`
	// ID is the run's, as traces know it. A time that was missed or skipped has none.
	ID     store.Seq `json:"id,omitempty"`
	Due    time.Time `json:"due"`
	Late   bool      `json:"late,omitempty"`
	Manual bool      `json:"manual,omitempty"`
	Retry  int       `json:"retry,omitempty"`
	// More counts the due times right after this one that went the same way.
	More     int            `json:"more,omitempty"`
	Started  time.Time      `json:"started,omitzero"`
	Ended    time.Time      `json:"ended,omitzero"`
	Outcome  store.Outcome  `json:"outcome"`
	Cause    string         `json:"cause,omitempty"`
	Usage    store.Usage    `json:"usage"` // with all that it delegated
	Output   string         `json:"output,omitempty"`
	Delivery store.Delivery `json:"delivery,omitzero"`
}

// Pending is the outcome shown for a run that has not ended.
const Pending store.Outcome = "pending"

func jobRuns(tx *store.Tx, job *store.ScheduledJob, limit int) ([]JobRun, error) {
	entries, err := tx.JobLog(job, limit)
	runs := make([]JobRun, len(entries))
	for i, e := range entries {
		run, _, unread := tx.Run(e.Run)
		children, unlisted := tx.Tree(e.Run)
		for _, child := range children {
			run.Usage.Add(child.Usage)
		}
		runs[i], err = JobRun{
			Job: job.ID, ID: e.Run, Due: e.Due, Late: e.Late, Manual: e.Manual, Retry: e.Retry, More: e.More,
			Started: run.Started, Ended: run.Ended, Outcome: cmp.Or(e.Outcome, run.Outcome, Pending), Cause: run.Cause,
			Usage: run.Usage, Output: run.Output, Delivery: run.Delivery,
		}, errors.Join(err, unread, unlisted)
	}
	return runs, err
}

func (g *Gateway) describeJob(tx *store.Tx, job *store.ScheduledJob) (JobInfo, error) {
	const upcoming = 3
	info := JobInfo{JobTerms: job.JobTerms, State: JobActive, Paused: job.Paused, Next: scheduler.Upcoming(job, upcoming)}
	switch {
	case job.Paused != "":
		info.State, info.Next = JobPaused, []time.Time{}
	case job.Failing || job.Undelivered:
		info.State = JobFailing
	case len(job.Open) > 0:
		info.State = JobRunning
	case job.At != "" && job.Next.IsZero():
		info.State = JobDone
	}
	if g.mode != Serving {
		info.Warnings = append(info.Warnings, "no gateway is running, so no job runs until `roost run`")
	}
	if s := g.settings.Load(); job.Source != store.FromChat {
		if warning := destinationWarning(s.Config, s.router, job.JobTerms); warning != "" {
			info.Warnings = append(info.Warnings, warning)
		}
	}
	runs, err := jobRuns(tx, job, 1)
	if len(runs) > 0 {
		info.Last = &runs[0]
	}
	return info, err
}

// ZoneName names the job's zone, even if that is the machine's.
func (j JobInfo) ZoneName() string {
	if j.Zone == "Local" {
		return "the gateway's local time"
	}
	return string(j.Zone)
}

// When is the job's schedule in words.
func (j JobInfo) When() string {
	if j.Source == store.FromHook {
		return "on request"
	}
	return j.Schedule.String()
}

// NextRuns lists the job's next due times in words.
func (j JobInfo) NextRuns() string {
	times := make([]string, len(j.Next))
	for i, due := range j.Next {
		times[i] = due.Format(JobTimeLayout)
	}
	return strings.Join(times, ", ")
}

// readJobs has a gateway that does not serve catch up with the config first.
func readJobs[T any](g *Gateway, read func(*store.Tx) (T, error)) (result T, err error) {
	if g.mode != Serving {
		if err := g.store.Update(g.syncJobs); err != nil {
			return result, err
		}
	}
	return store.Read(g.store, read)
}

// JobQuery picks jobs.
type JobQuery struct {
	Agent config.AgentID `json:"agent,omitempty"`
	Limit int            `json:"limit,omitempty"`
}

// Jobs lists jobs and webhooks by id, each with its next runs and its last.
func (g *Gateway) Jobs(_ context.Context, q JobQuery) ([]JobInfo, error) {
	return readJobs(g, func(tx *store.Tx) ([]JobInfo, error) {
		jobs, err := tx.Jobs(store.AllJobs, cmp.Or(q.Limit, defaultLimit), func(j *store.ScheduledJob) bool { return q.Agent == "" || j.Agent == q.Agent })
		infos := make([]JobInfo, len(jobs))
		for i := 0; i < len(jobs) && err == nil; i++ {
			infos[i], err = g.describeJob(tx, jobs[i])
		}
		return infos, err
	})
}

// JobRef names a job.
type JobRef struct {
	ID config.JobID `json:"id"`
}

func findJob(tx *store.Tx, id config.JobID) (*store.ScheduledJob, error) {
	job, err := tx.Job(id)
	if job == nil && err == nil {
		err = fmt.Errorf("there is no job %q; `roost cron list` shows them", id)
	}
	return job, err
}

// Job describes one job.
func (g *Gateway) Job(_ context.Context, ref JobRef) (JobInfo, error) {
	return readJobs(g, func(tx *store.Tx) (JobInfo, error) {
		job, err := findJob(tx, ref.ID)
		if err != nil {
			return JobInfo{}, err
		}
		return g.describeJob(tx, job)
	})
}

// JobRunQuery picks the runs of one job, or with no ID those of all.
type JobRunQuery struct {
	ID    config.JobID `json:"id,omitempty"`
	Limit int          `json:"limit,omitempty"`
}

// JobRuns lists what became of the latest due times, newest first.
func (g *Gateway) JobRuns(_ context.Context, q JobRunQuery) ([]JobRun, error) {
	limit := cmp.Or(q.Limit, defaultLimit)
	return readJobs(g, func(tx *store.Tx) ([]JobRun, error) {
		if q.ID != "" {
			job, err := findJob(tx, q.ID)
			if err != nil {
				return nil, err
			}
			return jobRuns(tx, job, limit)
		}
		all := []JobRun{}
		jobs, err := tx.Jobs(store.AllJobs, -1, func(j *store.ScheduledJob) bool { return j.Logged > 0 })
		for _, job := range jobs {
			runs, unread := jobRuns(tx, job, limit)
			all, err = append(all, runs...), errors.Join(err, unread)
		}
		slices.SortStableFunc(all, func(a, b JobRun) int { return b.Due.Compare(a.Due) })
		if limit > 0 {
			all = all[:min(limit, len(all))]
		}
		return all, err
	})
}

// changeJob describes the job that change returns, in the same transaction.
func (g *Gateway) changeJob(change func(*store.Tx) (*store.ScheduledJob, error)) (JobInfo, error) {
	return store.Write(g.store, func(tx *store.Tx) (JobInfo, error) {
		if g.mode != Serving {
			if err := g.syncJobs(tx); err != nil {
				return JobInfo{}, err
			}
		}
		job, err := change(tx)
		if err != nil {
			return JobInfo{}, err
		}
		return g.describeJob(tx, job)
	})
}

func (g *Gateway) actOnJob(id config.JobID, act jobAction) (JobInfo, error) {
	return g.changeJob(func(tx *store.Tx) (*store.ScheduledJob, error) {
		job, err := findJob(tx, id)
		if err != nil {
			return nil, err
		}
		return job, act(g, tx, job)
	})
}

// AddJob makes a job that runs as an owner.
func (g *Gateway) AddJob(_ context.Context, change JobChange) (JobInfo, error) {
	return g.changeJob(func(tx *store.Tx) (*store.ScheduledJob, error) {
		if change.ID != "" {
			taken, err := tx.Job(change.ID)
			if taken != nil {
				err = fmt.Errorf("there is already a job %q", change.ID)
			}
			if err = cmp.Or(change.ID.CheckName(), err); err != nil {
				return nil, err
			}
		}
		job := newJob(g.Config(), store.FromCommand, store.Creator{Requester: store.Requester{Sender: terminalSender, Role: config.Owner}})
		job.ID = change.ID
		return job, g.editAsOwner(tx, job, change)
	})
}

// EditJob changes a job that is not in the config file.
func (g *Gateway) EditJob(_ context.Context, change JobChange) (JobInfo, error) {
	return g.actOnJob(change.ID, func(g *Gateway, tx *store.Tx, job *store.ScheduledJob) error { return g.editAsOwner(tx, job, change) })
}

func (g *Gateway) editAsOwner(tx *store.Tx, job *store.ScheduledJob, change JobChange) error {
	if err := amend(g.Config(), job, change); err != nil {
		return err
	}
	if change.Check != nil {
		job.Approved = job.Check != ""
	}
	if rule := checkWarning(g.Config(), job.JobTerms); rule != "" {
		return errors.New(rule)
	}
	return g.saveJob(tx, job)
}

// PauseJob keeps a job from running until it is resumed.
func (g *Gateway) PauseJob(_ context.Context, ref JobRef) (JobInfo, error) {
	return g.actOnJob(ref.ID, (*Gateway).pauseJob)
}

// ResumeJob undoes PauseJob.
func (g *Gateway) ResumeJob(_ context.Context, ref JobRef) (JobInfo, error) {
	return g.actOnJob(ref.ID, (*Gateway).resumeJob)
}

// RunJob queues a run now, and leaves the schedule as it is.
func (g *Gateway) RunJob(_ context.Context, ref JobRef) (JobInfo, error) {
	return g.actOnJob(ref.ID, (*Gateway).runJob)
}

// RemoveJob stops and erases a job that is not in the config file.
func (g *Gateway) RemoveJob(_ context.Context, ref JobRef) (JobInfo, error) {
	return g.actOnJob(ref.ID, (*Gateway).deleteJob)
}
