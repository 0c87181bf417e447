// Package model calls language models on OpenAI-compatible and Anthropic-compatible servers.
//
// A [Pool] retries and falls back; each attempt encodes the request for one provider's quirks,
// streams it through chat completions, the Responses API or the Messages API, and assembles a history message.
package model

import (
	"encoding/json"

	"roost/config"
	"roost/store"
)

// Tool is a tool as the model is told of it.
type Tool struct {
	Name        config.ToolName
	Description string
	Schema      json.RawMessage // empty for a tool without arguments
}

// Request asks for the next message of a conversation.
type Request struct {
	System   string
	Messages []store.Message
	Tools    []Tool
	// MaxOutput limits the answer's tokens, reasoning included. The model's own limit and
	// the room left in its window apply too, and are the only limits if MaxOutput is zero.
	MaxOutput int
	// Budget, if set, is for all attempts together. It lowers MaxOutput, cuts a stream and ends the retries.
	Budget *Budget
	// Params are the reasoning effort, temperature and extra fields to send.
	Params config.Params
	// CacheKey is stable for one conversation. A digest of it goes to providers that route caches by it.
	CacheKey string
	// NoRetry gives each model one attempt, for a caller that does its own waiting.
	NoRetry bool
	// Trial marks a request that is sent to learn why another was refused. It is not held back
	// by a pause that the other may have caused, and its failure does not count as the model's.
	Trial bool
	// OnText, if set, gets the whole visible text as it grows, starting over on a retry.
	// It runs on the caller's goroutine and holds up the stream.
	OnText func(visibleSoFar string)

	surplus    int  // see Pool.Surplus
	affordable int  // output tokens that Budget leaves for one attempt, or zero without a Budget
	reminded   bool // Messages ends with a botched answer and a reminder
}

// Response is a model's answer.
type Response struct {
	Message store.Message
	// Usage covers every attempt that consumed tokens, and is also set beside an error.
	Usage store.Usage
	// UsageByModel splits Usage among the models that were tried.
	UsageByModel map[config.ModelRef]store.Usage
	Model        config.ModelRef
	// Truncated reports that the answer hit the output limit. Message then has no calls.
	Truncated bool
	// Cut says why, if the answer was Truncated for more than its length.
	Cut Cut
	// Setbacks has each model's last failure, also if a retry or a fallback made it good.
	Setbacks []*Error
}

// addUsage books what an attempt consumed under the model that made the attempt.
func (r *Response) addUsage(usage store.Usage) {
	if usage == (store.Usage{}) {
		return
	}
	r.Usage.Add(usage)
	if r.UsageByModel == nil {
		r.UsageByModel = map[config.ModelRef]store.Usage{}
	}
	sum := r.UsageByModel[r.Model]
	sum.Add(usage)
	r.UsageByModel[r.Model] = sum
}
