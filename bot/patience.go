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

func newBackoff(first, longest time.Duration) *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: first, MaxInterval: longest, Multiplier: 2, RandomizationFactor: 0.2}
}
