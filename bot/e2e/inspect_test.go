package e2e

import (
	"fmt"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/bot/admin"
	"roost/bot/admin/sessions"
	"roost/store"
)

func TestAgentsAreShownAndAddedThroughARunningGateway(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: {primary: local/echo, fallbacks: [local/spare]}}}`).start()
	w.roost("agents", "add", "second")
	w.contains(w.roost("agents", "list"), "main", "second", "local/echo")
	w.contains(w.roost("agents", "show", "second", "--json"), "local/spare")
}

func TestTasksDoNotCrowdConversationsOutOfTheList(t *testing.T) {
	w := newWorld(t)
	w.roost("chat", spawn("one")+spawn("two")+spawn("three"))
	for limit, want := range map[string]int{"1": 1, "2": 2, "-1": 4} {
		if listed := roostJSON[[]sessions.Info](w, "sessions", "list", "--limit", limit); len(listed) != want || listed[0].Key != "main/terminal/main" {
			t.Errorf("with a limit of %s: %+v", limit, listed)
		}
	}
}

func TestDeletingASessionErasesItsTasksToo(t *testing.T) {
	w := newWorld(t)
	w.roost("chat", spawn(spawn("PRIVATE-WORDS")))
	run := w.latestRun()
	w.roost("chat", "--session", "other", spawn("kept"))
	w.contains(w.roost("trace", run, "--json"), "PRIVATE-WORDS")
	w.roost("sessions", "delete", "main/terminal/main")
	w.lacks(w.roost("trace", run, "--json"), "PRIVATE-WORDS")
	if left := roostJSON[[]sessions.Info](w, "sessions", "list"); len(left) != 2 {
		t.Errorf("sessions: %+v", left)
	}
}

func TestTheTraceOfAStoppedTurnShowsWhatItCost(t *testing.T) {
	w := newWorld(t).start()
	w.model.Script(func(modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Text: strings.Repeat("word ", 100), Pause: make(chan struct{})}
	})
	w.say(ana, "go on for ever")
	w.previewed("word")
	w.say(ana, "/stop")
	var spent []store.Spending
	w.until("the call is booked", func() bool { spent = roostJSON[[]store.Spending](w, "usage"); return len(spent) > 0 })
	if run := roostJSON[[]admin.Trace](w, "trace", w.latestRun())[0].Run; run.Outcome != store.Stopped || run.Usage != spent[0].Usage || len(run.Steps) != 1 {
		t.Errorf("the ledger has %s, and the trace %+v", spent[0].Usage, run)
	}
}

// latestRun is the id of the latest run that a message has started.
func (w *world) latestRun() string {
	w.Helper()
	for _, trace := range roostJSON[[]admin.Trace](w, "trace") {
		if trace.Run != nil {
			return fmt.Sprint(trace.Run.ID)
		}
	}
	w.Fatal("there is no run")
	return ""
}
