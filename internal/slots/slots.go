// Package slots limits how much work runs at once, in such a way that work which hangs cannot keep the rest waiting.
package slots

import (
	"context"
	"sync"
	"time"
)

// Slots is a semaphore whose holders lose their slot after a time, and then go on beside the others.
type Slots struct {
	taken   chan struct{}
	longest time.Duration
}

// New returns n slots, each of which is held for longest at most.
func New(n int, longest time.Duration) *Slots {
	return &Slots{taken: make(chan struct{}, n), longest: longest}
}

// Take waits for a slot.
func (s *Slots) Take(ctx context.Context) (release func(), err error) {
	select {
	case s.taken <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	free := sync.OnceFunc(func() { <-s.taken })
	timer := time.AfterFunc(s.longest, free)
	return func() {
		timer.Stop()
		free()
	}, nil
}
