package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"roost/bot/access"
	"roost/config"
	"roost/store"
)

// TimeLayout is how people are shown a time in a job's zone.
const TimeLayout = "Mon 2006-01-02 15:04 MST"

// readJobs has a gateway that does not serve catch up with the config first.
func readJobs[T any](g *Service, read func(*store.Tx) (T, error)) (result T, err error) {
	if !g.serving.Load() {
		if err := g.Store.Update(g.Sync); err != nil {
			return result, err
		}
	}
	return store.Read(g.Store, read)
}

// Query picks jobs.
type Query struct {
	Agent config.AgentID `json:"agent,omitempty"`
	Limit int            `json:"limit,omitempty"`
}

// List lists jobs and webhooks by id, each with its next runs and its last.
func (g *Service) List(_ context.Context, q Query) ([]Info, error) {
	return readJobs(g, func(tx *store.Tx) ([]Info, error) {
		jobs, err := tx.Jobs(store.AllJobs, cmp.Or(q.Limit, defaultLimit), func(j *store.ScheduledJob) bool { return q.Agent == "" || j.Agent == q.Agent })
		infos := make([]Info, len(jobs))
		for i := 0; i < len(jobs) && err == nil; i++ {
			infos[i], err = g.describeJob(tx, jobs[i])
		}
		return infos, err
	})
}

type Ref struct {
	ID config.JobID `json:"id"`
}

func findJob(tx *store.Tx, id config.JobID) (*store.ScheduledJob, error) {
	job, err := tx.Job(id)
	if job == nil && err == nil {
		err = fmt.Errorf("there is no job %q; `roost cron list` shows them", id)
	}
	return job, err
}

func (g *Service) Show(_ context.Context, ref Ref) (Info, error) {
	return readJobs(g, func(tx *store.Tx) (Info, error) {
		job, err := findJob(tx, ref.ID)
		if err != nil {
			return Info{}, err
		}
		return g.describeJob(tx, job)
	})
}

// RunQuery picks the runs of one job, or with no ID those of all.
type RunQuery struct {
	ID    config.JobID `json:"id,omitempty"`
	Limit int          `json:"limit,omitempty"`
}

// Runs lists what became of the latest due times, newest first.
func (g *Service) Runs(_ context.Context, q RunQuery) ([]Run, error) {
	limit := cmp.Or(q.Limit, defaultLimit)
	return readJobs(g, func(tx *store.Tx) ([]Run, error) {
		if q.ID != "" {
			job, err := findJob(tx, q.ID)
			if err != nil {
				return nil, err
			}
			return jobRuns(tx, job, limit)
		}
		all := []Run{}
		jobs, err := tx.Jobs(store.AllJobs, -1, func(j *store.ScheduledJob) bool { return j.Logged > 0 })
		for _, job := range jobs {
			runs, unread := jobRuns(tx, job, limit)
			all, err = append(all, runs...), errors.Join(err, unread)
		}
		slices.SortStableFunc(all, func(a, b Run) int { return b.Due.Compare(a.Due) })
		if limit > 0 {
			all = all[:min(limit, len(all))]
		}
		return all, err
	})
}

// changeJob describes the job that change returns, in the same transaction.
func (g *Service) changeJob(change func(*store.Tx) (*store.ScheduledJob, error)) (Info, error) {
	return store.Write(g.Store, func(tx *store.Tx) (Info, error) {
		if !g.serving.Load() {
			if err := g.Sync(tx); err != nil {
				return Info{}, err
			}
		}
		job, err := change(tx)
		if err != nil {
			return Info{}, err
		}
		return g.describeJob(tx, job)
	})
}

func (g *Service) actOnJob(id config.JobID, act jobAction) (Info, error) {
	return g.changeJob(func(tx *store.Tx) (*store.ScheduledJob, error) {
		job, err := findJob(tx, id)
		if err != nil {
			return nil, err
		}
		return job, act(g, tx, job)
	})
}

// Add makes a job that runs as an owner.
func (g *Service) Add(_ context.Context, change Change) (Info, error) {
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
		job := newJob(g.Current.Config(), store.FromCommand, store.Creator{Requester: store.Requester{Sender: access.TerminalSender, Role: config.Owner}})
		job.ID = change.ID
		return job, g.editAsOwner(tx, job, change)
	})
}

// Edit changes a job that is not in the config file.
func (g *Service) Edit(_ context.Context, change Change) (Info, error) {
	return g.actOnJob(change.ID, func(g *Service, tx *store.Tx, job *store.ScheduledJob) error { return g.editAsOwner(tx, job, change) })
}

func (g *Service) editAsOwner(tx *store.Tx, job *store.ScheduledJob, change Change) error {
	if err := amend(g.Current.Config(), job, change); err != nil {
		return err
	}
	if change.Check != nil {
		job.Approved = job.Check != ""
	}
	if rule := checkWarning(g.Current.Config(), job.JobTerms); rule != "" {
		return errors.New(rule)
	}
	return g.saveJob(tx, job)
}

// Pause keeps a job from running until it is resumed.
func (g *Service) Pause(_ context.Context, ref Ref) (Info, error) {
	return g.actOnJob(ref.ID, (*Service).pauseJob)
}

// Resume undoes PauseJob.
func (g *Service) Resume(_ context.Context, ref Ref) (Info, error) {
	return g.actOnJob(ref.ID, (*Service).resumeJob)
}

// RunNow queues a run now, and leaves the schedule as it is.
func (g *Service) RunNow(_ context.Context, ref Ref) (Info, error) {
	return g.actOnJob(ref.ID, (*Service).runJob)
}

// Remove stops and erases a job that is not in the config file.
func (g *Service) Remove(_ context.Context, ref Ref) (Info, error) {
	return g.actOnJob(ref.ID, (*Service).deleteJob)
}
