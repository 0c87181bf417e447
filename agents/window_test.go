package agents_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"roost/agents/agentstest"
	"roost/agents/model/modeltest"
	"roost/store/storetest"
)

func TestAChatInHindiIsSummarisedWhenItReallyFillsTheWindow(t *testing.T) {
	const window = 32768
	r := agentstest.New(t, storetest.Open(t), "")
	count := func(request modeltest.Request) int { return utf8.RuneCountInString(request.Body) / 3 }
	r.Model.Script(func(request modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Raw: fmt.Sprintf(`data: {"choices":[{"delta":{"content":"ok"},"finish_reason":"stop"}],`+
			`"usage":{"prompt_tokens":%d,"completion_tokens":1}}`+"\n\ndata: [DONE]\n\n", count(request))}
	})
	for range 22 {
		r.Say("ann", strings.Repeat("आज मौसम बहुत अच्छा है ", 200))
		r.Run()
	}
	largest := 0
	for _, request := range r.Model.Requests() {
		largest = max(largest, count(request))
	}
	if largest < window/2 || largest > window*3/4 {
		t.Errorf("the largest request had %d tokens", largest)
	}
	if last := lastRequest(r); !strings.Contains(last, "Summary of the conversation") || strings.Contains(last, "not summarised yet") {
		t.Errorf("the chat was not summarised whole: %.2000s", last)
	}
}
