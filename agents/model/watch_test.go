package model

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/config"
)

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestWhatCountsAsALoop(t *testing.T) {
	chorus := strings.Repeat("Na na na, na-na-na na, hey you\n", 20)
	for name, test := range map[string]struct {
		kind  outputKind
		text  string
		loops bool
	}{
		"a sentence":            {textOutput, "Well. " + strings.Repeat("I will answer now. ", 1200), true},
		"a page":                {reasoningOutput, strings.Repeat(numbered("Let me check step %d again. ", 100), 12), true},
		"spaces in arguments":   {argumentsOutput, `{"path":` + strings.Repeat(" \n", 40_000), true},
		"a table":               {textOutput, numbered("| %d | yes | no | no | no |\n", 5000), false},
		"a list":                {textOutput, numbered("%d. the same\n", 9000), false},
		"code":                  {textOutput, numbered("if err := step%d(); err != nil {\n\treturn err\n}\n", 2000), false},
		"a song":                {textOutput, numbered("Verse %d\n"+chorus, 40) + strings.Repeat(chorus, 12), false},
		"a file of empty cells": {argumentsOutput, strings.Repeat("0,0,0,0\n", 6000), false},
	} {
		var w watch
		for start := 0; start < len(test.text); start += 7 {
			w.add(test.kind, test.text[start:min(start+7, len(test.text))], 0)
		}
		equal(t, name, w.cut == Looping, test.loops)
	}
}

func TestALoopIsCutPaidForAndNotKept(t *testing.T) {
	loop := strings.Repeat("再说一遍。", 6000)
	never := make(chan struct{})
	for _, api := range []config.API{"", config.Responses} {
		for name, test := range map[string]struct {
			reply modeltest.Reply
			want  string
		}{
			"text":         {modeltest.Reply{Text: "Well: " + loop, Pause: never}, "Well: 再说一遍。"},
			"in tags":      {modeltest.Reply{Text: "<think>" + loop, Pause: never}, ""},
			"arguments":    {modeltest.Reply{Calls: []modeltest.Call{{Name: "write", Arguments: loop}}}, ""},
			"at the limit": {modeltest.Reply{Text: "Well: " + loop[:3000], Truncated: true, NoUsage: true}, "Well: 再说一遍。"},
		} {
			b := newBench(t, config.Provider{API: api})
			b.replies(test.reply)
			response := b.answer(ask("hi"))
			if response.Cut != Looping || response.Message.Text != test.want || len(response.Message.Calls) > 0 || response.Usage.Output < 1000 {
				t.Errorf("%s through %q: %q after %v, with the text %.60q", name, api, response.Cut, response.Usage, response.Message.Text)
			}
		}
	}
	b := newBench(t, config.Provider{})
	b.replies(modeltest.Reply{Reasoning: loop, Text: "never reached"})
	equal(t, "reasoning", b.answer(ask("hi")).Cut, Looping)
}

func TestABudgetLimitsTheOutputAndCutsAServerThatIgnoresThat(t *testing.T) {
	b := newBench(t, config.Provider{Models: []config.Model{{ID: "m", Cost: &config.Cost{Output: 1000}}}})
	b.replies(whole(strings.Split(strings.TrimSpace(numbered(delta(`"content":"line %d. "`)+"\n", 3000)), "\n")...))
	for budget, limit := range map[Budget]int{{700, math.Inf(1)}: 700, {700, 0.5}: 500, {1, 1}: leastOutput} {
		req := ask("hi")
		req.Budget = &budget
		response := b.answer(req)
		holds(t, b.last().Body, fmt.Sprintf(`"max_tokens":%d`, limit))
		if output := response.Usage.Output; response.Cut != OverBudget || output < limit || output > limit+10 {
			t.Errorf("with %v: %q after %d tokens", budget, response.Cut, output)
		}
	}
}

func TestRetriesEndAtTheBudget(t *testing.T) {
	b := retrying(t, config.Provider{})
	b.replies(modeltest.Reply{Raw: sse(delta(`"content":"a start"`))})
	b.inVirtualTime(t, func(t *testing.T) {
		req := ask(strings.Repeat("word ", 1000))
		req.Budget = &Budget{Tokens: 3 * req.EstimateTokens(), Dollars: math.Inf(1)}
		equal(t, "cut", b.answer(req).Cut, OverBudget)
		equal(t, "attempts", len(b.Requests()), 3)
	})
}
