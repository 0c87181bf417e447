package bot

import (
	"testing"
	"time"

	"roost/store"
)

// BenchmarkMeters counts what one answered message counts.
func BenchmarkMeters(b *testing.B) {
	m, now := newMeters(), time.Now()
	run := &store.Run{Agent: "main", Outcome: store.Answered, Started: now, Ended: now.Add(time.Second)}
	for b.Loop() {
		m.count(m.tally.Messages, "telegram", "queued")
		m.turn(run)
		m.count(m.tally.Replies, "telegram", "delivered")
	}
}
