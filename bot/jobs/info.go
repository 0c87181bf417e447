package jobs

import (
	"cmp"
	"strings"
	"time"

	"roost/bot/access"
	"roost/bot/editing"
	"roost/config"
	"roost/scheduler"
	"roost/store"
)

// TimeLayout is how people are shown a time in a job's zone.
const TimeLayout = "Mon 2006-01-02 15:04 MST"

// upcomingShown is how many of a job's next due times a description has.
const upcomingShown = 3

const notServingWarning = "no gateway is running, so no job runs until `roost run`"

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
	// Edit is set in the answer to a change or a removal, which it can undo.
	Edit *editing.Record `json:"edit,omitempty"`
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

// describer reads what people are shown of jobs.
type describer struct {
	policy *access.Policy
	// serving reports whether a gateway is there to run the jobs.
	serving bool
}

func (s *Service) describer() describer {
	return describer{policy: s.current.Policy(), serving: s.serving.Load()}
}

func (d describer) describe(tx *store.Tx, job *store.ScheduledJob) (Info, error) {
	info := Info{JobTerms: job.JobTerms, State: stateOf(job), Paused: job.Paused, Next: []time.Time{}}
	if info.State != Paused {
		info.Next = scheduler.Upcoming(job, upcomingShown)
	}
	if !d.serving {
		info.Warnings = append(info.Warnings, notServingWarning)
	}
	if job.Source != store.FromChat {
		if warning := destinationWarning(d.policy.Config, d.policy.Router, job.JobTerms); warning != "" {
			info.Warnings = append(info.Warnings, warning)
		}
	}
	runs, err := latestRuns(tx, job, 1)
	if err != nil {
		return Info{}, err
	}
	if len(runs) > 0 {
		info.Last = &runs[0]
	}
	return info, nil
}

func stateOf(job *store.ScheduledJob) State {
	switch {
	case job.Paused != "":
		return Paused
	case job.Failing || job.Undelivered:
		return Failing
	case len(job.Open) > 0:
		return Running
	case scheduler.Finished(job):
		return Done
	default:
		return Active
	}
}

// latestRuns lists up to limit of a job's runs, newest first.
func latestRuns(tx *store.Tx, job *store.ScheduledJob, limit int) ([]Run, error) {
	entries, err := tx.JobLog(job, limit)
	if err != nil {
		return nil, err
	}
	runs := make([]Run, len(entries))
	for i, entry := range entries {
		runs[i], err = describeRun(tx, job.ID, entry)
		if err != nil {
			return nil, err
		}
	}
	return runs, nil
}

func describeRun(tx *store.Tx, job config.JobID, entry store.LogEntry) (Run, error) {
	run, _, err := tx.Run(entry.Run)
	if err != nil {
		return Run{}, err
	}
	tasks, err := tx.Tree(entry.Run)
	if err != nil {
		return Run{}, err
	}
	for _, task := range tasks {
		run.Usage.Add(task.Usage)
	}
	return Run{
		Job:      job,
		ID:       entry.Run,
		Due:      entry.Due,
		Late:     entry.Late,
		Manual:   entry.Manual,
		Retry:    entry.Retry,
		More:     entry.More,
		Started:  run.Started,
		Ended:    run.Ended,
		Outcome:  cmp.Or(entry.Outcome, run.Outcome, Pending),
		Cause:    run.Cause,
		Usage:    run.Usage,
		Output:   run.Output,
		Delivery: run.Delivery,
	}, nil
}

func formatTime(t time.Time, zone config.ZoneName) string {
	return t.In(zone.Or(config.Zone{}).Location()).Format(TimeLayout)
}

// ZoneName names the job's zone, even if that is the machine's.
func (j Info) ZoneName() string { return zoneInWords(j.Zone) }

func zoneInWords(zone config.ZoneName) string {
	if zone == "Local" {
		return "the gateway's local time"
	}
	return string(zone)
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
