package modeltest

import (
	"crypto/sha256"
	"time"
)

// Anthropic's published rules for caching prompts.
const (
	cacheLife      = 5 * time.Minute
	cacheLookBack  = 20 // blocks, counting the breakpoint's own
	leastCached    = 1024
	cacheReadRate  = 0.1
	cacheWriteRate = 1.25
)

// Bill divides a request's input tokens as Anthropic does.
type Bill struct {
	Uncached, Read, Written int
}

// Tokens is the whole input.
func (b Bill) Tokens() int { return b.Uncached + b.Read + b.Written }

// Price is in units of one uncached token.
func (b Bill) Price() float64 {
	return float64(b.Uncached) + float64(b.Read)*cacheReadRate + float64(b.Written)*cacheWriteRate
}

// BillOf sums the bills of requests.
func BillOf(requests []Request) Bill {
	var sum Bill
	for _, request := range requests {
		sum.Uncached += request.Bill.Uncached
		sum.Read += request.Bill.Read
		sum.Written += request.Bill.Written
	}
	return sum
}

type cacheKey struct {
	model, settings string
	digest          [sha256.Size]byte
}

// promptCache holds when each cached prefix expires.
type promptCache map[cacheKey]time.Time

// bill reads the longest cached prefix that a breakpoint can see, and writes one at each breakpoint beyond it.
func (c promptCache) bill(model string, prefixes []prefix) Bill {
	now := time.Now()
	key := func(p prefix) cacheKey { return cacheKey{model, p.settings, p.digest} }
	read := 0
	for i, p := range prefixes {
		for j := i; p.breakpoint && j > i-cacheLookBack && j >= 0; j-- {
			if found := prefixes[j]; c[key(found)].After(now) {
				c[key(found)] = now.Add(cacheLife)
				read = max(read, found.tokens)
				break
			}
		}
	}
	cached := read
	for _, p := range prefixes {
		if p.breakpoint && p.tokens > read && p.tokens >= leastCached {
			c[key(p)] = now.Add(cacheLife)
			cached = p.tokens
		}
	}
	return Bill{Uncached: prefixes[len(prefixes)-1].tokens - cached, Read: read, Written: cached - read}
}
