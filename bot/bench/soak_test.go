//go:build linux

package bench

import (
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"roost/channels"
	"roost/config"
	"roost/store"
)

// BenchmarkSoak is 200,000 turns in 200 conversations, in one process. It looks at the gateway after each fifth.
func BenchmarkSoak(b *testing.B) {
	p := newPlatform(b, channels.Telegram, soakers)
	g := newGateway(b, p.section()).start(1)
	soak(g, p, func() map[string]float64 {
		open, err := os.ReadDir(g.proc("fd"))
		g.check(err)
		return map[string]float64{"heap-MB": g.megabytes(heap), "goroutines": g.metric("goroutines"), "descriptors": float64(len(open))}
	})
}

// BenchmarkRetention is the soak with a retention of one fifth of it. No config allows so short a time,
// so the gateway is stopped after each fifth, and the store pruned from here.
func BenchmarkRetention(b *testing.B) {
	p := newPlatform(b, channels.Telegram, soakers)
	g, began := newGateway(b, p.section()).start(1), time.Now()
	soak(g, p, func() map[string]float64 {
		size := g.metric("store_bytes")
		g.stop()
		s, err := store.Open(g.home.StoreFile())
		g.check(err)
		now := time.Now()
		kept := config.Duration(now.Sub(began))
		g.check(errors.Join(s.Prune(b.Context(), config.Retention{Runs: kept, Receipts: kept, History: kept, Threads: kept, Usage: kept, SetAside: kept}, now), s.Close()))
		began = time.Now()
		g.start(1)
		return map[string]float64{"store-MB": size / 1e6}
	})
}

const soakers, turnsEach = 200, 1000

func soak(g *gateway, p *platform, sample func() map[string]float64) {
	for fifth := 1; fifth <= 5; fifth++ {
		g.check(crowd(full(soakers), turnsEach/5, p.turn))
		for name, value := range sample() {
			g.ReportMetric(value, fmt.Sprintf("%s@%d/5", name, fifth))
		}
	}
}
