package accounts

import (
	"context"
	"maps"
	"sync"

	"golang.org/x/time/rate"

	"roost/channels"
)

// Pacer keeps one account's sends within its platform's limits.
type Pacer struct {
	pace    channels.Pace
	overall *rate.Limiter
	edits   *rate.Limiter
	// awaitLease holds back a node that may have lost the account while it waited.
	awaitLease func(context.Context) error

	mu      sync.Mutex
	chats   map[channels.Peer]*rate.Limiter
	sweepAt int
}

func newPacer(pace channels.Pace) *Pacer {
	return &Pacer{
		pace: pace, overall: limiter(pace.Account), edits: limiter(pace.Edits), chats: map[channels.Peer]*rate.Limiter{},
		awaitLease: func(context.Context) error { return nil },
	}
}

// limiter has no limit for the zero Rate.
func limiter(r channels.Rate) *rate.Limiter { return rate.NewLimiter(rate.Every(r.Every), r.Burst) }

// Wait returns once a message may be sent to a chat.
func (p *Pacer) Wait(ctx context.Context, to channels.Address) error {
	if err := p.chat(to).Wait(ctx); err != nil {
		return err
	}
	if err := p.overall.Wait(ctx); err != nil {
		return err
	}
	return p.awaitLease(ctx)
}

// TakeSpare takes a send from the limits, but only while that leaves replies at least half of each burst.
func (p *Pacer) TakeSpare(to channels.Address) bool {
	limiters := []*rate.Limiter{p.chat(to), p.overall, p.edits}
	for _, l := range limiters {
		if l.Limit() != rate.Inf && l.Tokens() < float64(l.Burst()/2+1) {
			return false
		}
	}
	for _, l := range limiters {
		l.Allow()
	}
	return true
}

func (p *Pacer) chat(to channels.Address) *rate.Limiter {
	p.mu.Lock()
	defer p.mu.Unlock()
	peer := to.Parent()
	if known := p.chats[peer]; known != nil {
		return known
	}
	if len(p.chats) >= p.sweepAt {
		// A limiter that has refilled is as good as a new one.
		maps.DeleteFunc(p.chats, func(_ channels.Peer, l *rate.Limiter) bool { return l.Tokens() >= float64(l.Burst()) })
		p.sweepAt = 2*len(p.chats) + 64
	}
	limit := p.pace.Group
	if to.Direct() {
		limit = p.pace.Direct
	}
	p.chats[peer] = limiter(limit)
	return p.chats[peer]
}
