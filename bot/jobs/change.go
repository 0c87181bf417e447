package jobs

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"time"

	"roost/channels"
	"roost/config"
	"roost/internal/invalid"
	"roost/scheduler"
	"roost/store"
)

// This file is what can be done to a job, whether from the command line, the console or a chat.

// Change sets those of a job's fields that are not nil. A schedule replaces the
// last one of any kind, and a prompt and a text replace each other.
type Change struct {
	// ID names the job. A new one without a name gets a number.
	ID    config.JobID           `json:"id,omitempty"`
	Cron  *config.CronExpression `json:"schedule,omitempty"`
	Every *config.Duration       `json:"every,omitempty"`
	// At may also be a length of time from now.
	At        *config.Moment      `json:"at,omitempty"`
	Zone      *config.ZoneName    `json:"timezone,omitempty"`
	Hours     *config.Hours       `json:"activeHours,omitempty"`
	Agent     *config.AgentID     `json:"agentId,omitempty"`
	Prompt    *string             `json:"prompt,omitempty"`
	Text      *string             `json:"text,omitempty"`
	Check     *string             `json:"check,omitempty"`
	Session   *string             `json:"session,omitempty"`
	Model     *config.ModelRef    `json:"model,omitempty"`
	Tokens    *int                `json:"tokensPerRun,omitempty"`
	CatchUp   *config.Duration    `json:"catchUp,omitempty"`
	Overlap   *bool               `json:"overlap,omitempty"`
	AllowJobs *bool               `json:"allowJobs,omitempty"`
	To        *config.Destination `json:"to,omitempty"`
	// NoChat takes the destination away.
	NoChat bool `json:"noChat,omitempty"`
}

