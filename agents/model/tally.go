package model

import (
	"sync"

	"roost/config"
)

const (
	// maxTallies bounds the memory for conversations. One that is forgotten goes by the estimate for a step.
	maxTallies = 4096
	// worthTallying is the upper bound on a request's tokens from which it is tallied even if its window is far larger.
	worthTallying = 16384
	// maxUnderestimate is how many times the estimate a real count can be.
	maxUnderestimate = 4
)

// tally compares a conversation's last request with the provider's count of it. The difference holds for
// each later request that starts with the same messages. A ratio for the whole model would not:
// what is right for one chat's Hindi would overflow another chat's English.
type tally struct {
	model    config.ModelRef
	messages int // how many the request had
	size     int // the upper bound for those messages alone, by which they are recognised
	counted  int // by the provider
	surplus  int // the estimate of the whole request less the count
	doubted  bool
}

func (t tally) covers(ref config.ModelRef, req *Request) bool {
	return t.model == ref && t.messages <= len(req.Messages) && t.size == only(req.Messages[:t.messages]).mostTokens()
}

// tallies holds the latest tally for each Request.CacheKey.
type tallies struct {
	mu     sync.Mutex
	latest map[string]tally
}

// find returns the tally of a request's start, if there is one.
func (t *tallies) find(ref config.ModelRef, req *Request) (tally, bool) {
	t.mu.Lock()
	last, found := t.latest[req.CacheKey]
	t.mu.Unlock()
	if !found || !last.covers(ref, req) {
		return tally{}, false
	}
	return last, true
}

func (t *tallies) forget(req *Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.latest, req.CacheKey)
}

// record takes the provider's count of a request's input.
func (t *tallies) record(ref config.ModelRef, req *Request, counted, window int) {
	if req.CacheKey == "" || counted == 0 || req.mostTokens() <= min(window/2, worthTallying) {
		return
	}
	estimate := req.EstimateTokens()
	next := tally{model: ref, messages: len(req.Messages), size: only(req.Messages).mostTokens(), counted: counted}
	// A count that is too low, or grows too little, is that of a server that truncates or leaves out what it had cached.
	next.doubted = counted < req.fewestTokens() || counted > maxUnderestimate*estimate
	if last, found := t.find(ref, req); found {
		added := only(req.Messages[last.messages:]).fewestTokens() - only(nil).fewestTokens()
		next.doubted = next.doubted || last.doubted || counted < last.counted+added
	}
	if !next.doubted {
		next.surplus = estimate - counted
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	if _, replaces := t.latest[req.CacheKey]; !replaces && len(t.latest) >= maxTallies {
		for key := range t.latest {
			delete(t.latest, key)
			break
		}
	}
	t.latest[req.CacheKey] = next
}

// Surplus is by how many tokens a request's estimate is known to be too high, from what the
// model's provider counted earlier in the conversation. It is negative if the estimate is too low.
func (p *Pool) Surplus(ref config.ModelRef, req *Request) int {
	last, _ := p.tallies.find(ref, req)
	return last.surplus
}
