package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"roost/config"
	"roost/store"
)

// JobTimeLayout is how people are shown a time in a job's zone.
const JobTimeLayout = "Mon 2006-01-02 15:04 MST"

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
