package delegation_test

import (
	"errors"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"roost/agents"
	"roost/agents/agentstest"
	"roost/agents/delegation"
	"roost/agents/model/modeltest"
	"roost/store"
	"roost/store/storetest"
)

// plan maps a request's text to the arguments of the tasks that the model hands out for it.
type plan map[string][]string

// reply follows the plan. The model answers a request that is not in it with "did TEXT", and results by joining them.
func (p plan) reply(r modeltest.Request) modeltest.Reply {
	var results []string
	for _, message := range r.Messages {
		if message.Role == "tool" {
			results = append(results, regexp.MustCompile(`Task \d+`).ReplaceAllString(message.Content, "Task"))
		}
	}
	if r.Last().Role == "tool" {
		return modeltest.Reply{Text: strings.Join(results, " | ")}
	}
	text := strings.TrimPrefix(agents.Spoken(r.Last().Content), "ann (ann): ")
	if p[text] == nil {
		return modeltest.Reply{Text: "did " + text}
	}
	var reply modeltest.Reply
	for _, arguments := range p[text] {
		reply.Calls = append(reply.Calls, modeltest.Call{Name: string(delegation.SpawnTool), Arguments: arguments})
	}
	return reply
}

func twoTasks() plan { return plan{"go": {`{"task": "a"}`, `{"task": "b", "agentId": "expert"}`}} }

const bothDone = "[Task, done by main]\ndid a | [Task, done by expert]\ndid b"

func start(t *testing.T, s *store.Store, settings string, p plan) *agentstest.Rig {
	t.Helper()
	r := agentstest.New(t, s, settings)
	r.Model.Script(p.reply)
	r.Say("ann", "go")
	return r
}

func advance(t *testing.T, r *agentstest.Rig, session store.SessionKey) {
	t.Helper()
	if err := r.Advance(t.Context(), session); err != nil {
		t.Fatal(err)
	}
}

func openTasks(r *agentstest.Rig) []store.Subtask {
	return agentstest.Read(r, func(tx *store.Tx) ([]store.Subtask, error) { return delegation.Open(tx, agentstest.Session) })
}

func TestLimitsAreNamedToTheModel(t *testing.T) {
	for name, test := range map[string]struct {
		settings string
		plan     plan
		want     string
	}{
		"children": {"subagents: {maxChildren: 1}", twoTasks(),
			"[Task, done by main]\ndid a | Error: this request has had its 1 tasks (subagents.maxChildren); finish with what you have"},
		"depth": {"subagents: {maxSpawnDepth: 1}", plan{"go": {`{"task": "a"}`}, "a": {`{"task": "b"}`}},
			"[Task, done by main]\nError: sessions_spawn is not allowed: subagents.maxSpawnDepth has been reached. Do without it, or tell the person"},
		"cycle": {"", plan{"go": {`{"task": "a", "agentId": "expert"}`}, "a": {`{"task": "b", "agentId": "main"}`}},
			"[Task, done by expert]\nError: refused, because it would be a cycle: main → expert → main"},
		"empty":   {"", plan{"go": {`{"task": " "}`}}, "Error: the task is empty"},
		"foreign": {"", plan{"go": {`{"task": "a", "continue": 999}`}}, "Error: you have handed out no task 999 in this conversation"},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, storetest.Open(t), test.settings, test.plan)
			r.Run()
			r.ExpectReplies(test.want)
		})
	}
}

func TestTasksBeyondMaxConcurrentWaitTheirTurn(t *testing.T) {
	r := start(t, storetest.Open(t), "subagents: {maxConcurrent: 1}", twoTasks())
	advance(t, r, agentstest.Session)
	if open := openTasks(r); len(open) != 2 || !open[0].Running || open[1].Running {
		t.Fatalf("the open tasks are %+v", open)
	}
	r.Restart()
	r.Run()
	r.ExpectReplies(bothDone)
}

