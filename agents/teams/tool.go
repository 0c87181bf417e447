package teams

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"roost/agents/delegation"
	"roost/agents/tools"
	"roost/agents/workspace"
	"roost/config"
	"roost/store"
)

const toolDescription = `Work in a team. Actions:
form (text: the goal; reason; members; talk): you become the lead
task (text; to: its owner; blockedBy; priority): add a task
update (id; status; text: the result; to; blockedBy)
board; send (to: a member, lead or all; text; wait: you need a reply)
plan (text); invite (text: whom the lead should add, and why); stay (text)
For the lead: add (members); approve, reject (to; text); dismiss (to); merge
To wait for others, just end your turn.`

type teamArgs struct {
	Action    string           `json:"action"`
	Text      string           `json:"text,omitempty"`
	To        store.MemberName `json:"to,omitempty"`
	Wait      bool             `json:"wait,omitempty"`
	ID        store.TaskID     `json:"id,omitempty"`
	Status    store.TaskStatus `json:"status,omitempty" jsonschema:"pending, in_progress, completed, failed or cancelled"`
	BlockedBy []store.TaskID   `json:"blockedBy,omitempty"`
	Priority  *int             `json:"priority,omitempty"`
	Reason    string           `json:"reason,omitempty" jsonschema:"why this needs a team, and these members"`
	Members   []recruit        `json:"members,omitempty"`
	Talk      []string         `json:"talk,omitempty" jsonschema:"who may write to each other beside the lead: all, or pairs like a:b"`
	Coding    bool             `json:"coding,omitempty" jsonschema:"give each member a git worktree of your repository"`
}

type recruit struct {
	Agent        string           `json:"agentId,omitempty" jsonschema:"default: a temporary copy of you"`
	Name         store.MemberName `json:"name,omitempty"`
	Role         string           `json:"role,omitempty"`
	PlanApproval bool             `json:"planApproval,omitempty"`
}

// Tool returns the one tool of teams.
func (d *Service) Tool() tools.Tool {
	return tools.Define(tools.Tool{
		Name: tools.TeamTool, Description: toolDescription, Groups: []config.ToolPattern{tools.GroupSessions},
		// It changes nothing itself: the members have the requester's role.
		Effect: tools.None, Unavailable: withheld, Guide: guide,
	}, d.act)
}

func withheld(c *tools.Caller) string {
	switch {
	case c.Team != nil:
		return ""
	case !c.Agent().Team.Enabled:
		return "team.enabled is off"
	case c.Item.Brief != nil:
		return "a sub-agent cannot form a team"
	case c.Item.Origin.Help != store.AnyHelp:
		return "this request is to be done without a team"
	}
	return ""
}

func guide(c *tools.Caller) (string, error) {
	if c.Team != nil && (c.Team.Reason == "" || !c.Leads()) {
		return "", nil
	}
	return strings.TrimSpace("You may form a team, of only the members that you need, for work in which they must see and " +
		"challenge each other's findings. Answer simple requests yourself. " + c.Agent().Team.Rules), nil
}

func (d *Service) act(ctx context.Context, c *tools.Caller, args teamArgs) (tools.Result, error) {
	recruits, err := resolve(c, args.Members)
	if err != nil {
		return tools.Result{}, err
	}
	switch {
	case args.Action == "form":
		return d.form(ctx, c, args, recruits)
	case args.Action == "merge":
		return d.mergeForLead(ctx, c)
	case args.Action == "update" && args.Status == store.Completed && c.Team != nil:
		if err := d.SaveWork(ctx, *c.Team, c.Member.Name); err != nil {
			return tools.Result{}, err
		}
	}
	return commit(func(tx *store.Tx) (text string, err error) {
		// Read here, since the team may have been formed by an earlier call of this very step.
		seat, seated, err := tx.Seat(c.Item.Session)
		if !seated || err != nil {
			return "", cmp.Or(err, refuse("you are in no team: form one first"))
		}
		err = d.within(tx, seat.Team, c.Item.Session, func(s *Tx) (err error) {
			text, err = s.act(s.Member(seat.Member), args, recruits)
			return err
		})
		return text, err
	}), nil
}

func commit(change func(*store.Tx) (string, error)) tools.Result {
	return tools.Result{Commit: func(tx *store.Tx) (tools.Result, error) {
		text, err := change(tx)
		if isRefusal(err) {
			return tools.Result{Refusal: err.Error()}, nil
		}
		return tools.Result{Text: text}, err
	}}
}

