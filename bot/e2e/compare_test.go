package e2e

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"roost/agents/model/modeltest"
	"roost/bot/admin"
	"roost/bot/admin/sessions"
	"roost/bot/compare"
	"roost/store"
)

type comparison struct {
	Totals map[compare.Way]compare.Score
	Trials []compare.TrialResult
}

// cases writes a file with one case, which expects the city Porto.
func (w *world) cases(task string) string {
	return w.write("cases.yaml", "cases: [{expect: {city: Porto}, task: "+strconv.Quote(task)+"}]")
}

// noTrialIsLeft checks for sessions, work, files and memories, of which the test itself may have made some.
func (w *world) noTrialIsLeft(histories, memories int) {
	w.Helper()
	folders, _ := os.ReadDir(filepath.Join(w.home, "trials"))
	got := []int{
		len(roostJSON[[]sessions.Info](w, "sessions", "list")), len(roostJSON[[]store.Memory](w, "memory", "list")),
		roostJSON[admin.Status](w, "status").Items, len(folders),
	}
	if want := []int{histories, memories, 0, 0}; !slices.Equal(got, want) {
		w.Errorf("sessions, memories, inbox items and folders: %v, want %v", got, want)
	}
}

// eventReader delegates each document if it can, and overlooks the change of date if it cannot.
func eventReader(r modeltest.Request) modeltest.Reply {
	delegates := slices.Contains(r.Tools, "sessions_spawn")
	switch {
	case isChild(r):
		return obey(r)
	case r.Last().Role == "user":
		var orders strings.Builder
		for _, file := range []string{"invitation.md", "update.md", "supplies.md"} {
			order := call("read", "path", file)
			if delegates {
				order = spawn(order)
			}
			orders.WriteString(order)
		}
		return obey(modeltest.Request{Messages: []modeltest.Message{{Content: orders.String()}}})
	}
	date := map[bool]string{false: "2031-04-12", true: "2031-04-19"}[delegates]
	return modeltest.Reply{Text: "```json\n" + `{"date": "` + date + `", "room": "the glasshouse", "doors": "09:30", "price": 4.5, "tables": 18}` + "\n```"}
}

func TestCompareRunsTheShippedExample(t *testing.T) {
	w := newWorld(t, `models: {providers: {local: {baseUrl: "${MODEL}", models: [{id: echo, cost: {input: 2, output: 8}}]}}}`)
	w.model.Script(eventReader)
	result := roostJSON[comparison](w, "compare", example(w, "cases.yaml"))
	alone, delegating := result.Totals[compare.Alone], result.Totals[compare.Delegating]
	if alone.Correct != 4 || alone.Tasks != 0 || delegating.Correct != 5 || delegating.Tasks != 3 || delegating.Usage.Calls != 8 {
		t.Errorf("alone %+v, with delegation %+v", alone, delegating)
	}
	alone.Add(delegating)
	if spent := roostJSON[[]store.Spending](w, "usage")[0]; spent.Tokens() != alone.Usage.Tokens() ||
		spent.Dollars == 0 || math.Abs(spent.Dollars-alone.Usage.Dollars) > 1e-9 {
		t.Errorf("the trials report %s, and the ledger %s", alone.Usage, spent.Usage)
	}
	w.contains(w.prompts(), "Doors open at 09:30", "one week later", "borrowed 6 more")
	w.lacks(w.model.Requests()[0].Body, "2031-04-19", "Glasshouse")

	w.start()
	var table, progress output
	cmd := w.command("compare", example(w, "cases.yaml"))
	cmd.Stdout, cmd.Stderr = &table, &progress
	w.check(cmd.Run())
	w.contains(table.String(), "4/5", "5/5", "$0.0", "date: expected 2031-04-19, got 2031-04-12")
	w.lacks(table.String(), "running", "did not delegate")
	w.contains(progress.String(), "[2/2] seed-swap, delegation: 5 of 5 correct")
	w.contains(w.roost("trace", strconv.Itoa(int(result.Trials[1].Run))), "foreground")
	w.noTrialIsLeft(0, 0)
}

