// Package jobs runs, retries and reports scheduled jobs and webhooks, and lets people and models manage them.
package jobs

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"

	"roost/agents"
	"roost/bot/access"
	"roost/channels"
	"roost/config"
	"roost/scheduler"
	"roost/store"
)

const defaultLimit = 50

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
	Log     *slog.Logger
}

// Service is all that can be done with jobs.
type Service struct {
	Options
	scheduler *scheduler.Scheduler
	serving   atomic.Bool
}

// New makes a Service, which starts no job until Run.
func New(options Options) *Service {
	s := &Service{Options: options}
	s.scheduler = scheduler.New(options.Store, s.startJob, options.Log)
	return s
}

// Start brings the stored jobs in line with the config, and accepts webhooks from then on.
func (g *Service) Start() error {
	g.serving.Store(true)
	return g.Store.Update(g.Sync)
}

// Run starts jobs as they fall due, until ctx ends.
func (g *Service) Run(ctx context.Context) { g.scheduler.Run(ctx) }

// Command carries out /jobs for the sender of a message.
func (g *Service) Command(tx *store.Tx, from store.Item, verb string, id config.JobID) (string, error) {
	return g.jobUser(tx, from).act(verb, id)
}

// RemoveAllOf erases the jobs that a person made or receives, and counts them.
func (g *Service) RemoveAllOf(tx *store.Tx, p store.Person) (int, error) {
	jobs, err := tx.Jobs(store.AllJobs, -1, func(job *store.ScheduledJob) bool {
		return !job.Source.InFile() && (p.Is(job.Creator.Sender) || p.IsAt(job.To))
	})
	for _, job := range jobs {
		err = errors.Join(err, g.removeJob(tx, job))
	}
	return len(jobs), err
}
