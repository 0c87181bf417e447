package agents_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"roost/agents/agentstest"
	"roost/agents/model/modeltest"
	"roost/agents/tools"
	"roost/config"
	"roost/store"
	"roost/store/storetest"
)

const (
	refusedNotice = "The model provider refused that request, and my owner can see why with `roost trace`."
	earlierNotice = "The model provider refuses an earlier part of this conversation, so I go on without that part."
	resultNotice  = "The model provider refuses what one of my tools returned, so I go on without it."
)

// refusing scripts a model that refuses some requests in words that say nothing, and counts the refusals.
func refusing(r *agentstest.Rig, status int, refuses func(modeltest.Request) bool) (refusals *atomic.Int32) {
	refusals = new(atomic.Int32)
	r.Model.Script(func(request modeltest.Request) modeltest.Reply {
		switch {
		case refuses(request):
			refusals.Add(1)
			return modeltest.Reply{Status: status, Text: "Computer says no."}
		case strings.Contains(request.Last().Content, "use "):
			return obey(request)
		default:
			return modeltest.Reply{Text: "ok"}
		}
	})
	return refusals
}

func has(word string) func(modeltest.Request) bool {
	return func(r modeltest.Request) bool { return strings.Contains(r.Body, word) }
}

func never(modeltest.Request) bool { return false }

// converse says one thing, and returns the replies without the notice of a delay, which the rig's short patience makes.
func converse(t *testing.T, r *agentstest.Rig, text string) []string {
	t.Helper()
	r.Say("ann", text)
	advanceUntil(t, r, idle(r))
	return slices.DeleteFunc(r.Replies(), func(reply string) bool { return reply == delayNotice })
}

// expectOneRequest checks that a later turn pays nothing for an earlier refusal.
func expectOneRequest(t *testing.T, r *agentstest.Rig) {
	t.Helper()
	before := len(r.Model.Requests())
	expect(t, "a later turn", converse(t, r, "later"), "ok")
	if requests := len(r.Model.Requests()) - before; requests != 1 {
		t.Errorf("a later turn took %d requests", requests)
	}
}

func forEachStatus(t *testing.T, test func(t *testing.T, status int)) {
	for _, status := range []int{http.StatusBadRequest, http.StatusForbidden, http.StatusInternalServerError} {
		t.Run(fmt.Sprint(status), func(t *testing.T) { test(t, status) })
	}
}

func TestARefusedMessageIsNotSentAgain(t *testing.T) {
	forEachStatus(t, func(t *testing.T, status int) {
		r := agentstest.New(t, storetest.Open(t), "")
		refusing(r, status, has("TABOO"))
		converse(t, r, "fact0;")
		expect(t, "replies", converse(t, r, "TABOO"), refusedNotice)
		expectOneRequest(t, r)
		expectFacts(t, lastRequest(r), 1)
	})
}

func TestOnlyTheEarlierMessagesThatAreRefusedAreLeftOut(t *testing.T) {
	forEachStatus(t, func(t *testing.T, status int) {
		r := agentstest.New(t, storetest.Open(t), "")
		refusing(r, status, never)
		const facts = 12
		for i := range facts {
			converse(t, r, fmt.Sprintf("fact%d;", i))
			if i == 2 || i == 9 {
				converse(t, r, "TABOO")
			}
		}
		refusing(r, status, has("TABOO"))
		expect(t, "replies", converse(t, r, "go on"), earlierNotice, "ok")
		r.Restart()
		expectOneRequest(t, r)
		expectFacts(t, lastRequest(r), facts)
		if told := strings.Count(lastRequest(r), "refuses requests that contain this message"); told != 2 {
			t.Errorf("the model is told of %d messages", told)
		}
		if !slices.Contains(r.History(), "user: ann (ann): TABOO") {
			t.Error("the message is not on record")
		}
	})
}

