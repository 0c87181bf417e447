package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"roost/bot/accounts"
	"roost/bot/cluster"
	"roost/channels"
	"roost/channels/channeltest"
)

// BenchmarkFailover ends the one of three nodes that has a platform's bot, while people write one after another.
// It reports the longest that anyone waited for an answer. A frozen node stands for a machine that has gone, with its locks still held.
func BenchmarkFailover(b *testing.B) {
	for _, end := range []struct {
		name   string
		signal syscall.Signal
	}{{"SIGTERM", syscall.SIGTERM}, {"SIGKILL", syscall.SIGKILL}, {"SIGSTOP", syscall.SIGSTOP}} {
		for _, platform := range []channels.Platform{channels.Telegram, channels.Slack, channels.Discord} {
			b.Run(end.name+"/"+string(platform), func(b *testing.B) { benchmarkFailover(b, platform, end.signal) })
		}
	}
}

func benchmarkFailover(b *testing.B, platform channels.Platform, signal syscall.Signal) {
	c := newNodes(b, 3, staff(), threeBots, `limits: {perPerson: {messagesPerMinute: 100000}}`, `agents: {defaults: {model: local/echo, budget: {tokensPerDay: 100000000000}}}`)
	c.slack.Unthrottle()
	c.discord.Unthrottle()
	service := map[channels.Platform]channeltest.Service{channels.Telegram: c.tg, channels.Slack: c.slack, channels.Discord: c.discord}[platform]
	messages := 0
	round := func() (longest time.Duration) {
		const people = 6
		for i := range people {
			messages++
			text, began := fmt.Sprint("message ", messages, "."), time.Now()
			service.Say(channeltest.Utterance{From: someone(i), Text: text})
			service.Transcript().AwaitPost(b, text)
			longest = max(longest, time.Since(began))
		}
		return longest
	}
	hasTheBot := func(m cluster.Member) bool {
		return slices.ContainsFunc(m.Bots, func(h accounts.Health) bool { return h.Platform == platform && h.Receiving })
	}

	var sum, worst time.Duration
	for b.Loop() {
		victim := c.find("has the bot", hasTheBot)
		witness := c.find("has not", func(m cluster.Member) bool { return m.ID != victim.id })
		round()
		c.signal(victim, signal)
		var longest time.Duration
		for gone := false; !gone; {
			gone = !strings.Contains(c.fetchFrom(witness, "POST /api/status", "{}").body, string(victim.id))
			longest = max(longest, round())
		}
		sum += longest
		worst = max(worst, longest)
		_ = victim.Process.Kill() // it may have ended
		_ = victim.Wait()
		c.add()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(sum.Milliseconds())/float64(b.N), "mean-wait-ms")
	b.ReportMetric(float64(worst.Milliseconds()), "worst-wait-ms")
}
