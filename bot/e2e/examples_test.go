package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
)

func example(w *world, name string) string {
	file, err := filepath.Abs(filepath.Join("..", "..", "docs", "examples", name))
	w.check(err)
	return file
}

// following gives a chat with an example config as it is shipped, with only its models set from outside.
func following(t *testing.T, name string) (w *world, chat func(string) string) {
	w = newWorld(t)
	w.env = append(w.env, "OPENAI_BASE_URL="+w.model.URL(), "OPENAI_API_KEY="+modelKey, "ROOST_MODEL=openai/large", "WORKER_MODEL=openai/small")
	file := example(w, name)
	w.lacks(w.roost("--config", file, "check"), "warning")
	return w, func(text string) string { return w.roost("--config", file, "chat", text) }
}

// playing finds the first request whose prompt holds a role.
func (w *world) playing(role string) modeltest.Request {
	w.Helper()
	requests := w.model.Requests()
	i := slices.IndexFunc(requests, func(r modeltest.Request) bool { return strings.Contains(r.System, role) })
	if i < 0 {
		w.Fatalf("no request says %q", role)
	}
	return requests[i]
}

func TestExampleTriage(t *testing.T) {
	w, chat := following(t, "triage.yaml")
	w.contains(chat(spawn("charged twice", "agentId", "billing")+spawn("error 7", "agentId", "technical")),
		"done by billing]\necho: charged twice", "done by technical]\necho: error 7")

	desk, billing := w.playing("front desk"), w.playing("billing expert")
	w.contains(desk.System, "billing: Invoices", "technical: Errors")
	w.lacks(billing.Body, "error 7", "front desk", "sessions_spawn")
	if !slices.Equal(desk.Tools, []string{"sessions_spawn"}) || !slices.Contains(billing.Tools, "read") {
		t.Errorf("the desk has %v, and billing %v", desk.Tools, billing.Tools)
	}
}

func TestExamplePipeline(t *testing.T) {
	w, chat := following(t, "pipeline.yaml")
	w.contains(chat(spawn(spawn("the draft", "agentId", "editor"), "agentId", "writer")), "done by writer", "done by editor]\necho: the draft")
	w.contains(w.playing("You are the writer").System, "editor: Tightens")
	w.lacks(w.playing("You are the researcher").System, "editor")
	w.contains(chat(spawn("skip a stage", "agentId", "editor")), "allowAgents does not list editor")
}

func TestExamplePlanner(t *testing.T) {
	w, chat := following(t, "planner.yaml")
	var plan strings.Builder
	parts := []string{"north", "east", "south", "west"}
	for _, part := range parts {
		w.write("workspaces/planner/"+part, "news from the "+part)
		plan.WriteString(spawn(call("read", "path", part)))
	}
	w.contains(chat(plan.String()), "from the north", "from the east", "from the south", "from the west")
	for _, worker := range w.awaitChildren(2 * len(parts)) {
		if worker.Model != "small" || !slices.Equal(worker.Tools, []string{"read", "search"}) {
			t.Errorf("a worker has the model %s and the tools %v", worker.Model, worker.Tools)
		}
	}
	w.contains(w.model.Requests()[0].Model, "large")
}
