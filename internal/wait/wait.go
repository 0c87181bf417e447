// Package wait has the two ways in which the gateway's goroutines bide their time.
package wait

import (
	"context"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Drain waits for a group, and after grace cuts its work short.
func Drain(group *sync.WaitGroup, grace time.Duration, cancel context.CancelFunc) {
	timer := time.AfterFunc(grace, cancel)
	group.Wait()
	timer.Stop()
	cancel()
}

// Backoff doubles the pause between attempts, from first up to longest.
func Backoff(first, longest time.Duration) *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: first, MaxInterval: longest, Multiplier: 2, RandomizationFactor: 0.2}
}
