package slots

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestASlotIsFreedOnceByItsHolderOrByTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slots := New(1, time.Minute)
		take := func(wantWait time.Duration) (release func()) {
			t.Helper()
			began := time.Now()
			release, err := slots.Take(t.Context())
			if waited := time.Since(began); err != nil || waited != wantWait {
				t.Fatalf("waited %v, want %v: %v", waited, wantWait, err)
			}
			return release
		}
		take(0)()
		late := take(0)
		take(time.Minute)
		late() // it must not free the slot of the holder that followed
		take(time.Minute)

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := slots.Take(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a wait that was given up gave %v", err)
		}
	})
}
