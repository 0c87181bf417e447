//go:build linux

package bench

import (
	"testing"
	"time"

	"roost/channels"
)

// BenchmarkRestart is the time from launch until the first reply, and the memory once the gateway has come to rest.
func BenchmarkRestart(b *testing.B) {
	p := newPlatform(b, channels.Telegram, 200)
	g := newGateway(b, p.section())
	var took timings
	for who := range 21 {
		g.stop()
		took = append(took, measure(1, func(int) { g.start(1).check(p.turn(who)) })...)
	}
	b.ReportMetric(took.percentile(50), "ms")
	time.Sleep(5 * time.Second)
	b.ReportMetric(g.megabytes(resident), "idle-MB")
	b.ReportMetric(g.megabytes(heap), "heap-MB")
}

// BenchmarkPaced sends one message at a time, far enough apart that each finds the gateway asleep.
func BenchmarkPaced(b *testing.B) {
	const people, turns, gap = 20, 100, 150 * time.Millisecond
	p := newPlatform(b, channels.Telegram, people)
	g := newGateway(b, p.section()).start(1)
	g.check(p.turn(0))
	var took timings
	before := g.cpu()
	for i := range turns {
		time.Sleep(gap)
		took = append(took, measure(1, func(int) { g.check(p.turn(i % people)) })...)
	}
	b.ReportMetric(milliseconds(g.cpu()-before)/turns, "cpu-ms/turn")
	b.ReportMetric(took.percentile(50), "p50-ms")
	b.ReportMetric(took.percentile(95), "p95-ms")
}

// BenchmarkBurst has 100 people write at once to a model that takes a second.
func BenchmarkBurst(b *testing.B) {
	const people = 100
	p := newPlatform(b, channels.Telegram, people)
	g := newGateway(b, p.section()).start(1)
	g.model.follow(func([]byte) string {
		time.Sleep(time.Second)
		return says(answer)
	})
	g.check(crowd(people, 1, p.turn))
	b.ReportMetric(g.megabytes(peakResident), "peak-MB")
}
