package wait_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"roost/internal/wait"
)

func TestDrainWaitsForWorkButNotBeyondItsGrace(t *testing.T) {
	for work, want := range map[time.Duration]time.Duration{time.Second: time.Second, time.Hour: 3 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), work)
			var group sync.WaitGroup
			group.Go(func() { <-ctx.Done() })
			began := time.Now()
			wait.Drain(&group, 3*time.Second, cancel)
			if took := time.Since(began); took != want {
				t.Errorf("work of %s was drained in %s", work, took)
			}
		})
	}
}
