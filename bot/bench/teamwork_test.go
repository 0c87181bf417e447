//go:build linux

package bench

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"
)

// BenchmarkSubAgent is what a turn that waits for one sub-agent takes beyond a plain turn: two more model calls, and the child's own turn.
func BenchmarkSubAgent(b *testing.B) {
	const turns = 300
	g := newGateway(b).start(0)
	g.model.follow(func(last []byte) string {
		switch {
		case bytes.Contains(last, []byte("Hand it on")):
			return calls("sessions_spawn", `{"task":"Look it up."}`)
		case bytes.HasPrefix(last, []byte(`{"role":"tool"`)) && !bytes.Contains(last, []byte(gist)):
			return says(string(last))
		}
		return says(answer)
	})
	// The two kinds alternate, so that a change in the machine's load touches both.
	var added []float64
	for i := range turns {
		plain, _ := g.cost(1, func(int) { g.check(g.chat(fmt.Sprint("plain", i), question)) })
		parent, _ := g.cost(1, func(int) { g.check(g.chat(fmt.Sprint("parent", i), "Hand it on.")) })
		added = append(added, parent-plain)
	}
	slices.Sort(added)
	b.ReportMetric(added[turns/2], "added-ms")
}

// BenchmarkTeamMessage is the time from sending mail to an idle member until its model has the request.
func BenchmarkTeamMessage(b *testing.B) {
	const messages = 60
	g := newGateway(b, "agents: {default: main, entries: {main: {team: {limits: {rounds: 1000, messages: 1000}}}, mate: {}}, "+agentDefaults+"}").start(0)
	read := make(chan struct{}, 1)
	g.model.follow(func(last []byte) string {
		if bytes.Contains(last, []byte("Any news")) {
			read <- struct{}{}
		}
		return says(answer)
	})
	g.check(g.expect("/api/teams/create", `{"name":"crew","lead":"main","members":["mate"]}`, "mate"))
	var took timings
	for range messages {
		took = append(took, measure(1, func(int) {
			g.check(g.expect("/api/mail/send", `{"team":"crew","to":"mate","text":"Any news?"}`, "Any news"))
			select {
			case <-read:
			case <-time.After(patience):
				b.Fatal("the member never read its mail")
			}
		})...)
		for g.metric("inbox_items") > 0 { // until the team is idle again
		}
	}
	b.ReportMetric(took.percentile(50), "ms")
}
