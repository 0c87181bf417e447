// Package jobs is what scheduled jobs and webhooks mean to agents and people. It turns a due time
// into a turn, delivers the output, reports failures, and lets the operator, people in chat
// and models manage jobs. The state of a job belongs to package scheduler.
package jobs

import (
	"context"
	"log/slog"
	"sync/atomic"

	"roost/agents"
	"roost/bot/access"
	"roost/bot/editing"
	"roost/channels"
	"roost/scheduler"
	"roost/store"
)

// Owners can be sent a direct message.
type Owners interface {
	OwnerChats(*store.Tx) ([]channels.Address, error)
	TellOwners(tx *store.Tx, text string, buttons ...channels.Button) error
}

// Options are what a Service works with.
type Options struct {
	Store   *store.Store
	Current *access.Current
	Runner  *agents.Runner
	Owners  Owners
	Editing *editing.Service
	Log     *slog.Logger
}

// Service is all that can be done with jobs.
type Service struct {
	store     *store.Store
	current   *access.Current
	runner    *agents.Runner
	editing   *editing.Service
	scheduler *scheduler.Scheduler
	alerts    alerter
	log       *slog.Logger
	// serving is set by Start and never cleared.
	serving atomic.Bool
}

// New makes a Service, which starts no job until Run.
func New(o Options) *Service {
	return &Service{
		store:     o.Store,
		current:   o.Current,
		runner:    o.Runner,
		editing:   o.Editing,
		scheduler: scheduler.New(o.Store, executor{current: o.Current, runner: o.Runner}, o.Log),
		alerts:    alerter{owners: o.Owners, log: o.Log},
		log:       o.Log,
	}
}

// Start brings the stored jobs in line with the config, and accepts webhooks from then on.
func (s *Service) Start() error {
	if err := s.store.Update(s.Sync); err != nil {
		return err
	}
	s.serving.Store(true)
	return nil
}

// ServedElsewhere says that other nodes keep the jobs in line with the config, and run them.
func (s *Service) ServedElsewhere() { s.serving.Store(true) }

// Run starts jobs as they fall due, until ctx ends.
func (s *Service) Run(ctx context.Context) { s.scheduler.Run(ctx) }

// Sync brings the stored jobs in line with the config in force.
func (s *Service) Sync(tx *store.Tx) error {
	policy := s.current.Policy()
	clashes, err := s.scheduler.Sync(tx, configJobs(policy.Config, policy.Router))
	if err != nil {
		return err
	}
	for _, id := range clashes {
		if err := s.alerts.nameClash(tx, id); err != nil {
			return err
		}
	}
	return nil
}

// Restore undoes an edit or a removal.
func (s *Service) Restore(tx *store.Tx, earlier store.ScheduledJob) error {
	return s.scheduler.Restore(tx, earlier)
}

// RemoveAllOf erases the jobs that a person made or receives, and counts them.
func (s *Service) RemoveAllOf(tx *store.Tx, person store.Person) (int, error) {
	jobs, err := tx.Jobs(store.AllJobs, -1, person.HasJob)
	if err != nil {
		return 0, err
	}
	for _, job := range jobs {
		if err := s.scheduler.Remove(tx, job); err != nil {
			return 0, err
		}
	}
	return len(jobs), nil
}
