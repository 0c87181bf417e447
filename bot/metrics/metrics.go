// Package metrics counts what the gateway has done since it started, for Prometheus.
package metrics

import (
	"io"

	"github.com/VictoriaMetrics/metrics"

	"roost/store"
)

// Meters is one gateway's counters. Their labels are few and come from the config, never from a chat.
type Meters struct {
	messages, replies, turns, tokens, dollars, unpriced, turnSeconds family
	turnLengths                                                      *metrics.PrometheusHistogram
}

// New returns counters at zero.
func New() *Meters {
	m := &Meters{
		messages:    newFamily("counter", "messages_total", "Messages taken in.", "channel", "fate"),
		replies:     newFamily("counter", "replies_total", "Replies that left the outbox.", "channel", "result"),
		turns:       newFamily("counter", "turns_total", "Turns that ended.", "agent", "outcome"),
		tokens:      newFamily("counter", "tokens_total", "Tokens of turns that ended.", "agent", "kind"),
		dollars:     newFamily("counter", "dollars_total", "Cost of turns that ended, where the price is known.", "agent"),
		unpriced:    newFamily("counter", "unpriced_calls_total", "Model calls whose cost is unknown.", "agent"),
		turnSeconds: newFamily("histogram", "turn_seconds", "Time from a turn's start to its end, waiting included."),
	}
	buckets := []float64{0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1200}
	m.turnLengths = m.turnSeconds.set.NewPrometheusHistogramExt(m.turnSeconds.name, buckets)
	return m
}

// Message counts a message that was taken in.
func (m *Meters) Message(r store.Receipt) {
	m.messages.count(1, string(r.Address.Platform), string(r.Disposition))
}

// Reply counts a reply that has left the outbox.
func (m *Meters) Reply(r store.Reply) {
	result := "delivered"
	if r.Problem != "" {
		result = string(store.SetAside)
	}
	m.replies.count(1, string(r.To.Platform), result)
}

// Turn counts a turn that has ended.
func (m *Meters) Turn(run *store.Run) {
	agent := string(run.Agent)
	m.turns.count(1, agent, string(run.Outcome))
	m.tokens.count(max(run.Usage.Input-run.Usage.Cached, 0), agent, "input")
	m.tokens.count(run.Usage.Cached, agent, "cached")
	m.tokens.count(run.Usage.Output, agent, "output")
	unpriced := run.Usage.UnpricedCalls()
	if unpriced > 0 {
		m.unpriced.count(unpriced, agent)
	}
	if unpriced < run.Usage.Calls { // an agent whose cost is unknown has no series, rather than a zero
		m.dollars.set.GetOrCreateFloatCounter(m.dollars.series([]string{agent})).Add(run.Usage.Dollars)
	}
	// The library drops a negative length, which a step of the clock can cause.
	m.turnLengths.Update(max(run.Ended.Sub(run.Started).Seconds(), 0))
}

// Write writes the counters in Prometheus's text format.
func (m *Meters) Write(w io.Writer) {
	for _, f := range []family{m.messages, m.replies, m.turns, m.tokens, m.dollars, m.unpriced, m.turnSeconds} {
		f.write(w)
	}
}
