package model

import (
	"cmp"
	"strings"

	"roost/config"
)

const (
	// assumedOutputLimit is for a model whose limit is unknown. Servers refuse a request for more than the limit.
	assumedOutputLimit = 8192
	// reasonerOutputLimit is what every Claude from 4 and every GPT from 5 takes. Their reasoning counts towards it.
	reasonerOutputLimit = 32_000
	// leastRoom is asked for when the window seems full, because the estimate of the input errs high.
	leastRoom = 1024
)

// outputLimit is the least of what the request allows, what the model can write and what its window leaves.
func outputLimit(model config.Model, req *Request) int {
	limit := cmp.Or(model.MaxTokens, likelyOutputLimit(model.ID))
	if req.MaxOutput > 0 {
		limit = min(limit, req.MaxOutput)
	}
	if model.ContextWindow > 0 && req.Exceeds(model.ContextWindow+req.surplus-limit) {
		room := model.ContextWindow + req.surplus - req.EstimateTokens()
		limit = min(limit, max(room, leastRoom))
	}
	return limit
}

// likelyOutputLimit is for a model that neither the config nor the catalogue knows, such as one that is newer than both.
func likelyOutputLimit(id string) int {
	if claudeVersion(id) >= 400 || gptVersion(id) >= 500 && !strings.Contains(id, "-chat") {
		return reasonerOutputLimit
	}
	return assumedOutputLimit
}
