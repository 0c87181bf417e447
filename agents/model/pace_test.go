package model

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestShowingAQuickStreamCostsAFixedMultipleOfItsLength(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const length = 1 << 20
		var pace showPace
		cost := 0
		for received := 4; received <= length; received += 4 {
			due := pace.due(4)
			if due {
				cost += received
			}
			if !due && received <= shortText {
				t.Fatalf("a text of only %d bytes was not shown", received)
			}
		}
		if cost > 10*length {
			t.Errorf("%d bytes were shown for an answer of %d", cost, length)
		}
		time.Sleep(showInterval)
		if !pace.due(1) {
			t.Error("a fragment that came after a pause was not shown")
		}
	})
}
