//go:build linux

package bench

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
)

// BenchmarkTurns is 10,000 turns, in 200 conversations at once, with an instant model.
func BenchmarkTurns(b *testing.B) {
	people, turnsEach := 200, full(50)
	turns := float64(people * turnsEach)
	run := func(g *gateway, turn func(who int) error) {
		began, before := time.Now(), g.cpu()
		g.check(crowd(people, turnsEach, turn))
		g.ReportMetric(turns/time.Since(began).Seconds(), "turns/s")
		g.ReportMetric(milliseconds(g.cpu()-before)/turns, "cpu-ms/turn")
		g.ReportMetric(g.metric("store_bytes")/turns, "stored-B/turn")
	}
	for _, name := range []channels.Platform{channels.Telegram, channels.Slack, channels.Discord} {
		b.Run(string(name), func(b *testing.B) {
			p := newPlatform(b, name, people)
			run(newGateway(b, p.section()).start(1), p.turn)
		})
	}
	b.Run("api", func(b *testing.B) {
		g := newGateway(b).start(0)
		run(g, func(who int) error { return g.chat(fmt.Sprint("s", who), question) })
	})
	b.Run("openai", func(b *testing.B) {
		g := newGateway(b).start(0)
		run(g, func(int) error {
			return g.expect("/v1/chat/completions", fmt.Sprintf(`{"model":"main","messages":[{"role":"user","content":%q}]}`, question), gist)
		})
	})
}

func (g *gateway) chat(session, text string) error {
	return g.expect("/api/chat", fmt.Sprintf(`{"session":%q,"text":%q}`, session, text), gist)
}

func (g *gateway) expect(path, body, wanted string) error {
	got, err := g.request(path, body)
	if err == nil && !strings.Contains(got, wanted) {
		return fmt.Errorf("%s answered %s", path, got)
	}
	return err
}

// BenchmarkWaiting has the model answer nobody until every conversation has a request open.
func BenchmarkWaiting(b *testing.B) {
	atSizes(b, 5000, func(b *testing.B, people int) {
		p := newPlatform(b, channels.Telegram, people)
		g := newGateway(b, p.section(), fmt.Sprintf("gateway: {%s, maxConcurrent: %d}", gatewayKeys, people)).start(1)
		var asked atomic.Int64
		thought := make(chan struct{})
		g.model.follow(func([]byte) string {
			if asked.Add(1) == int64(people) {
				time.AfterFunc(5*time.Second, func() { close(thought) }) // long enough for typing to be shown twice
			}
			select {
			case <-thought:
			case <-b.Context().Done():
			}
			return says(answer)
		})
		g.check(crowd(people, 1, p.turn))
		b.ReportMetric(g.megabytes(peakResident), "peak-MB")
	})
}

// BenchmarkOldChat compares the 50 turns around turn 50 of a chat with the 150 around turn 5,000.
// The context is summarised every 75 turns, so the latter span two whole cycles.
func BenchmarkOldChat(b *testing.B) {
	p := newPlatform(b, channels.Telegram, 2)
	g := newGateway(b, p.section()).start(1)
	turn := func(int) { g.check(p.turn(0)) }
	g.check(p.turn(1))
	measure(25, turn)
	g.reportCost("turn50", 50, turn)
	measure(full(4850), turn)
	g.reportCost("turn5000", 150, turn)
}

// BenchmarkFlood times one person's turns, alone and then while another sends 1,000 messages a second, in private and in 300 groups.
func BenchmarkFlood(b *testing.B) {
	const groups, samples, thinking = 300, 100, 50 * time.Millisecond
	group := func(i int) string { return fmt.Sprint(-1_001_000_000_000 - i%groups) }
	p := newPlatform(b, channels.Telegram, 3)
	p.keys += ", groups: {" + list(groups, func(i int) string { return fmt.Sprintf("%q: {}", group(i)) }) + "}"
	g := newGateway(b, p.section()).start(1)
	g.model.follow(func(last []byte) string {
		if strings.Contains(string(last), "flood") {
			time.Sleep(40 * thinking)
		}
		time.Sleep(thinking)
		return says(answer)
	})
	report := func(name string, who int) {
		took := measure(samples, func(int) { g.check(p.turn(who)) })
		b.ReportMetric(took.percentile(50)-milliseconds(thinking), name+"-p50-ms")
		b.ReportMetric(took.percentile(95)-milliseconds(thinking), name+"-p95-ms")
	}
	report("alone", 0)

	var flooder sync.WaitGroup
	var over atomic.Bool
	defer flooder.Wait()
	defer over.Store(true)
	flooder.Go(func() {
		for i, began := 0, time.Now(); !over.Load(); i++ {
			time.Sleep(time.Until(began.Add(time.Duration(i) * time.Millisecond)))
			u := channeltest.Utterance{From: person(2), Text: "flood"}
			if i%2 == 0 {
				u.Group, u.Mention = channels.ChatID(group(i/2)), true
			}
			p.Say(u)
		}
	})
	report("flooded", 1)
	b.ReportMetric(g.metric("turns_waiting"), "turns-held-back")
}
