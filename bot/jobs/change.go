package jobs

import (
	"time"

	"roost/channels"
	"roost/config"
	"roost/internal/invalid"
	"roost/scheduler"
	"roost/store"
)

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
	Thinking  *config.Effort      `json:"thinking,omitempty"`
	Tokens    *int                `json:"tokensPerRun,omitempty"`
	CatchUp   *config.Duration    `json:"catchUp,omitempty"`
	Overlap   *bool               `json:"overlap,omitempty"`
	AllowJobs *bool               `json:"allowJobs,omitempty"`
	To        *config.Destination `json:"to,omitempty"`
	// NoChat takes the destination away.
	NoChat bool `json:"noChat,omitempty"`
}

// assign sets a field if a value is given.
func assign[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func (change Change) applyTo(spec config.JobSpec, now time.Time) config.JobSpec {
	if change.Cron != nil || change.Every != nil || change.At != nil {
		spec.Schedule = config.Schedule{Zone: spec.Zone, Hours: spec.Hours}
	}
	if change.At != nil {
		spec.At = absolute(*change.At, now)
		spec.Hours = config.Hours{}
	}
	if change.Prompt != nil || change.Text != nil {
		spec.Prompt = ""
		spec.Text = ""
	}
	assign(&spec.Cron, change.Cron)
	assign(&spec.Every, change.Every)
	assign(&spec.Zone, change.Zone)
	assign(&spec.Hours, change.Hours)
	assign(&spec.Agent, change.Agent)
	assign(&spec.Prompt, change.Prompt)
	assign(&spec.Text, change.Text)
	assign(&spec.Check, change.Check)
	assign(&spec.Session, change.Session)
	assign(&spec.Model, change.Model)
	assign(&spec.Params.Thinking, change.Thinking)
	assign(&spec.Budget.TokensPerRun, change.Tokens)
	assign(&spec.CatchUp, change.CatchUp)
	assign(&spec.Overlap, change.Overlap)
	assign(&spec.AllowJobs, change.AllowJobs)
	return spec
}

// absolute turns a length of time, such as "20m", into that long from now, rounded up to a second.
func absolute(at config.Moment, now time.Time) config.Moment {
	var wait config.Duration
	if err := wait.UnmarshalText([]byte(at)); err != nil {
		return at
	}
	return config.Moment(now.Add(wait.Std() + time.Second - 1).UTC().Format(time.RFC3339))
}

// draft is a job that is being added or edited. Nothing is written until save, so a draft can be refused at any point.
type draft struct {
	// stored is the job as it is now, or nil for a new one.
	stored *store.ScheduledJob
	terms  store.JobTerms
	// preview is the job as it would be after the change, for judging its due times.
	preview store.ScheduledJob
}

func draftNew(c *config.Config, source store.JobSource, creator store.Creator, now time.Time) *draft {
	terms := store.JobTerms{JobSpec: c.Cron.Blank.JobSpec, Source: source, Creator: creator, Created: now}
	terms.Zone = c.ZoneOf(creator.Person(c)).Name()
	return &draft{terms: terms}
}

func draftEdit(job *store.ScheduledJob) (*draft, error) {
	if err := checkNotInConfig(job); err != nil {
		return nil, err
	}
	return &draft{stored: job, terms: job.JobTerms}, nil
}

// apply makes a change to the draft, and refuses one after which the job could not run.
func (d *draft) apply(c *config.Config, change Change, now time.Time) error {
	d.terms.JobSpec = change.applyTo(d.terms.JobSpec, now)
	if err := c.ResolveJob(&d.terms.JobSpec); err != nil {
		return invalid.Wrap(err)
	}
	if change.To != nil {
		to, err := c.ResolveDestination(*change.To)
		if err != nil {
			return invalid.Wrap(err)
		}
		d.terms.To = to.Address()
	} else if change.NoChat {
		d.terms.To = channels.Address{}
	}

	var before store.ScheduledJob
	if d.stored != nil {
		before = *d.stored
	}
	after, err := scheduler.Preview(before, d.terms, now)
	if err != nil {
		return err
	}
	moved := after.Schedule != before.Schedule || change.At != nil
	if moved && after.At != "" && !after.Next.After(now) {
		return invalid.Errorf("at: %s has passed: it is now %s", after.At, formatTime(now, after.Zone))
	}
	d.preview = after
	return nil
}

func (d *draft) save(tx *store.Tx, s *scheduler.Scheduler) (*store.ScheduledJob, error) {
	if d.stored == nil {
		return s.Add(tx, d.terms)
	}
	return d.stored, s.Change(tx, d.stored, d.terms)
}