// resolve turns a model's wishes into members, of the agents that it may call.
func resolve(c *tools.Caller, recruits []recruit) (members []store.Member, err error) {
	for _, r := range recruits {
		m := store.Member{Name: store.MemberName(strings.ToLower(string(r.Name))), Role: r.Role}
		if m.Agent, err = delegation.Resolve(c, r.Agent); err != nil {
			return nil, err
		}
		if m.Agent == c.Item.Agent {
			m.Model = cmp.Or(c.Agent().Subagents.Model, c.Item.Model, c.Agent().Choose(c.Session.Model).Primary)
		}
		if r.PlanApproval {
			m.Gate = store.PlanRequired
		}
		members = append(members, m)
	}
	return members, nil
}

func (d *Service) form(ctx context.Context, c *tools.Caller, args teamArgs, recruits []store.Member) (tools.Result, error) {
	switch {
	case c.Team != nil:
		return tools.Result{}, errors.New("you are already in a team")
	case strings.TrimSpace(args.Text) == "" || strings.TrimSpace(args.Reason) == "" || len(recruits) == 0:
		return tools.Result{}, errors.New("to form a team give text (the goal), reason and members")
	case args.Coding && (c.Agent().Team.Repo == "" || c.Item.From.Role < config.Member):
		return tools.Result{}, errors.New("a coding team needs team.repo in your config, and cannot be asked for by a guest")
	}
	team := store.Team{
		Name: formedIn(c.Run), Goal: args.Text, Reason: args.Reason, Rules: c.Agent().Team.Rules,
		OneOff: true, Talk: args.Talk, Request: store.Request{From: c.Item.From},
		Members: append([]store.Member{{Name: TheLead, Agent: c.Item.Agent, Session: c.Item.Session, Awake: true}}, recruits...),
	}
	if args.Coding {
		if err := d.OpenRepo(ctx, &team, c.Agent().Team.Repo); err != nil {
			return tools.Result{}, err
		}
	}
	return commit(func(tx *store.Tx) (text string, err error) {
		err = d.Create(tx, team, func(s *Tx) (err error) {
			text, err = s.overview()
			return errors.Join(err, s.serve(c))
		})
		return fmt.Sprintf("The team is formed; its folder is %s. Add tasks, then end your turn: you are woken when needed, "+
			"and your answer once nobody is working ends the team.\n%s", workspace.TeamFolder(c.Config.Home, team.Name).Path, text), err
	}), nil
}

func (s *Tx) act(me *store.Member, args teamArgs, recruits []store.Member) (string, error) {
	send := func(kind store.MailKind, to store.MemberName) (string, error) {
		sent, err := s.Send(kind, me.Name, to, args.Text)
		if len(sent) == 0 {
			return "Not sent: " + s.Cause + ".", err
		}
		if kind == store.Letter {
			return "Sent.", err
		}
		return "Sent. End your turn; the reply will wake you.", err
	}
	switch args.Action {
	case "task":
		task, err := s.AddTask(me.Name, store.BoardTask{Subject: args.Text, Owner: args.To, BlockedBy: args.BlockedBy, Priority: *cmp.Or(args.Priority, new(0))})
		return fmt.Sprintf("Task %d is %s.", task.ID, task.Status), err
	case "update":
		change := Change{Status: args.Status, Result: args.Text, Owner: args.To, Priority: args.Priority, BlockedBy: args.BlockedBy}
		task, err := s.Update(me.Name, cmp.Or(args.ID, me.Task), change)
		return fmt.Sprintf("Task %d is %s.", task.ID, task.Status), err
	case "board":
		if args.ID == 0 {
			return s.overview()
		}
		task, err := Task(s.tx, s.Name, args.ID)
		return fmt.Sprintf("Task %d is %s: %s\n%s", task.ID, task.Status, task.Subject, task.Result), err
	case "send":
		if args.Wait {
			return send(store.Question, args.To)
		}
		return send(store.Letter, args.To)
	case "plan":
		if me.Gate == store.GateOpen {
			return "", refuse("you need no approval: go ahead")
		}
		me.Gate = store.PlanSubmitted
		return send(store.Plan, s.Lead)
	case "invite":
		return send(store.JoinRequest, s.Lead)
	case "stay":
		me.Leaving = false
		return send(store.Letter, s.Lead)
	case "add":
		if len(recruits) != 1 {
			return "", refuse("add one member at a time")
		}
		added, err := s.Add(me.Name, recruits[0])
		return string(added.Name) + " has joined.", err
	case "approve", "reject":
		return "Done.", s.Rule(me.Name, args.To, args.Action == "approve", args.Text)
	case "dismiss":
		return "Done.", s.Dismiss(me.Name, args.To)
	default:
		return "", refuse("there is no action %q; see the tool's description", args.Action)
	}
}

// formedIn is the name of the team that a run forms, if it forms one.
func formedIn(run store.Seq) store.TeamName { return store.TeamName(fmt.Sprint("team-", run)) }
