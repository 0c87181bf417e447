package jobs

import (
	"cmp"
	"context"
	"errors"

	"roost/agents/tools"
	"roost/config"
	"roost/internal/invalid"
	"roost/scheduler"
	"roost/store"
)

type cronArgs struct {
	Action   string `json:"action" jsonschema:"add, list, edit, pause, resume, run or remove"`
	ID       string `json:"id,omitempty"`
	Text     string `json:"text,omitempty" jsonschema:"sent as is; best for reminders"`
	Prompt   string `json:"prompt,omitempty" jsonschema:"a task for you, who will not see this chat"`
	At       string `json:"at,omitempty" jsonschema:"2027-03-01T09:00 local, or 20m from now"`
	Every    string `json:"every,omitempty" jsonschema:"like 2h"`
	Schedule string `json:"schedule,omitempty" jsonschema:"5-field cron"`
	Zone     string `json:"timezone,omitempty" jsonschema:"only if asked"`
	Hours    string `json:"activeHours,omitempty" jsonschema:"08:00-22:00"`
	Check    string `json:"check,omitempty" jsonschema:"shell; run only when its output changes"`
}

func (g *Service) Tool() tools.Tool {
	return tools.Define(tools.Tool{
		Name:        "cron",
		Description: "Schedule jobs for this chat. add needs text or prompt, and at, every or schedule. Tell the person the zone and next runs.",
		Groups:      []config.ToolPattern{tools.GroupAutomation},
		Effect:      tools.Stored, Unavailable: cronUnavailable,
	}, g.cron)
}

func cronUnavailable(c *tools.Caller) string {
	item := c.Item
	switch _, trial := item.From.Scopes[0].Trial(); {
	case trial:
		return "a trial leaves nothing behind"
	case item.Origin.Job != "" && !item.Origin.AllowJobs:
		return "a job cannot make or change jobs unless it has allowJobs"
	case item.Brief != nil && item.Brief.Callers[0] != item.Agent:
		return "only the agent that the person talks to can schedule jobs"
	case c.Team != nil && !c.Leads(), item.Brief != nil && item.Origin.Team != "":
		return "in a team, only its lead can schedule jobs"
	}
	return tools.NeedsState(c)
}

func given[S ~string](text string) *S {
	if text == "" {
		return nil
	}
	return new(S(text))
}

func (args cronArgs) change() (change Change, err error) {
	change = Change{
		ID:   config.JobID(args.ID),
		Cron: given[config.CronExpression](args.Schedule), At: given[config.Moment](args.At), Zone: given[config.ZoneName](args.Zone),
		Prompt: given[string](args.Prompt), Text: given[string](args.Text), Check: given[string](args.Check),
	}
	if args.Every != "" {
		change.Every = new(config.Duration)
		err = change.Every.UnmarshalText([]byte(args.Every))
	}
	if args.Hours != "" {
		change.Hours = new(config.Hours)
		err = errors.Join(err, change.Hours.UnmarshalText([]byte(args.Hours)))
	}
	return change, err
}

func (g *Service) cron(_ context.Context, c *tools.Caller, args cronArgs) (tools.Result, error) {
	change, err := args.change()
	if err != nil {
		return tools.Result{}, err
	}
	if args.Check != "" {
		if rule := checkDenial(c); rule != "" {
			return tools.Result{}, errors.New(rule)
		}
		if tools.NeedsApproval(c, tools.Exec()) && !c.Approved {
			return tools.Result{NeedsApproval: "the job's check is a command, and the config asks for approval of exec"}, nil
		}
	}
	return tools.Result{Commit: func(tx *store.Tx) (result tools.Result, err error) {
		u := g.jobUser(tx, c.Item)
		u.agent = c.Item.Agent
		if args.Action == "add" || args.Action == "edit" {
			result.Text, err = u.write(c, change, args.Action == "add")
		} else {
			result.Text, err = u.act(args.Action, change.ID)
		}
		if why, refused := errors.AsType[*invalid.Error](err); refused {
			return tools.Result{Refusal: why.Error()}, nil
		}
		return result, err
	}}, nil
}

// write adds a job or edits one.
func (u jobUser) write(c *tools.Caller, change Change, adding bool) (_ string, err error) {
	creator := store.Creator{Requester: u.Requester, In: u.in}
	creator.Scopes = nil // they are the destination's, as they are when it runs
	job := newJob(c.Config, store.FromChat, creator)
	job.Agent, job.To, job.Zone = u.agent, u.in, cmp.Or(c.Item.Origin.Zone, job.Zone)
	if !adding {
		if job, err = u.find(change.ID); err != nil {
			return "", err
		}
	}
	if err := amend(c.Config, job, change); err != nil {
		return "", err
	}
	// Words run with the authority of whoever wrote them, and nobody gets round their budget by having another's job run more often.
	reworded := change.Prompt != nil || change.Text != nil || change.Check != nil
	retimed := change.Cron != nil || change.Every != nil || change.At != nil || change.Hours != nil
	mustPay := retimed && u.Metered && job.Prompt != "" && u.Role <= job.Creator.Role
	if (reworded || mustPay) && (job.Creator.Sender != u.Sender || job.Creator.Role > u.Role) {
		job.Creator, job.Source, job.AllowJobs = creator, store.FromChat, false
	}
	if change.Check != nil {
		job.Approved = c.Approved
	}
	if c.Item.Origin.Job != "" { // or a job could keep itself going
		job.AllowJobs = false
	}
	if err := u.withinLimits(c.Config.Cron, job, change); err != nil {
		return "", err
	}
	if err := u.service.saveJob(u.tx, job); err != nil {
		return "", err
	}
	text, err := u.describe(job)
	return "Saved job " + text, err
}

func (u jobUser) withinLimits(limits config.Cron, job *store.ScheduledJob, change Change) error {
	const sample = 100
	if change.Cron != nil || change.Every != nil || change.Hours != nil {
		times := scheduler.Upcoming(job, sample)
		for i := 1; i < len(times); i++ {
			if times[i].Sub(times[i-1]) < limits.MinInterval.Std() {
				return invalid.Errorf("that is too often: the minimum interval for a job made from chat is %s (cron.minInterval)", limits.MinInterval)
			}
		}
	}
	if job.Source != store.FromChat {
		return nil
	}
	others, err := u.tx.Jobs(store.JobsBy(job.Creator.Sender), limits.MaxPerPerson, func(other *store.ScheduledJob) bool {
		return other.ID != job.ID && other.Source == store.FromChat && !other.Next.IsZero()
	})
	if len(others) >= limits.MaxPerPerson {
		return invalid.Errorf("the limit is %d jobs for each person (cron.maxPerPerson), so remove one first", limits.MaxPerPerson)
	}
	return err
}