func assign[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func (change Change) applyTo(spec config.JobSpec) config.JobSpec {
	if change.Cron != nil || change.Every != nil || change.At != nil {
		spec.Cron, spec.Every, spec.At = "", 0, ""
	}
	if change.At != nil {
		spec.Hours = config.Hours{}
	}
	if change.Prompt != nil || change.Text != nil {
		spec.Prompt, spec.Text = "", ""
	}
	assign(&spec.Cron, change.Cron)
	assign(&spec.Every, change.Every)
	assign(&spec.At, change.At)
	assign(&spec.Zone, change.Zone)
	assign(&spec.Hours, change.Hours)
	assign(&spec.Agent, change.Agent)
	assign(&spec.Prompt, change.Prompt)
	assign(&spec.Text, change.Text)
	assign(&spec.Check, change.Check)
	assign(&spec.Session, change.Session)
	assign(&spec.Model, change.Model)
	assign(&spec.Budget.TokensPerRun, change.Tokens)
	assign(&spec.CatchUp, change.CatchUp)
	assign(&spec.Overlap, change.Overlap)
	assign(&spec.AllowJobs, change.AllowJobs)
	if wait := new(config.Duration); wait.UnmarshalText([]byte(spec.At)) == nil {
		spec.At = config.Moment(time.Now().Add(wait.Std() + time.Second - 1).UTC().Format(time.RFC3339))
	}
	return spec
}

func newJob(c *config.Config, source store.JobSource, creator store.Creator) *store.ScheduledJob {
	job := &store.ScheduledJob{JobTerms: store.JobTerms{JobSpec: c.Cron.Blank.JobSpec, Source: source, Creator: creator, Created: time.Now()}}
	job.Zone = c.ZoneOf(creator.Person()).Name()
	return job
}

// amend applies a change to a job, and refuses one after which it could not run.
func amend(c *config.Config, job *store.ScheduledJob, change Change) error {
	if err := notInFile(job); err != nil {
		return err
	}
	terms := job.JobTerms
	terms.JobSpec = change.applyTo(job.JobSpec)
	if err := c.SettleJob(&terms.JobSpec); err != nil {
		return invalid.Wrap(err)
	}
	if change.To != nil {
		to, err := c.ResolveDestination(*change.To)
		if terms.To = to.Address(); err != nil {
			return invalid.Wrap(err)
		}
	} else if change.NoChat {
		terms.To = channels.Address{}
	}
	moved := terms.Schedule != job.Schedule || change.At != nil
	if err := rewrite(job, terms); err != nil {
		return err
	}
	if moved && job.At != "" && !job.Next.After(time.Now()) {
		return invalid.Errorf("at: %s has passed: it is now %s", job.At, jobTime(job, time.Now()))
	}
	return nil
}

func notInFile(job *store.ScheduledJob) error {
	if job.Source.InFile() {
		return invalid.Errorf("job %s is defined in the config file, so change or remove it there", job.ID)
	}
	return nil
}

// saveJob stores a job, under a number if it has no name, and has the scheduler look again.
func (g *Service) saveJob(tx *store.Tx, job *store.ScheduledJob) error {
	if job.ID == "" {
		number, err := tx.NextSeq()
		if err != nil {
			return err
		}
		job.ID = config.JobID(strconv.FormatUint(uint64(number), 10))
	}
	tx.AfterCommit(g.scheduler.Wake)
	return errors.Join(g.renewWaitingRuns(tx, job), tx.PutJob(job))
}

// renewWaitingRuns replaces the runs that were queued before an edit and have not begun. The caller stores the job.
func (g *Service) renewWaitingRuns(tx *store.Tx, job *store.ScheduledJob) error {
	for _, open := range slices.Clone(job.Open) {
		if open.Revision == job.Revision || job.Source == store.FromHook { // whose text was made from its request
			continue
		}
		inbox, err := tx.Inbox(open.Session)
		turn, unread := tx.OpenTurn(open.Session, inbox)
		if err := errors.Join(err, unread); err != nil {
			return err
		}
		i := slices.IndexFunc(inbox, func(item store.Item) bool { return item.ID == open.Run })
		if i < 0 || g.Runner.Running(inbox[i]) || turn != nil && turn.Run.ID == open.Run {
			continue
		}
		err = tx.WithdrawRun(job, inbox[i])
		// A one-shot job that was moved runs at its new time instead.
		if moved := job.At != "" && !job.Next.IsZero() && !open.Manual; !moved && err == nil {
			open.Checked = ""
			if open.Manual {
				_, err = g.queueJobFor(tx, inbox[i].From, job, open.Firing, cmp.Or(job.Prompt, job.Text))
			} else {
				err = g.startJob(tx, job, open.Firing)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// jobAction is something that can be done to a job with no more said.
type jobAction func(*Service, *store.Tx, *store.ScheduledJob) error

func (g *Service) pauseJob(tx *store.Tx, job *store.ScheduledJob) error {
	if job.Paused == "" {
		job.Paused = "on request"
	}
	return g.saveJob(tx, job)
}

func (g *Service) resumeJob(tx *store.Tx, job *store.ScheduledJob) error {
	if job.Paused == pausedInFile {
		return invalid.Errorf("job %s cannot be resumed: %s", job.ID, pausedInFile)
	}
	if _, lost := standing(g.Current.Policy(), tx, job); lost != "" {
		return invalid.Errorf("job %s cannot be resumed, because its creator has lost access: %s", job.ID, lost)
	}
	return errors.Join(unpause(job), g.saveJob(tx, job))
}

// unpause lets the times that fell in the pause go by. A one-shot job runs late instead.
func unpause(job *store.ScheduledJob) error {
	paused := job.Paused != ""
	if job.Paused = ""; paused && job.At == "" && job.Next.Before(time.Now()) {
		return scheduler.Plan(job, time.Now())
	}
	return nil
}

// runJob queues a run beside the schedule, which the creator pays for.
func (g *Service) runJob(tx *store.Tx, job *store.ScheduledJob) error {
	if err := mayRunByHand(job); err != nil {
		return err
	}
	return errors.Join(g.startJob(tx, job, store.Firing{Due: time.Now(), Manual: true}), tx.PutJob(job))
}

func mayRunByHand(job *store.ScheduledJob) error {
	switch {
	case job.Source == store.FromHook:
		return invalid.Errorf("%s runs only on a request to its URL", job.ID)
	case job.Busy():
		return invalid.Errorf("job %s is still running, or waiting to be retried", job.ID)
	}
	return nil
}

// deleteJob is removeJob for the jobs that the config file would not bring back.
func (g *Service) deleteJob(tx *store.Tx, job *store.ScheduledJob) error {
	if err := notInFile(job); err != nil {
		return err
	}
	return g.removeJob(tx, job)
}

func (g *Service) removeJob(tx *store.Tx, job *store.ScheduledJob) error {
	err := tx.DeleteJob(job)
	for _, open := range job.Open {
		_, failed := g.Runner.Stop(tx, open.Session, func(item store.Item, _ bool) bool { return item.ID == open.Run })
		err = errors.Join(err, failed)
	}
	return err
}
