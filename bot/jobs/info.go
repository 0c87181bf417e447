package jobs

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"roost/config"
	"roost/scheduler"
	"roost/store"
)

// State is where a job stands.
type State string

// The states.
const (
	Active  State = "active"
	Running State = "running"
	Failing State = "failing"
	Paused  State = "paused"
	Done    State = "done"
)

// Info describes a job or a webhook.
type Info struct {
	store.JobTerms
	State State `json:"state"`
	// Paused is the reason, while it is paused.
	Paused string `json:"paused,omitempty"`
	// Next holds its next few due times.
	Next []time.Time `json:"next"`
	Last *Run        `json:"last,omitempty"`
	// Warnings say why it may not do what was meant.
	Warnings []string `json:"warnings,omitempty"`
}

// Run is what became of a due time.
type Run struct {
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

func jobRuns(tx *store.Tx, job *store.ScheduledJob, limit int) ([]Run, error) {
	entries, err := tx.JobLog(job, limit)
	runs := make([]Run, len(entries))
	for i, e := range entries {
		run, _, unread := tx.Run(e.Run)
		children, unlisted := tx.Tree(e.Run)
		for _, child := range children {
			run.Usage.Add(child.Usage)
		}
		runs[i], err = Run{
			Job: job.ID, ID: e.Run, Due: e.Due, Late: e.Late, Manual: e.Manual, Retry: e.Retry, More: e.More,
			Started: run.Started, Ended: run.Ended, Outcome: cmp.Or(e.Outcome, run.Outcome, Pending), Cause: run.Cause,
			Usage: run.Usage, Output: run.Output, Delivery: run.Delivery,
		}, errors.Join(err, unread, unlisted)
	}
	return runs, err
}

func (g *Service) describeJob(tx *store.Tx, job *store.ScheduledJob) (Info, error) {
	const upcoming = 3
	info := Info{JobTerms: job.JobTerms, State: Active, Paused: job.Paused, Next: scheduler.Upcoming(job, upcoming)}
	switch {
	case job.Paused != "":
		info.State, info.Next = Paused, []time.Time{}
	case job.Failing || job.Undelivered:
		info.State = Failing
	case len(job.Open) > 0:
		info.State = Running
	case job.At != "" && job.Next.IsZero():
		info.State = Done
	}
	if !g.serving.Load() {
		info.Warnings = append(info.Warnings, "no gateway is running, so no job runs until `roost run`")
	}
	if s := g.Current.Policy(); job.Source != store.FromChat {
		if warning := destinationWarning(s.Config, s.Router, job.JobTerms); warning != "" {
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
func (j Info) ZoneName() string {
	if j.Zone == "Local" {
		return "the gateway's local time"
	}
	return string(j.Zone)
}

// When is the job's schedule in words.
func (j Info) When() string {
	if j.Source == store.FromHook {
		return "on request"
	}
	return j.Schedule.String()
}

// NextRuns lists the job's next due times in words.
func (j Info) NextRuns() string {
	times := make([]string, len(j.Next))
	for i, due := range j.Next {
		times[i] = due.Format(TimeLayout)
	}
	return strings.Join(times, ", ")
}
