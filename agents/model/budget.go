package model

import (
	"cmp"
	"math"

	"roost/config"
	"roost/store"
)

// leastOutput is allowed however little is left of a budget: the prompt is paid for, and a few words would be of no use.
const leastOutput = 256

// Budget is what may still be spent. Dollars is infinite where there is no cap.
type Budget struct {
	Tokens  int
	Dollars float64
}

// Less is what remains after some usage.
func (b Budget) Less(spent store.Usage) Budget {
	return Budget{Tokens: b.Tokens - spent.Tokens(), Dollars: b.Dollars - spent.Dollars}
}

// Within is the tighter of two budgets, in each unit.
func (b Budget) Within(other Budget) Budget {
	return Budget{Tokens: min(b.Tokens, other.Tokens), Dollars: min(b.Dollars, other.Dollars)}
}

// Exhausted reports that nothing is left of one unit or the other.
func (b Budget) Exhausted() bool { return b.Tokens <= 0 || b.Dollars <= 0 }

// output is how many tokens the budget lets a model write.
func (b Budget) output(model config.Model) int {
	tokens := float64(b.Tokens)
	if model.Cost != nil && model.Cost.Output > 0 {
		tokens = min(tokens, math.Ceil(b.Dollars/model.Cost.Output*1e6))
	}
	return max(int(tokens), leastOutput)
}

// forAttempt limits a request's output to what its budget still buys of a model, after the earlier attempts.
func (r Request) forAttempt(model config.Model, spent store.Usage) *Request {
	if r.Budget != nil {
		r.affordable = r.Budget.Less(spent).output(model)
		r.MaxOutput = min(cmp.Or(r.MaxOutput, r.affordable), r.affordable)
	}
	return &r
}

// cutIfSpent ends a response whose failed attempts have left nothing of a budget for another, and reports that. budget may be nil.
func (r *Response) cutIfSpent(budget *Budget) bool {
	if budget == nil || r.Usage.Tokens() == 0 || !budget.Less(r.Usage).Exhausted() {
		return false
	}
	r.Truncated = true
	r.Cut = OverBudget
	return true
}