func TestTheParentHearsOfACancelledTask(t *testing.T) {
	for i, want := range []string{
		"Error: [Task for main was cancelled] | [Task, done by expert]\ndid b",
		"[Task, done by main]\ndid a | Error: [Task for expert was cancelled]", // it had not started
	} {
		r := start(t, storetest.Open(t), "subagents: {maxConcurrent: 1}", twoTasks())
		advance(t, r, agentstest.Session)
		task := openTasks(r)[i]
		r.Update(func(tx *store.Tx) error { return r.Tasks.Cancel(tx, task) })
		r.Run()
		r.ExpectReplies(want)
	}
}

func TestStoppingATurnStopsItsWholeTree(t *testing.T) {
	p := twoTasks()
	p["a"] = []string{`{"task": "below a"}`}
	r := start(t, storetest.Open(t), "subagents: {maxConcurrent: 1}", p)
	advance(t, r, agentstest.Session)
	advance(t, r, openTasks(r)[0].Item.Session)
	if open := openTasks(r); len(open) != 3 {
		t.Fatalf("%d tasks are open, want 3", len(open))
	}
	r.Stop(func(_ store.Item, begun bool) bool { return begun })
	r.Run()
	r.ExpectReplies()
	if calls, open := len(r.Model.Requests()), openTasks(r); calls != 2 || len(open) != 0 {
		t.Errorf("%d model calls were made, and %d tasks are open", calls, len(open))
	}
}

func TestATurnThatIsCutShortSaysWhatItsChildrenDid(t *testing.T) {
	r := start(t, storetest.Open(t), "budget: {stepsPerTurn: 1}", twoTasks())
	advance(t, r, agentstest.Session)
	second := openTasks(r)[1]
	r.Update(func(tx *store.Tx) error { return r.Tasks.Cancel(tx, second) })
	r.Run()
	r.ExpectReplies("I stopped because this reached my limit of 1 steps for one turn." +
		"\n\nWhat I have so far:\n\n**a** (main)\ndid a\n\nStill missing:\n- b (expert): stopped\n- the combined answer")
}

func TestNoFailedCommitLosesOrRepeatsATask(t *testing.T) {
	for n, fired := 1, true; fired && !t.Failed(); n++ {
		s, faults := storetest.OpenFaulty(t)
		r := start(t, s, "subagents: {maxConcurrent: 1}", twoTasks())
		faults.FailCommit(n)
		failures := r.Try()
		fired = faults.Fired()
		faults.FailCommit(0)
		if (fired || n < 5) && !errors.Is(errors.Join(failures...), storetest.ErrInjected) {
			t.Errorf("commit %d: the failures are %v", n, failures)
		}
		r.ExpectReplies(bothDone)
		runs := agentstest.Read(r, func(tx *store.Tx) ([]store.Run, error) { return tx.Runs(10, func(store.Run) bool { return true }) })
		if len(runs) != 3 {
			t.Errorf("commit %d: there are %d runs, want 3", n, len(runs))
		}
	}
}

func TestAnOutageBelowATaskUsesUpNoneOfItsTime(t *testing.T) {
	const outage = 2 * time.Hour
	p := plan{"go": {`{"task": "plan"}`}, "plan": {`{"task": "a"}`, `{"task": "b"}`}}
	r := start(t, storetest.Open(t), "subagents: {maxConcurrent: 1}", p)
	r.Model.Script(func(request modeltest.Request) modeltest.Reply {
		if agents.Spoken(request.Last().Content) == "a" {
			return modeltest.Reply{Status: http.StatusServiceUnavailable}
		}
		return p.reply(request)
	})
	r.Run()
	tasks := openTasks(r)
	planner, delayed := tasks[0].Item, tasks[1].Item
	r.Update(func(tx *store.Tx) error {
		turn, err := tx.OpenTurn(delayed.Session, []store.Item{delayed})
		if err != nil {
			return err
		}
		turn.Delay.Counted = turn.Delay.Counted.Add(-outage)
		return tx.SaveTurn(turn)
	})
	advance(t, r, delayed.Session)

	inbox := agentstest.Read(r, func(tx *store.Tx) ([]store.Item, error) { return tx.Inbox(planner.Session) })
	for name, item := range map[string]store.Item{"the caller": inbox[0], "the queued task": openTasks(r)[2].Item} {
		if gained := item.Deadline.Sub(planner.Deadline); gained < outage {
			t.Errorf("%s gained %s from an outage of %s", name, gained, outage)
		}
	}
}
