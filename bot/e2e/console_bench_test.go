package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"roost/config"
	"roost/store"
)

// crowd stores conversations of one turn, each with a person of its own and one memory,
// spread so that every agent has worked on each of the last 30 days.
func (w *world) crowd(agents, conversations int) {
	var entries, bindings strings.Builder
	for i := range agents {
		fmt.Fprintf(&entries, "a%d: {description: An agent among many.}, ", i)
		fmt.Fprintf(&bindings, `{agentId: a%d, match: {channel: telegram, peer: {kind: direct, id: "%d"}}}, `, i, i+1)
	}
	w.configure("agents: {default: a0, defaults: {model: local/echo}, entries: {"+entries.String()+"}}", "bindings: ["+bindings.String()+"]")
	s, err := w.openStore()
	w.check(err)
	for round := range conversations / agents {
		w.check(s.Update(func(tx *store.Tx) (err error) {
			for i := range agents {
				id, _ := tx.NextSeq()
				agent, sender := config.AgentID(fmt.Sprint("a", i)), store.Sender(fmt.Sprint("telegram:", id))
				item := store.Item{ID: id, Kind: store.Chat, Agent: agent, Session: store.SessionOf(agent, string(sender)), At: time.Now().AddDate(0, 0, -round%30)}
				run := store.RunOf(item)
				run.Outcome, run.Ended, run.Usage = store.Answered, time.Now(), store.Usage{Calls: 1, Input: 900 + i, Output: 50, Dollars: 0.0031}
				_, unsaved := tx.SaveMemory(store.Memory{Agent: agent, Scope: store.Scope(sender), Text: "likes tea", Saved: item.At})
				err = errors.Join(err, unsaved, tx.PutRun(run),
					tx.Append(item, store.Message{Speaker: store.User, Text: "A question?"}, store.Message{Speaker: store.Assistant, Text: "An answer."}),
					tx.Spend(store.Spending{Day: store.DayOf(item.At, config.Zone{}), Agent: agent, Sender: sender, Model: "local/echo", Usage: run.Usage}))
			}
			return err
		}))
	}
	w.check(s.Close())
}

// BenchmarkConsolePages times what the pages ask of a gateway that has 1,000 agents and 100,000 conversations.
func BenchmarkConsolePages(b *testing.B) {
	w := newWorld(b)
	w.crowd(1000, 100_000)
	w.start()
	for _, request := range []string{
		"overview", "agents", "bindings", "jobs", "runs", "usage/chart",
		`sessions/live {"key":"a0/telegram:1"}`, `route {"channel":"telegram","peer":{"kind":"direct","id":"7"}}`,
		`agents/show {"id":"a7"}`, `agents/tools {"agent":"a7"}`, `memories {"agent":"a7"}`, `memories {"agent":"a7","text":"tea"}`,
		`runs {"agent":"a7"}`, `runs {"troubled":true}`, `runs/show {"id":1}`, `usage/chart {"by":"person"}`, `usage/chart {"by":"model"}`,
		"config", "config/shape", "config/text", "edits", "grants", "pairings", "status", "setup/choices",
		`knowledge {"agent":"a7"}`, `agents/skills {"agent":"a7"}`,
	} {
		b.Run(request, func(b *testing.B) {
			name, input, _ := strings.Cut(request, " ")
			for b.Loop() {
				operate[json.RawMessage](w, name, input)
			}
		})
	}
}
