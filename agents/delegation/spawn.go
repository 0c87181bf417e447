package delegation

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"roost/agents"
	"roost/agents/tools"
	"roost/config"
	"roost/internal/invalid"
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
	Files      []string       `json:"needsFiles,omitempty" jsonschema:"go with the task"`
	Schema     map[string]any `json:"resultSchema,omitempty"`
}

func (s *Service) spawnTool() tools.Tool {
	return tools.Define(tools.Tool{
		Name:        SpawnTool,
		Description: "Hand a task to a sub-agent, which sees only the task, and get its result. Calls made together run in parallel.",
		Groups:      []config.ToolPattern{tools.GroupSessions},
		// It changes nothing itself: the child has the requester's role.
		Effect: tools.None, Unavailable: whyNoSpawning, Guide: directory,
	}, s.spawn)
}

// depthLeft is how many levels a caller may still add: the least that any agent on the way allows.
func depthLeft(c *tools.Caller) int {
	depth := c.Agent().Subagents.MaxSpawnDepth
	if spec := c.Item.Spec; spec != nil {
		depth = min(spec.Depth, max(depth, 0))
	}
	return depth
}

func whyNoSpawning(c *tools.Caller) string {
	switch {
	case c.Item.Origin.Help == store.NoHelp:
		return "this request is to be done alone"
	case depthLeft(c) < 1:
		return "subagents.maxSpawnDepth has been reached"
	}
	return ""
}

func (s *Service) spawn(ctx context.Context, c *tools.Caller, args spawnArgs) (tools.Result, error) {
	task, err := newTask(c, args)
	if err != nil {
		return tools.Result{}, err
	}
	child := tools.NewCaller(c.Config, c.Store, task)
	child.PageSize = c.PageSize
	if err := child.Load(); err != nil {
		return tools.Result{}, err
	}
	if err := s.checkNeeds(ctx, child, args); err != nil {
		return tools.Result{}, err
	}
	task.Spec.Files, err = filesToSend(c, child, args)
	if err != nil {
		return tools.Result{}, fmt.Errorf("the task was not started: %w", err)
	}
	return tools.Result{Commit: func(tx *store.Tx) (tools.Result, error) { return assign(tx, c, task) }}, nil
}

// newTask makes the child's item. It carries the task and the requester's authority, and nothing else of the caller's.
func newTask(c *tools.Caller, args spawnArgs) (store.Item, error) {
	parent := c.Item
	task := store.Item{
		Kind: store.Task, At: time.Now(), Text: args.Task, Deadline: parent.Deadline,
		From: parent.From, ReplyTo: parent.ReplyTo, Message: parent.Message, Origin: c.Origin(),
		Provenance: store.Provenance{
			Exposed: c.Exposed, Sources: []store.Source{{At: store.TurnPoint{Session: parent.Session, Run: c.Run, Position: c.Session.Length}}},
		},
		Spec: &store.SubtaskSpec{
			Parent: parent.Session, ParentRun: c.Run, Callers: []config.AgentID{parent.Agent}, Depth: depthLeft(c) - 1,
			Background: args.Background && mayDetach(c), Checkout: c.Checkout,
		},
	}
	if parent.Spec != nil {
		task.Spec.Callers = slices.Concat(parent.Spec.Callers, task.Spec.Callers)
	}
	if strings.TrimSpace(args.Task) == "" {
		return store.Item{}, invalid.Errorf("the task is empty")
	}
	name := args.Agent
	if args.Continue != 0 {
		earlier, err := store.Read(c.Store, func(tx *store.Tx) (store.Run, error) { return ownTask(tx, c, store.Seq(args.Continue)) })
		if err != nil {
			return store.Item{}, err
		}
		name = string(earlier.Agent)
		task.Session = earlier.Session
	}
	agent, err := callee(c, name, task.Spec.Callers)
	if err != nil {
		return store.Item{}, err
	}
	task.Agent = agent
	if task.Agent == parent.Agent {
		task.Model = cmp.Or(c.Agent().Subagents.Model, parent.Model, c.Session.ModelChoice(c.Config, c.Item.Agent).Primary)
	}
	if len(args.Schema) > 0 { // some models fill in every argument
		task.Spec.Schema, _ = json.Marshal(args.Schema) // it has just been parsed from JSON
		if _, err := agents.CompileSchema(task.Spec.Schema); err != nil {
			return store.Item{}, invalid.Errorf("resultSchema is not a usable JSON Schema: %w", err)
		}
	}
	return task, nil
}

// mayDetach reports whether the caller may run a task in the background. If not, the caller waits for the task.
func mayDetach(c *tools.Caller) bool {
	item := c.Item
	conversing := item.Kind.Traits().InChat && !item.Origin.Unattended
	return conversing && (item.ReplyTo.Traits().Local || c.Agent().Subagents.Background)
}

// ownTask finds a task that the caller's conversation has handed out.
func ownTask(tx *store.Tx, c *tools.Caller, id store.Seq) (store.Run, error) {
	run, _, err := tx.Run(id)
	if err != nil {
		return store.Run{}, err
	}
	parent, _, err := tx.Run(run.Parent)
	if err != nil {
		return store.Run{}, err
	}
	if run.Trigger != store.Task || parent.Session != c.Item.Session {
		return store.Run{}, invalid.Errorf("you have handed out no task %d in this conversation", id)
	}
	if c.Item.From.Role < config.Member && run.Sender != c.Item.From.Sender {
		return store.Run{}, invalid.Errorf("task %d was someone else's, and a guest cannot follow it up", id)
	}
	return run, nil
}

// assign records a task and starts it if there is room, unless the request has had all its tasks.
func assign(tx *store.Tx, c *tools.Caller, task store.Item) (tools.Result, error) {
	most := c.Config.Agents.Entries[task.Spec.Callers[0]].Subagents.MaxChildren
	tasks, err := tx.TreeTasks(task.Origin.Run)
	if err != nil {
		return tools.Result{}, err
	}
	if tasks >= most {
		return tools.Result{Refusal: fmt.Sprintf("this request has had its %d tasks (subagents.maxChildren); finish with what you have", most)}, nil
	}
	task.ID, err = tx.NextSeq()
	if err != nil {
		return tools.Result{}, err
	}
	if task.Session == "" {
		task.Session = store.TaskSession(task.Agent, task.ID)
	}
	if err := tx.PutRun(tx.NewRun(task)); err != nil {
		return tools.Result{}, err
	}
	if err := tx.SaveSubtask(store.Subtask{Item: task}); err != nil {
		return tools.Result{}, err
	}
	if err := startWaiting(tx, c.Config, task.Spec.Parent); err != nil {
		return tools.Result{}, err
	}
	if task.Spec.Background {
		return tools.Textf("Task %d runs in the background. Its result will come as a message, so do not wait or ask for it.", task.ID), nil
	}
	return tools.Result{Wait: store.Wait{Ticket: task.ID}}, nil
}
