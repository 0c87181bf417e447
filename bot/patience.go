package bot

import (
	"context"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// drain waits for a group, and after grace cuts its work short.
func drain(group *sync.WaitGroup, grace time.Duration, cut context.CancelFunc) {
	defer time.AfterFunc(grace, cut).Stop()
	group.Wait()
	cut()
}

// pause waits, and reports false if ctx ended first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

func newBackoff(first, longest time.Duration) *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: first, MaxInterval: longest, Multiplier: 2, RandomizationFactor: 0.2}
}
