package agents_test

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"roost/agents/agentstest"
	"roost/agents/model/modeltest"
	"roost/agents/tools"
	"roost/store/storetest"
)

// factKeeper scripts a model whose summaries list the facts that they are shown, once they work.
func factKeeper(r *agentstest.Rig) (works *atomic.Bool) {
	works = new(atomic.Bool)
	fact := regexp.MustCompile(`fact\d+;`)
	r.Model.Script(func(request modeltest.Request) modeltest.Reply {
		switch {
		case !strings.HasPrefix(request.System, "Summarise"):
			return modeltest.Reply{Text: "noted"}
		case works.Load():
			return modeltest.Reply{Text: strings.Join(fact.FindAllString(request.Body, -1), " ")}
		default:
			return modeltest.Reply{Status: http.StatusInternalServerError}
		}
	})
	return works
}

func lastRequest(r *agentstest.Rig) string {
	requests := r.Model.Requests()
	return requests[len(requests)-1].Body
}

func expectFacts(t *testing.T, text string, count int) {
	t.Helper()
	for i := range count {
		if !strings.Contains(text, fmt.Sprintf("fact%d;", i)) {
			t.Fatalf("fact %d of %d is lost", i, count)
		}
	}
}

func TestAFailedSummaryDropsNothingThatFits(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	works := factKeeper(r)
	for i := range 110 {
		works.Store(i > 103)
		r.Say("ann", fmt.Sprintf("fact%d;", i))
		r.Run()
		expectFacts(t, lastRequest(r), i+1)
	}
	if !strings.Contains(lastRequest(r), "Summary of the conversation") {
		t.Error("the summary was not tried again")
	}
}

func TestTrimmedMessagesCanBeReadAndJoinTheNextSummary(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "", tool("read", tools.None, func(*tools.Caller) tools.Result { return tools.Result{} }))
	works := factKeeper(r)
	const facts = 40
	for i := range facts {
		r.Say("ann", fmt.Sprintf("fact%d; %s", i, strings.Repeat("word ", 1200)))
		r.Run()
	}
	pointer := regexp.MustCompile(`left out here to save room.*?read (\S+\.txt)`).FindStringSubmatch(lastRequest(r))
	if pointer == nil {
		t.Fatal("the model is not told what was trimmed")
	}
	trimmed, err := os.ReadFile(pointer[1])
	if err != nil {
		t.Fatal(err)
	}
	expectFacts(t, string(trimmed)+lastRequest(r), facts)

	works.Store(true)
	for range 17 {
		r.Say("ann", "more")
		r.Run()
	}
	expectFacts(t, lastRequest(r), facts)
	if strings.Contains(lastRequest(r), "left out here") {
		t.Error("the model is still told of trimmed messages")
	}
}

func TestAMessageThatIsTooLongFailsAloneAndStaysOnRecord(t *testing.T) {
	r := agentstest.New(t, storetest.Open(t), "")
	r.Model.SetWindow(5000)
	r.Model.Script(obey)
	long := "start " + strings.Repeat("1,2,", 6000) + " end"
	r.Say("ann", long)
	r.Say("bob", "a question")
	r.Run()
	r.ExpectReplies("That is too long for the model to read; please send a shorter version.", "re bob (bob): a question")
	if history := r.History(); len(history) != 4 || !strings.Contains(history[0], long) {
		t.Errorf("the history has %d messages, without the long one", len(history))
	}
	if last := lastRequest(r); !strings.Contains(last, "start 1,2") || !strings.Contains(last, "2, end") {
		t.Errorf("the model sees no excerpt: %s", last)
	}
}
