package delegation

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"roost/agents"
	"roost/agents/tools"
	"roost/config"
	"roost/store"
)

// SpawnTool is the name of the tool that starts a child.
const SpawnTool config.ToolName = "sessions_spawn"

type spawnArgs struct {
	Task       string         `json:"task"`
	Agent      string         `json:"agentId,omitempty" jsonschema:"default: a fresh copy of you"`
	Continue   int            `json:"continue,omitempty" jsonschema:"a finished task's number, to follow it up"`
	Background bool           `json:"background,omitempty"`
	Tools      []string       `json:"needsTools,omitempty"`
	Files      []string       `json:"needsFiles,omitempty"`
	Schema     map[string]any `json:"resultSchema,omitempty"`
}

func (s *Service) spawnTool() tools.Tool {
	return tools.Define(tools.Tool{
		Name:        SpawnTool,
		Description: "Hand a task to a sub-agent, which sees only the task, and get its result. Calls made together run in parallel.",
		Groups:      []config.ToolPattern{tools.GroupSessions},
		// It changes nothing itself: the child has the requester's role.
		Effect: tools.None, Unavailable: tooDeep, Guide: directory,
	}, s.spawn)
}

// depthLeft is how many levels a caller may still add: the least that any agent on the way allows.
func depthLeft(c *tools.Caller) int {
	depth := c.Agent().Subagents.MaxSpawnDepth
	if brief := c.Item.Brief; brief != nil {
		depth = min(brief.Depth, max(depth, 0))
	}
	return depth
}

func tooDeep(c *tools.Caller) string {
	switch {
	case c.Item.Origin.Help == store.NoHelp:
		return "this request is to be done alone"
	case depthLeft(c) < 1:
		return "subagents.maxSpawnDepth has been reached"
	}
	return ""
}

func (s *Service) spawn(ctx context.Context, c *tools.Caller, args spawnArgs) (tools.Result, error) {
	task, err := brief(c, args)
	if err != nil {
		return tools.Result{}, err
	}
	if err := s.checkNeeds(ctx, c, task, args); err != nil {
		return tools.Result{}, err
	}
	return tools.Result{Commit: func(tx *store.Tx) (tools.Result, error) { return assign(tx, c, task) }}, nil
}

// brief makes the child's item. It carries the task and the requester's authority, and nothing else of the caller's.
func brief(c *tools.Caller, args spawnArgs) (store.Item, error) {
	parent := c.Item
	task := store.Item{
		Kind: store.Task, At: time.Now(), Text: args.Task, Deadline: parent.Deadline,
		From: parent.From, ReplyTo: parent.ReplyTo, Message: parent.Message, Origin: c.Origin(),
		Brief: &store.Brief{
			Parent: parent.Session, ParentRun: c.Run, Callers: []config.AgentID{parent.Agent}, Depth: depthLeft(c) - 1,
			Background: args.Background && mayDetach(c),
		},
	}
	if parent.Brief != nil {
		task.Brief.Callers = slices.Concat(parent.Brief.Callers, task.Brief.Callers)
	}
	if strings.TrimSpace(args.Task) == "" {
		return task, errors.New("the task is empty")
	}
	name := args.Agent
	if args.Continue != 0 {
		earlier, err := store.Read(c.Store, func(tx *store.Tx) (store.Run, error) { return ownTask(tx, c, store.Seq(args.Continue)) })
		if err != nil {
			return task, err
		}
		name, task.Session = string(earlier.Agent), earlier.Session
	}
	var err error
	if task.Agent, err = callee(c, name, task.Brief.Callers); err != nil {
		return task, err
	}
	if task.Agent == parent.Agent {
		task.Model = cmp.Or(c.Agent().Subagents.Model, parent.Model, c.Agent().Choose(c.Session.Model).Primary)
	}
	if len(args.Schema) > 0 { // some models fill in every argument
		task.Brief.Schema, _ = json.Marshal(args.Schema) // it has just been parsed from JSON
		if _, err := agents.CompileSchema(task.Brief.Schema); err != nil {
			return task, fmt.Errorf("resultSchema is not a usable JSON Schema: %w", err)
		}
	}
	return task, nil
}

// mayDetach reports whether the caller's turn may end before its child does. Where it may not, it waits.
func mayDetach(c *tools.Caller) bool {
	item := c.Item
	conversing := (item.Kind == store.Chat || item.Kind == store.Report) && !item.Origin.Unattended
	return conversing && (item.ReplyTo.Traits().Local || c.Agent().Subagents.Background)
}

func ownTask(tx *store.Tx, c *tools.Caller, id store.Seq) (store.Run, error) {
	run, _, err := tx.Run(id)
	parent, _, unread := tx.Run(run.Parent)
	if err = errors.Join(err, unread); err == nil && (run.Trigger != store.Task || parent.Session != c.Item.Session) {
		err = fmt.Errorf("you have handed out no task %d in this conversation", id)
	}
	return run, err
}

func assign(tx *store.Tx, c *tools.Caller, task store.Item) (result tools.Result, err error) {
	first := c.Config.Agents.Entries[task.Brief.Callers[0]].Subagents
	if tasks, err := tx.TreeTasks(task.Origin.Run); tasks >= first.MaxChildren || err != nil {
		return tools.Result{Refusal: fmt.Sprintf("this request has had its %d tasks (subagents.maxChildren); finish with what you have", first.MaxChildren)}, err
	}
	if task.ID, err = tx.NextSeq(); err != nil {
		return result, err
	}
	if task.Session == "" {
		task.Session = store.TaskSession(task.Agent, task.ID)
	}
	result.Wait.Ticket = task.ID
	if task.Brief.Background {
		result = tools.Textf("Task %d runs in the background. Its result will come as a message, so do not wait or ask for it.", task.ID)
	}
	return result, errors.Join(tx.PutRun(store.RunOf(task)), tx.SaveErrand(store.Errand{Item: task}), dispatch(tx, c.Config, task.Brief.Parent))
}
