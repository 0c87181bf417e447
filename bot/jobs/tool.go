package jobs

import (
	"context"

	"roost/agents/tools"
	"roost/config"
	"roost/internal/invalid"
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

// Tool is the cron tool, with which a model manages the jobs of the chat that it is in.
func (s *Service) Tool() tools.Tool {
	return tools.Define(tools.Tool{
		Name:        "cron",
		Description: "Schedule jobs for this chat. add needs text or prompt, and at, every or schedule. Tell the person the zone and next runs.",
		Groups:      []config.ToolPattern{tools.GroupAutomation},
		Effect:      tools.Stored,
		Unavailable: cronUnavailable,
		Flow:        tools.FlowOf(cronFlow),
	}, s.cron)
}

func cronUnavailable(c *tools.Caller) string {
	item := c.Item
	delegated := item.Spec != nil
	switch {
	case item.From.OnTrial():
		return "a trial leaves nothing behind"
	case item.Origin.Job != "" && !item.Origin.AllowJobs:
		return "a job cannot make or change jobs unless it has allowJobs"
	case delegated && item.Spec.Callers[0] != item.Agent:
		return "only the agent that the person talks to can schedule jobs"
	case c.Team != nil && !c.Leads(), delegated && item.Origin.Team != "":
		return "in a team, only its lead can schedule jobs"
	default:
		return tools.NeedsState(c)
	}
}

func (s *Service) cron(_ context.Context, c *tools.Caller, args cronArgs) (tools.Result, error) {
	change, err := args.change()
	if err != nil {
		return tools.Result{}, invalid.Wrap(err)
	}
	if args.Check != "" {
		if denial := checkDenial(c); denial != "" {
			return tools.Result{}, invalid.Errorf("%s", denial)
		}
		if tools.NeedsApproval(c, tools.Exec()) && !c.Approved {
			return tools.Result{NeedsApproval: "the job's check is a command, and the config asks for approval of exec"}, nil
		}
	}
	describer := s.describer()
	commit := func(tx *store.Tx) (tools.Result, error) {
		chat := s.inChat(tx, c.Item, describer)
		chat.user.agent = c.Item.Agent
		text, err := chat.callTool(c, args.Action, change)
		if invalid.Is(err) {
			return tools.Result{Refusal: err.Error()}, nil
		}
		if err != nil {
			return tools.Result{}, err
		}
		exposed, err := chat.showsOutsideText(args.Action, change.ID)
		return tools.Result{Text: text, Provenance: store.Provenance{Exposed: exposed}}, err
	}
	return tools.Result{Commit: commit}, nil
}

func (args cronArgs) change() (Change, error) {
	change := Change{
		ID:     config.JobID(args.ID),
		Cron:   optional[config.CronExpression](args.Schedule),
		At:     optional[config.Moment](args.At),
		Zone:   optional[config.ZoneName](args.Zone),
		Prompt: optional[string](args.Prompt),
		Text:   optional[string](args.Text),
		Check:  optional[string](args.Check),
	}
	if args.Every != "" {
		change.Every = new(config.Duration)
		if err := change.Every.UnmarshalText([]byte(args.Every)); err != nil {
			return Change{}, err
		}
	}
	if args.Hours != "" {
		change.Hours = new(config.Hours)
		if err := change.Hours.UnmarshalText([]byte(args.Hours)); err != nil {
			return Change{}, err
		}
	}
	return change, nil
}

// optional is nil for an argument that the model left out.
func optional[S ~string](text string) *S {
	if text == "" {
		return nil
	}
	return new(S(text))
}
