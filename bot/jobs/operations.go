package jobs

import (
	"cmp"
	"context"
	"slices"

	"roost/bot/access"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// defaultLimit is how many jobs or runs a list has, unless another number is asked for.
const defaultLimit = 50

// Query picks jobs.
type Query struct {
	Agent config.AgentID `json:"agent,omitempty"`
	Limit int            `json:"limit,omitempty"`
}

// Ref names a job.
type Ref struct {
	ID config.JobID `json:"id"`
}

// RunQuery picks the runs of one job, or with no ID the runs of all jobs.
type RunQuery struct {
	ID    config.JobID `json:"id,omitempty"`
	Limit int          `json:"limit,omitempty"`
}

// List lists jobs and webhooks by id, each with its next runs and its last.
func (s *Service) List(_ context.Context, q Query) ([]Info, error) {
	if err := s.syncIfIdle(); err != nil {
		return nil, err
	}
	describer := s.describer()
	return store.Read(s.store, func(tx *store.Tx) ([]Info, error) {
		jobs, err := tx.Jobs(store.AllJobs, cmp.Or(q.Limit, defaultLimit), func(job *store.ScheduledJob) bool {
			return q.Agent == "" || job.Agent == q.Agent
		})
		if err != nil {
			return nil, err
		}
		infos := make([]Info, len(jobs))
		for i, job := range jobs {
			infos[i], err = describer.describe(tx, job)
			if err != nil {
				return nil, err
			}
		}
		return infos, nil
	})
}

// Show describes one job.
func (s *Service) Show(_ context.Context, ref Ref) (Info, error) {
	if err := s.syncIfIdle(); err != nil {
		return Info{}, err
	}
	describer := s.describer()
	return store.Read(s.store, func(tx *store.Tx) (Info, error) {
		job, err := findJob(tx, ref.ID)
		if err != nil {
			return Info{}, err
		}
		return describer.describe(tx, job)
	})
}

// Runs lists what became of the latest due times, newest first.
func (s *Service) Runs(_ context.Context, q RunQuery) ([]Run, error) {
	if err := s.syncIfIdle(); err != nil {
		return nil, err
	}
	limit := cmp.Or(q.Limit, defaultLimit)
	return store.Read(s.store, func(tx *store.Tx) ([]Run, error) {
		if q.ID == "" {
			return latestRunsOfAll(tx, limit)
		}
		job, err := findJob(tx, q.ID)
		if err != nil {
			return nil, err
		}
		return latestRuns(tx, job, limit)
	})
}

func latestRunsOfAll(tx *store.Tx, limit int) ([]Run, error) {
	jobs, err := tx.Jobs(store.AllJobs, -1, func(job *store.ScheduledJob) bool { return job.Logged > 0 })
	if err != nil {
		return nil, err
	}
	all := []Run{}
	for _, job := range jobs {
		runs, err := latestRuns(tx, job, limit)
		if err != nil {
			return nil, err
		}
		all = append(all, runs...)
	}
	slices.SortStableFunc(all, func(a, b Run) int { return b.Due.Compare(a.Due) })
	if limit > 0 && len(all) > limit {
		all = all[:limit]
	}
	return all, nil
}

// Add makes a job that runs as an owner.
func (s *Service) Add(_ context.Context, change Change) (Info, error) {
	operator := store.Creator{Requester: store.Requester{Sender: access.TerminalSender, Role: config.Owner}}
	return s.writeJob(func(tx *store.Tx) (*store.ScheduledJob, error) {
		if err := checkNewName(tx, change.ID); err != nil {
			return nil, err
		}
		d := draftNew(s.current.Config(), store.FromCommand, operator, tx.Now())
		d.terms.ID = change.ID
		return s.saveAsOperator(tx, d, change)
	})
}

// Edit changes a job that is not in the config file.
func (s *Service) Edit(_ context.Context, change Change) (Info, error) {
	return s.actUndoably(change.ID, func(tx *store.Tx, job *store.ScheduledJob) error {
		d, err := draftEdit(job)
		if err != nil {
			return err
		}
		_, err = s.saveAsOperator(tx, d, change)
		return err
	})
}

// Pause keeps a job from running until it is resumed.
func (s *Service) Pause(_ context.Context, ref Ref) (Info, error) { return s.actOn(ref, s.pause) }

// Resume undoes Pause.
func (s *Service) Resume(_ context.Context, ref Ref) (Info, error) { return s.actOn(ref, s.resume) }

// RunNow queues a run, and leaves the schedule as it is.
func (s *Service) RunNow(_ context.Context, ref Ref) (Info, error) {
	return s.actOn(ref, s.scheduler.RunNow)
}

// Remove stops and erases a job that is not in the config file.
func (s *Service) Remove(_ context.Context, ref Ref) (Info, error) {
	return s.actUndoably(ref.ID, s.remove)
}

func (s *Service) saveAsOperator(tx *store.Tx, d *draft, change Change) (*store.ScheduledJob, error) {
	policy := s.current.Policy()
	c := policy.Config
	if err := d.apply(c, change, tx.Now()); err != nil {
		return nil, err
	}
	d.terms.Agent = cmp.Or(d.terms.Agent, usualAgent(c, policy.Router, d.terms.To))
	if d.terms.Agent == "" {
		return nil, noAgentError(c, d.terms.To)
	}
	if change.setsProbe() { // what the operator wrote needs nobody's approval
		d.terms.Approved = d.terms.Check != "" || d.terms.Watch != ""
		d.terms.OnGrant = false
	}
	if denial := probeWarning(c, d.terms); denial != "" {
		return nil, invalid.Errorf("%s", denial)
	}
	return d.save(tx, s.scheduler)
}

func (s *Service) actOn(ref Ref, do action) (Info, error) {
	return s.writeJob(func(tx *store.Tx) (*store.ScheduledJob, error) {
		job, err := findJob(tx, ref.ID)
		if err != nil {
			return nil, err
		}
		return job, do(tx, job)
	})
}

// actUndoably is actOn, with a record from which the action can be undone.
func (s *Service) actUndoably(id config.JobID, do action) (info Info, err error) {
	if err := s.syncIfIdle(); err != nil {
		return Info{}, err
	}
	describer := s.describer()
	edit, err := s.editing.EditJob(id, func(tx *store.Tx) error {
		job, err := findJob(tx, id)
		if err != nil {
			return err
		}
		if err := do(tx, job); err != nil {
			return err
		}
		info, err = describer.describe(tx, job)
		return err
	})
	info.Edit = edit
	return info, err
}

// writeJob runs write, and describes the job that it returns in the same transaction.
func (s *Service) writeJob(write func(*store.Tx) (*store.ScheduledJob, error)) (Info, error) {
	if err := s.syncIfIdle(); err != nil {
		return Info{}, err
	}
	describer := s.describer()
	return store.Write(s.store, func(tx *store.Tx) (Info, error) {
		job, err := write(tx)
		if err != nil {
			return Info{}, err
		}
		return describer.describe(tx, job)
	})
}

// syncIfIdle catches up with the config file, which only a serving gateway does by itself.
func (s *Service) syncIfIdle() error {
	if s.serving.Load() {
		return nil
	}
	return s.store.Update(s.Sync)
}

func findJob(tx *store.Tx, id config.JobID) (*store.ScheduledJob, error) {
	job, err := tx.Job(id)
	if err != nil {
		return nil, err
	}
	if job == nil {
		return nil, invalid.Errorf("there is no job %q; `roost cron list` shows them", id)
	}
	return job, nil
}

// checkNewName accepts an empty name, in place of which the job gets a number.
func checkNewName(tx *store.Tx, id config.JobID) error {
	if id == "" {
		return nil
	}
	if err := id.CheckName(); err != nil {
		return invalid.Wrap(err)
	}
	existing, err := tx.Job(id)
	if err != nil {
		return err
	}
	if existing != nil {
		return invalid.Errorf("there is already a job %q", id)
	}
	return nil
}
