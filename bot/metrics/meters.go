// Package metrics counts what the gateway has done since it started.
package metrics

import (
	"maps"
	"sync"

	"roost/store"
)

// Tally is what the gateway has done since it started.
type Tally struct {
	// Messages are by platform and fate, Replies by platform and result, Turns by agent and outcome.
	Messages, Replies, Turns map[[2]string]int
	// Usage is by agent, of turns that have ended.
	Usage map[string]store.Usage
	// Lasted counts the turns by the first of TurnSeconds that they kept to. Its last entry has the rest.
	Lasted  [12]int
	Seconds float64
}

// TurnSeconds are the bounds by which turns' lengths are counted.
func TurnSeconds() [11]float64 { return [...]float64{0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1200} }

// Meters keeps the tally. Its labels are few and come from the config, never from a chat.
type Meters struct {
	mu    sync.Mutex
	tally Tally
}

func New() *Meters {
	return &Meters{tally: Tally{
		Messages: map[[2]string]int{}, Replies: map[[2]string]int{}, Turns: map[[2]string]int{}, Usage: map[string]store.Usage{},
	}}
}

func (m *Meters) count(in map[[2]string]int, labels ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	in[[2]string(labels)]++
}

func (m *Meters) Message(r store.Receipt) {
	platform, fate := string(r.Address.Platform), string(r.Fate)
	m.count(m.tally.Messages, platform, fate)
}

func (m *Meters) Reply(r store.Reply) {
	platform, result := string(r.To.Platform), "delivered"
	if r.Problem != "" {
		result = string(store.SetAside)
	}
	m.count(m.tally.Replies, platform, result)
}

func (m *Meters) Turn(run *store.Run) {
	m.mu.Lock()
	defer m.mu.Unlock()
	t, agent, seconds := &m.tally, string(run.Agent), run.Ended.Sub(run.Started).Seconds()
	t.Turns[[2]string{agent, string(run.Outcome)}]++
	usage := t.Usage[agent]
	usage.Add(run.Usage)
	t.Usage[agent] = usage
	exceeded := 0
	for _, bound := range TurnSeconds() {
		if seconds > bound {
			exceeded++
		}
	}
	t.Lasted[exceeded]++
	t.Seconds += seconds
}

// Tally reads the meters.
func (m *Meters) Tally() Tally {
	m.mu.Lock()
	defer m.mu.Unlock()
	t := m.tally
	t.Messages, t.Replies, t.Turns, t.Usage = maps.Clone(t.Messages), maps.Clone(t.Replies), maps.Clone(t.Turns), maps.Clone(t.Usage)
	return t
}