func TestARefusedResultIsLeftOutAndTheTurnGoesOn(t *testing.T) {
	forEachStatus(t, func(t *testing.T, status int) {
		returns := func(name config.ToolName, text string) tools.Tool {
			return tool(name, tools.None, func(*tools.Caller) tools.Result { return tools.Result{Text: text} })
		}
		r := agentstest.New(t, storetest.Open(t), "", returns("good", "fact0;"), returns("bad", "TABOO"))
		refusing(r, status, has("TABOO"))
		expect(t, "replies", converse(t, r, "use bad good"), resultNotice, "ok")
		expectOneRequest(t, r)
		expectFacts(t, lastRequest(r), 1)
	})
}

func TestARefusedSummaryIsLeftOut(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	refusing(r, http.StatusBadRequest, has("TABOO"))
	converse(t, r, "fact0;")
	r.Update(func(tx *store.Tx) error {
		return tx.EditSession(agentstest.Session, func(s *store.Session) { s.Summary = "TABOO" })
	})
	expect(t, "replies", converse(t, r, "go on"), earlierNotice, "ok")
	expectOneRequest(t, r)
	expectFacts(t, lastRequest(r), 1)
}

func TestAHistoryThatIsRefusedForItsSizeIsSummarised(t *testing.T) {
	for _, status := range []int{http.StatusBadRequest, http.StatusTooManyRequests, http.StatusInternalServerError} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			r := agentstest.New(t, storetest.Open(t), "")
			refusals := refusing(r, status, func(request modeltest.Request) bool { return len(request.Body) > 30_000 })
			troubledTurns := 0
			for range 30 {
				before := refusals.Load()
				expect(t, "replies", converse(t, r, strings.Repeat("word ", 500)), "ok")
				if refusals.Load() > before {
					troubledTurns++
				}
			}
			if last := lastRequest(r); troubledTurns != 1 || !strings.Contains(last, "Summary of the conversation") {
				t.Errorf("%d turns met a refusal, and the last request is %.300s", troubledTurns, last)
			}
		})
	}
}

func TestAHistoryFarAboveAnUnstatedLimitIsSummarisedAndNotBlamed(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	refusing(r, 0, never)
	for range 60 {
		converse(t, r, strings.Repeat("word ", 250))
	}
	refusing(r, http.StatusBadRequest, func(request modeltest.Request) bool { return len(request.Body) > 14_000 })
	expect(t, "replies", converse(t, r, "go on"), "ok")
	if last := lastRequest(r); !strings.Contains(last, "Summary of the conversation") {
		t.Errorf("the last request is %s", last)
	}
}

func TestAMessageTooLongForTheModelGoesToALargerFallback(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	local := r.Config.Models.Providers["local"]
	local.Models = []config.Model{{ID: "spare", ContextWindow: 200_000}}
	r.Config.Models.Providers["local"] = local
	r.Restart()
	refusing(r, http.StatusRequestEntityTooLarge, func(request modeltest.Request) bool { return request.Model == "echo" })
	expect(t, "replies", converse(t, r, strings.Repeat("word ", 5000)), "ok")
}

func TestAnOutputLimitThatIsRefusedIsLowered(t *testing.T) {
	limit := regexp.MustCompile(`"max_tokens":(\d+)`)
	for _, status := range []int{http.StatusBadRequest, http.StatusTooManyRequests} {
		r := agentstest.New(t, storetest.Open(t), "")
		refusing(r, status, func(request modeltest.Request) bool {
			tokens, _ := strconv.Atoi(limit.FindStringSubmatch(request.Body)[1])
			return tokens > 5000
		})
		expect(t, "replies", converse(t, r, "hello"), "ok")
		expectOneRequest(t, r)
	}
}

func TestAChatThatOnlyAFallbackTakesStaysThereUntilItStartsOver(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	refusing(r, http.StatusBadRequest, func(request modeltest.Request) bool { return request.Model == "echo" && has("TABOO")(request) })
	expect(t, "replies", converse(t, r, "TABOO"), "ok")
	expectOneRequest(t, r)
	r.Update(func(tx *store.Tx) error { return tx.Restart(agentstest.Session) })
	expectOneRequest(t, r)
	if !strings.Contains(lastRequest(r), `"model":"echo"`) {
		t.Error("a new conversation does not go to the primary")
	}
}

