package model

import (
	"encoding/json"
	"math"
	"strconv"
)

// tokenCounts is a provider's count for one attempt.
type tokenCounts struct {
	input   int
	cached  int // the part of input that was read from the cache
	written int // the part of input that was written to the cache
	output  int
}

// inputDetails is how both of OpenAI's APIs divide the input.
type inputDetails struct {
	Cached  int `json:"cached_tokens"`
	Written int `json:"cache_write_tokens"`
}

// count takes the provider's latest count, and keeps each part within the whole.
func (a *answer) count(counts tokenCounts) {
	usage := &a.usage
	usage.Input = max(counts.input, 0)
	usage.Cached = max(min(counts.cached, usage.Input), 0)
	usage.CacheWritten = max(min(counts.written, usage.Input-usage.Cached), 0)
	usage.Output = max(counts.output, 0)
}

// reportedCost holds the fields of a usage object in which providers state a call's cost.
// They are raw, so that a shape that is not known spoils no answer.
type reportedCost struct {
	Dollars json.RawMessage `json:"cost"`
	Ticks   json.RawMessage `json:"cost_in_usd_ticks"` // xAI
	// With the user's own key for the upstream service, a router's cost is only its fee.
	OwnKey  json.RawMessage `json:"is_byok"`
	Details json.RawMessage `json:"cost_details"`
}

// charge takes the cost that the provider reports, if it reports one.
func (a *answer) charge(cost reportedCost) {
	const ticksPerDollar = 1e10
	if ticks, stated := amountOf(cost.Ticks); stated {
		a.usage.SetCost(ticks / ticksPerDollar)
		return
	}
	dollars, stated := amountOf(cost.Dollars)
	if !stated {
		return
	}
	if textOf(cost.OwnKey) == "true" {
		var details fields
		_ = json.Unmarshal(cost.Details, &details)
		upstream, stated := amountOf(details["upstream_inference_cost"])
		if !stated {
			return
		}
		dollars += upstream
	}
	a.usage.SetCost(dollars)
}

// amountOf reads a number, or a string that holds one.
func amountOf(value json.RawMessage) (amount float64, stated bool) {
	if !present(value) {
		return 0, false
	}
	amount, err := strconv.ParseFloat(textOf(value), 64)
	return amount, err == nil && amount >= 0 && !math.IsInf(amount, 0)
}
