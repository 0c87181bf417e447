package teams

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"roost/agents/delegation"
	"roost/agents/tools"
	"roost/agents/workspace"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

const toolDescription = `Work in a team. Actions:
form (text: the goal; reason; members; talk): you become the lead
task (text; to: its owner; blockedBy; priority): add a task
update (id; status; text: the result; to; blockedBy)
board (id: one task in full); send (to: a member, lead or all; text; wait: you need a reply, but work on)
ask (to: a member, lead or person; text): stop until the reply comes
plan (text); invite (text: whom the lead should add, and why); stay (text)
For the lead: add (members); approve, reject (to; text: why); dismiss (to); merge; resume (a team that stopped)
To wait for others, just end your turn.`

type teamArgs struct {
	Action    string           `json:"action"`
	Text      string           `json:"text,omitempty"`
	To        store.MemberName `json:"to,omitempty"`
	Wait      bool             `json:"wait,omitempty"`
	ID        store.TaskID     `json:"id,omitempty"`
	Status    store.TaskStatus `json:"status,omitempty" jsonschema:"pending, in_progress, completed, failed or cancelled"`
	BlockedBy []store.TaskID   `json:"blockedBy,omitempty"`
	Priority  string           `json:"priority,omitempty" jsonschema:"low, high or a number"`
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
func (s *Service) Tool() tools.Tool {
	return tools.Define(tools.Tool{
		Name: tools.TeamTool, Description: toolDescription, Groups: []config.ToolPattern{tools.GroupSessions},
		Literal: []string{"text", "priority", "blockedBy"},
		// It changes nothing itself: the members have the requester's role.
		Effect: tools.None, Unavailable: toolUnavailable, Guide: toolGuide, Flow: tools.FlowOf(toolFlow),
	}, s.runTool)
}

// toolFlow counts bringing in an outside command as outward, since that may have a network and reads the team's mail.
func toolFlow(c *tools.Caller, args teamArgs) tools.Flow {
	members, _ := resolveRecruits(c, args.Members) // the call itself reports the error
	var outside []string
	for _, m := range members {
		if c.Config.Agents.Entries[m.Agent].Profile != "" {
			outside = append(outside, string(m.Agent))
		}
	}
	if len(outside) == 0 {
		return tools.Flow{}
	}
	return tools.Flow{Target: store.Target{Tool: tools.TeamTool, To: strings.Join(outside, ", ")}}
}

func toolUnavailable(c *tools.Caller) string {
	switch {
	case c.Team != nil:
		return ""
	case !c.Agent().Team.Enabled:
		return "team.enabled is off"
	case c.Item.Spec != nil:
		return "a sub-agent cannot form a team"
	case c.Item.Origin.Help != store.AnyHelp:
		return "this request is to be done without a team"
	}
	return ""
}

func toolGuide(c *tools.Caller) (string, error) {
	if c.Team != nil && (!formedByAgent(c.Team) || !c.Leads()) {
		return "", nil
	}
	return strings.TrimSpace("You may form a team, of only the members that you need, for work in which they must see and " +
		"challenge each other's findings. Answer simple requests yourself. " + c.Agent().Team.Rules), nil
}

func (s *Service) runTool(ctx context.Context, c *tools.Caller, args teamArgs) (tools.Result, error) {
	recruits, err := resolveRecruits(c, args.Members)
	if err != nil {
		return tools.Result{}, err
	}
	if args.Action == "form" {
		return s.form(ctx, c, args, recruits)
	}
	if args.Action == "resume" {
		return s.resumeForLead(c)
	}
	if args.Action == "merge" {
		return s.mergeForLead(ctx, c, args.To)
	}
	return inTurnTransaction(func(tx *store.Tx) (tools.Result, error) {
		// c.Team may be out of date, since an earlier call of this very step may have formed the team.
		membership, isMember, err := tx.Membership(c.Item.Session)
		if err != nil {
			return tools.Result{}, err
		}
		if !isMember {
			return tools.Result{}, invalid.Errorf("you are in no team: form one first")
		}
		var result tools.Result
		err = s.update(tx, membership.Team, c.Item.Session, func(t *Tx) (err error) {
			result, err = action{Tx: t, by: c, me: t.Member(membership.Member), args: args, recruits: recruits}.carryOut()
			return err
		})
		return result, err
	}), nil
}

// inTurnTransaction is the result of a call that takes effect with the turn's next step.
// A refusal goes to the model and the step is still recorded, so change must refuse before it writes.
func inTurnTransaction(change func(*store.Tx) (tools.Result, error)) tools.Result {
	return tools.Result{Commit: func(tx *store.Tx) (tools.Result, error) {
		result, err := change(tx)
		if invalid.Is(err) {
			return tools.Result{Refusal: err.Error()}, nil
		}
		return result, err
	}}
}

// resolveRecruits turns what a model asks for into members, of the agents that the caller may call.
func resolveRecruits(c *tools.Caller, recruits []recruit) ([]store.Member, error) {
	var members []store.Member
	for _, r := range recruits {
		agent, err := delegation.Resolve(c, r.Agent)
		if err != nil {
			return nil, err
		}
		m := store.Member{Name: r.Name, Agent: agent, Role: r.Role, Gate: gateFor(r.PlanApproval)}
		if agent == c.Item.Agent {
			m.Model = cmp.Or(c.Agent().Subagents.Model, c.Item.Model, c.Session.ModelChoice(c.Config, c.Item.Agent).Primary)
		}
		members = append(members, m)
	}
	return members, nil
}

func (s *Service) form(ctx context.Context, c *tools.Caller, args teamArgs, recruits []store.Member) (tools.Result, error) {
	settings := c.Agent().Team
	if c.Team != nil {
		return tools.Result{}, invalid.Errorf("you are already in a team")
	}
	if strings.TrimSpace(args.Text) == "" || strings.TrimSpace(args.Reason) == "" || len(recruits) == 0 {
		return tools.Result{}, invalid.Errorf("to form a team give text (the goal), reason and members")
	}
	if args.Coding && (settings.Repo == "" || c.Item.From.Role < config.Member) {
		return tools.Result{}, invalid.Errorf("a coding team needs team.repo in your config, and cannot be asked for by a guest")
	}
	lead := store.Member{Name: TheLead, Agent: c.Item.Agent, Session: c.Item.Session}
	team, err := newTeam(c.Config, store.Team{
		Name: nameOfTeamFormedIn(c.Run), Goal: args.Text, Reason: args.Reason, Rules: settings.Rules,
		OneOff: true, Exposed: c.Exposed, Talk: args.Talk, Request: store.Request{From: c.Item.From},
		Members: append([]store.Member{lead}, recruits...),
	})
	if err != nil {
		return tools.Result{}, err
	}
	if args.Coding {
		team.Repo, err = openRepo(ctx, c.Config.Home, team.Name, settings.Repo)
		if err != nil {
			return tools.Result{}, err
		}
	}
	return inTurnTransaction(func(tx *store.Tx) (tools.Result, error) {
		err := s.create(tx, team, func(t *Tx) error {
			apply(t.lead(), turnQueued)
			return t.startRequest(c)
		})
		if err != nil {
			return tools.Result{}, err
		}
		roster, err := Overview(tx, team)
		roster += strings.Join(execWarnings(c.Config, team), "\n")
		return tools.Textf("The team is formed; its folder is %s. Add tasks, then end your turn: you are woken when needed, "+
			"and your answer once nobody is working ends the team.\n%s", workspace.TeamFolder(c.Config.Home, team.Name).Path, roster), err
	}), nil
}

// nameOfTeamFormedIn is the name of the team that a run forms, if it forms one.
func nameOfTeamFormedIn(run store.Seq) store.TeamName {
	return store.TeamName(fmt.Sprint("team-", run))
}

// TasksFormedIn counts the tasks of the team that a run formed, and reports whether it formed one.
func TasksFormedIn(tx *store.Tx, run store.Seq) (tasks int, formed bool, err error) {
	team, found, err := tx.Team(nameOfTeamFormedIn(run))
	if err != nil || !found || !formedByAgent(&team) {
		return 0, false, err
	}
	return int(team.LastTask), true, nil
}
