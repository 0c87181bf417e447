package agents_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"roost/agents/agentstest"
	"roost/agents/model/modeltest"
	"roost/agents/tools"
	"roost/config"
	"roost/store"
	"roost/store/storetest"
)

// posting is the result of a tool that sends "posted" to its chat.
func posting(c *tools.Caller) tools.Result {
	return tools.Result{Commit: func(tx *store.Tx) (tools.Result, error) {
		return tools.Result{Text: "sent", Replied: true}, tx.Post(store.ReplyTo(c.Item, "posted"))
	}}
}

func spentByModel(r *agentstest.Rig) map[config.ModelRef]store.Usage {
	ledger := agentstest.Read(r, func(tx *store.Tx) (store.Breakdown, error) {
		return tx.SumLedger(store.LedgerQuery{By: []store.LedgerColumn{store.ModelColumn}})
	})
	spent := map[config.ModelRef]store.Usage{}
	for _, sum := range ledger.Sums {
		spent[sum.Model] = sum.Usage
	}
	return spent
}

func TestATurnSurvivesTheFailureOfAnyReadOrCommit(t *testing.T) {
	for name, fail := range map[string]func(*storetest.Faults, int){
		"read":   (*storetest.Faults).FailRead,
		"commit": (*storetest.Faults).FailCommit,
	} {
		t.Run(name, func(t *testing.T) {
			n := 1
			for runWithFault(t, n, fail) && !t.Failed() {
				n++
			}
			if n < 5 {
				t.Errorf("stopped at %s %d", name, n)
			}
		})
	}
}

// runWithFault runs a turn with a tool of each effect, and reports whether it lasted until the nth operation.
func runWithFault(t *testing.T, n int, fail func(*storetest.Faults, int)) bool {
	s, faults := storetest.OpenFaulty(t)
	acts := 0
	r := agentstest.New(t, s, "",
		tool("act", tools.External, func(*tools.Caller) tools.Result {
			acts++
			return tools.Textf("acted")
		}),
		tool("post", tools.Stored, posting),
		tool("look", tools.None, func(*tools.Caller) tools.Result { return tools.Textf("seen") }))
	r.Model.Script(obey)
	r.Say("ann", "use act post look")

	fail(faults, n)
	failures := r.Try()
	fired := faults.Fired()
	fail(faults, 0)

	if fired && (len(failures) != 1 || !errors.Is(failures[0], storetest.ErrInjected)) {
		t.Errorf("fault %d was reported as %v", n, failures)
	}
	r.ExpectReplies("posted", "re seen")
	history := r.History()
	if len(history) > 2 && strings.Contains(history[2], "outcome is unknown") { // the result's own commit failed
		history[2] = "tool: acted"
	}
	expect(t, "history", history, "user: ann (ann): use act post look", "assistant: ", "tool: acted", "tool: sent", "tool: seen", "assistant: re seen")
	if booked, made := spentByModel(r)["local/echo"].Calls, len(r.Model.Requests()); booked != made {
		t.Errorf("fault %d: %d model calls were booked, and %d made", n, booked, made)
	}
	if acts != 1 || faults.LateWrites() != 0 {
		t.Errorf("fault %d: the tool ran %d times, and %d writes followed a failed read", n, acts, faults.LateWrites())
	}
	return fired
}

func TestAfterACrashOnlyACallWithSideEffectsIsNotRepeated(t *testing.T) {
	for effect, want := range map[tools.Effect]struct {
		runs   int
		answer string
	}{
		tools.None:     {2, "re done"},
		tools.Stored:   {2, "re done"},
		tools.External: {1, "re Error: The gateway restarted while this call was running"},
	} {
		process, crash := context.WithCancel(t.Context())
		runs := 0
		r := agentstest.New(t, storetest.Open(t), "", tool("act", effect, func(*tools.Caller) tools.Result {
			runs++
			crash()
			return tools.Textf("done")
		}))
		r.Model.Script(obey)
		r.Say("ann", "use act")
		if err := r.Advance(process, agentstest.Session); err != nil {
			t.Fatal(err)
		}
		expect(t, "replies before the restart", r.Replies())
		r.Restart()
		r.Run()
		if replies := r.Replies(); len(replies) != 1 || !strings.HasPrefix(replies[0], want.answer) || runs != want.runs {
			t.Errorf("effect %d: %d runs and the replies %q, want %v", effect, runs, replies, want)
		}
		if calls := len(r.Model.Requests()); calls != 2 {
			t.Errorf("effect %d: the model was called %d times", effect, calls)
		}
	}
}

