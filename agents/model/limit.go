package model

import (
	"cmp"

	"roost/config"
)

const (
	// assumedOutputLimit is for a model whose limit is unknown. Servers refuse a request for more than the limit.
	assumedOutputLimit = 8192
	// leastRoom is asked for when the window seems full, because the estimate of the input errs high.
	leastRoom = 1024
)

// outputLimit is the least of what the request allows, what the model can write and what its window leaves.
func outputLimit(model config.Model, req *Request) int {
	limit := cmp.Or(model.MaxTokens, assumedOutputLimit)
	if req.MaxOutput > 0 {
		limit = min(limit, req.MaxOutput)
	}
	if model.ContextWindow > 0 && req.Exceeds(model.ContextWindow+req.surplus-limit) {
		room := model.ContextWindow + req.surplus - req.EstimateTokens()
		limit = min(limit, max(room, leastRoom))
	}
	return limit
}