func TestTrialsLearnNothingAndLeaveNothing(t *testing.T) {
	w := newWorld(t)
	w.roost("chat", call("memory_save", "text", "OWN note")+call("memory_save", "text", "COMMON note", "shared", true))
	w.write("workspaces/main/notes.txt", "KEPT")
	task := call("memory_search", "query", "note") + call("read", "path", "notes.txt") +
		call("memory_save", "text", "a trial's note", "shared", true) + call("write", "path", "notes.txt", "content", "overwritten")
	for _, trial := range roostJSON[comparison](w, "compare", w.cases(task)).Trials {
		w.contains(trial.Answer, "No matches", "no such file", "Saved as", "Saved notes.txt")
	}
	w.contains(w.read("workspaces/main/notes.txt"), "KEPT")
	w.noTrialIsLeft(1, 2)
	w.contains(w.roost("compare", w.cases("/help")), "did not delegate", "no JSON object", "city: expected Porto, got nothing")
}

func TestATrialWaitsForBackgroundTasksButForNoPerson(t *testing.T) {
	w := newWorld(t, `tools: {requireApproval: [write]}`)
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		switch {
		case isChild(r) && len(r.Messages) == 1:
			return modeltest.Reply{Text: "QUESTION: Which country?"}
		case strings.Contains(r.Last().Content, "[Background task"):
			return modeltest.Reply{Text: `{"city": "Porto"}`}
		}
		return obey(r)
	})
	trials := roostJSON[comparison](w, "compare", w.cases(spawn("look", "background", true)+call("write", "path", "x", "content", "x"))).Trials
	w.contains(strings.Join(trials[1].Problems, "\n"), "without approval of write", "without an answer to: Which country?")
	if got := trials[1]; got.Correct != 1 || got.Tasks != 1 || got.Usage.Calls != 5 {
		t.Errorf("with delegation: %+v", got)
	}
}

func TestATrialThatIsCutShortIsStoppedAndCleared(t *testing.T) {
	w := newWorld(t)
	w.children()
	file := w.cases(call("memory_save", "text", "note") + spawn("endless"))
	cut := func(signal syscall.Signal, children int) {
		cmd := w.command("compare", file)
		w.check(cmd.Start())
		w.awaitChildren(children)
		w.check(cmd.Process.Signal(signal))
		if cmd.Wait() == nil {
			t.Error("the command reported success")
		}
	}
	cut(syscall.SIGINT, 1)
	w.noTrialIsLeft(0, 0)
	cut(syscall.SIGKILL, 2)
	w.start()
	w.noTrialIsLeft(0, 0)
	cut(syscall.SIGKILL, 3)
	w.until("the trial is gone", func() bool {
		folders, _ := os.ReadDir(filepath.Join(w.home, "trials"))
		return len(folders) == 0
	})
	w.noTrialIsLeft(0, 0)
}

func TestCompareNamesTheFaultInACasesFile(t *testing.T) {
	w := newWorld(t)
	w.write("large.txt", strings.Repeat("x", 2<<20+1))
	const sound = "cases:\n  - task: t\n    expect: {a: b}\n"
	for text, want := range map[string]string{
		"":                                "there are no cases",
		sound + "    filez: [a]":          `cases.yaml:4: cases[0].filez: unknown key; did you mean "files"?`,
		sound + "    files: [absent.txt]": "no such file",
		sound + "    files: [large.txt]":  "2 MiB",
		sound + "    files: [cases.yaml, ./cases.yaml]": "two cannot be named cases.yaml",
		sound + "  - task: t":                           "cases.yaml:4: cases[1].expect",
		sound + "  - {expect: {a: }, task: t}":          "cases[1].expect.a: give the right value",
		sound + "  - {expect: {a: b}}":                  "cases[1].task",
		sound + "  - {name: case 1}":                    "an earlier case",
		sound + "agent: mian":                           `did you mean "main"?`,
	} {
		w.refuses("compare "+w.write("cases.yaml", text), want)
	}
	if len(w.model.Requests()) > 0 {
		t.Error("the model was called")
	}
}