func TestAPlainTurnCommitsOnce(t *testing.T) {
	s, faults := storetest.OpenFaulty(t)
	r := agentstest.New(t, s, "")
	r.Model.Script(obey)
	r.Say("ann", "hello")
	faults.FailCommit(2)
	r.Run()
	faults.FailCommit(0)
	r.ExpectReplies("re ann (ann): hello")
}

func TestATurnThatHasReactedMayEndWithoutWords(t *testing.T) {
	for _, last := range []string{store.Silence, ""} {
		r := agentstest.New(t, storetest.Open(t), "", tool("post", tools.Stored, posting))
		r.Model.Script(func(request modeltest.Request) modeltest.Reply {
			if request.Last().Role == "tool" {
				return modeltest.Reply{Text: last}
			}
			return obey(request)
		})
		r.Say("ann", "use post")
		r.Run()
		r.ExpectReplies("posted")
		expect(t, "history", r.History(), "user: ann (ann): use post", "assistant: ", "tool: sent", "assistant: NO_REPLY")
	}
}

func TestAFailedModelsTokensAreBookedUnderItsOwnName(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	r.Model.Script(func(request modeltest.Request) modeltest.Reply {
		if request.Model == "echo" { // it breaks off
			return modeltest.Reply{Raw: `data: {"choices":[{"delta":{"content":"Ha"}}],"usage":{"prompt_tokens":7000,"completion_tokens":1}}` + "\n\n" +
				`data: {"error":{"message":"overloaded","code":503}}` + "\n\n"}
		}
		return obey(request)
	})
	r.Say("ann", "hello")
	r.Run()
	r.ExpectReplies("re ann (ann): hello")
	spent := spentByModel(r)
	if spent["local/echo"].Input != 7000 || spent["local/spare"].Calls != 1 || spent["local/spare"].Input >= 7000 {
		t.Errorf("the ledger has %#v", spent)
	}
}

func TestATurnThatLoopsOrRunsLongIsEnded(t *testing.T) {
	for settings, want := range map[string]string{
		"":                           "I stopped because I was in a loop: my last 5 steps brought only errors or repeats.",
		"budget: {stepsPerTurn: 2}":  "I stopped because this reached my limit of 2 steps for one turn.",
		"budget: {tokensPerTurn: 9}": "I stopped because this reached my budget limit of 9 tokens for one request.",
	} {
		r := agentstest.New(t, storetest.Open(t), settings, tool("look", tools.None, func(*tools.Caller) tools.Result { return tools.Textf("use look") }))
		r.Model.Script(obey)
		r.Say("ann", "use look")
		r.Run()
		r.ExpectReplies(want)
	}
}

func TestACallWaitsForApprovalThroughARestart(t *testing.T) {
	for approved, want := range map[bool]string{true: "re acted", false: "re no"} {
		r := agentstest.New(t, storetest.Open(t), "tools: {requireApproval: [act]}",
			tool("act", tools.External, func(*tools.Caller) tools.Result { return tools.Textf("acted") }))
		r.Model.Script(obey)
		r.Say("ann", "use act")
		r.Run()
		r.Restart()
		r.Run()
		if asked := r.Replies(); len(asked) != 1 || !strings.Contains(asked[0], "asks for approval to use `act`") {
			t.Fatalf("the owners were asked %q", asked)
		}
		r.Update(func(tx *store.Tx) error {
			asks, err := tx.Approvals(tx.Now())
			if err != nil {
				return err
			}
			return tx.AnswerAsk(asks[0], approved, "no", tx.Now())
		})
		r.Run()
		r.ExpectReplies(want)
	}
}
