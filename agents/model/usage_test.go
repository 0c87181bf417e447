package model

import (
	"testing"

	"roost/agents/model/modeltest"
	"roost/config"
)

func TestReportedCostWins(t *testing.T) {
	b := newBench(t, config.Provider{Models: []config.Model{{ID: "m", Cost: &config.Cost{Input: 1e6}}}})
	for cost, want := range map[string]float64{
		`"cost":0.25`:                    0.25,
		`"cost":"0.25"`:                  0.25,
		`"cost":0`:                       0,
		`"cost_in_usd_ticks":2500000000`: 0.25,
		`"cost":0.25,"is_byok":true,"cost_details":{"upstream_inference_cost":0.5}`: 0.75,
		`"cost":-1`:         3,
		`"cost":"NaN"`:      3,
		`"cost":{"some":1}`: 3,
	} {
		b.replies(modeltest.Reply{Raw: sse(delta(`"content":"ok"`), `{"usage":{"prompt_tokens":3,"completion_tokens":1,`+cost+`}}`, "[DONE]")})
		equal(t, cost, b.answer(ask("hi")).Usage.Dollars, want)
	}
}