func TestARefusalThatIsNotTheHistorysFaultCostsNoHistory(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	refusing(r, http.StatusNotFound, never)
	converse(t, r, "fact0;")

	refusals := refusing(r, http.StatusNotFound, has(""))
	expect(t, "replies to a wrong model id", converse(t, r, "hello"), refusedNotice)
	if refusals.Load() > 4 {
		t.Errorf("%d requests", refusals.Load())
	}

	var served atomic.Int32
	refusing(r, http.StatusBadRequest, func(modeltest.Request) bool { return served.Add(1) <= 2 })
	expect(t, "replies after a chance refusal", converse(t, r, "fact1;"), "ok")
	expectFacts(t, lastRequest(r), 2)
}

func TestAnOutageIsProbedOnceAndWaitedOut(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	refusals := refusing(r, http.StatusInternalServerError, has(""))
	r.Say("ann", "fact0;")
	advanceUntil(t, r, func() bool { return refusals.Load() > 12 })
	if probes := slices.DeleteFunc(r.Model.Requests(), has("fact0;")); len(probes) != 1 {
		t.Errorf("%d probes", len(probes))
	}
	refusing(r, 0, never)
	advanceUntil(t, r, idle(r))
	r.ExpectReplies(delayNotice, "ok")
}

func TestABusyRateLimitIsWaitedOutThoughAMinimalRequestWouldPass(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	refusing(r, 0, never)
	converse(t, r, strings.Repeat("word ", 500))
	r.Update(func(tx *store.Tx) error { return tx.Restart(agentstest.Session) })
	refusals := refusing(r, http.StatusTooManyRequests, has("fact0;"))
	r.Say("ann", "fact0;")
	advanceUntil(t, r, func() bool { return refusals.Load() > 12 })
	refusing(r, 0, never)
	advanceUntil(t, r, idle(r))
	r.ExpectReplies(delayNotice, "ok")
}

func TestAPauseThatOneRequestCausesIsLifted(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	wait := "0.001"
	limited := func(request modeltest.Request) modeltest.Reply {
		if len(request.Body) > 30_000 {
			return modeltest.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {wait}}}
		}
		return modeltest.Reply{Text: "ok"}
	}
	r.Model.Script(limited)
	r.Say("ann", strings.Repeat("word ", 7000))
	r.Run()
	editDelay(r, func(delay *store.Delay) { delay.Since = delay.Since.Add(-time.Minute) })
	wait = "3600"
	r.Model.Script(limited)
	advanceUntil(t, r, idle(r))
	if replies := r.Replies(); !strings.Contains(replies[len(replies)-1], "too long") {
		t.Errorf("the replies are %q", replies)
	}
	expectOneRequest(t, r)
}

func TestTrialsArePaidForAndStopAtTheBudget(t *testing.T) {
	const budget = 6000
	r := agentstest.New(t, storetest.Open(t), fmt.Sprintf("budget: {tokensPerTurn: %d}", budget))
	refusing(r, 0, never)
	converse(t, r, "TABOO")
	for range 16 {
		converse(t, r, strings.Repeat("word ", 200))
	}
	refusing(r, http.StatusBadRequest, has("TABOO"))
	before := len(r.Model.Requests())
	id := r.Say("ann", "go on")
	r.Run()
	billed := 0
	for _, request := range slices.DeleteFunc(r.Model.Requests()[before:], has("TABOO")) {
		billed += len(request.Body) / 4
	}
	run := agentstest.Read(r, func(tx *store.Tx) (store.Run, error) {
		run, _, err := tx.Run(id)
		return run, err
	})
	if run.Outcome != store.Limited || run.Usage.Input != billed || billed > budget*3/2 {
		t.Errorf("the turn ended as %s with %d input tokens, of %d billed", run.Outcome, run.Usage.Input, billed)
	}
}
