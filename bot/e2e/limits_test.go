package e2e

import (
	"fmt"
	"sync/atomic"
	"syscall"
	"testing"

	"roost/agents/model/modeltest"
	"roost/channels"
	"roost/channels/channeltest"
	"roost/store"
)

func TestLoopsAreEndedAndThePersonIsToldWhy(t *testing.T) {
	for name, c := range map[string]struct {
		next func(n int32) modeltest.Call
		most int
		why  string
	}{
		"a missing tool": {func(n int32) modeltest.Call { return modeltest.Call{Name: fmt.Sprint("missing", n)} }, 10, "in a loop"},
		"two real tools": {func(n int32) modeltest.Call {
			return []modeltest.Call{{Name: "read", Arguments: `{"path":"."}`}, {Name: "search", Arguments: `{"query":"x"}`}}[n%2]
		}, 10, "in a loop"},
		"endless progress": {func(n int32) modeltest.Call {
			return modeltest.Call{Name: "search", Arguments: fmt.Sprintf(`{"query":"%d"}`, n)}
		}, 40, "limit of 40 steps"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t).start()
			var n atomic.Int32
			w.model.Script(func(modeltest.Request) modeltest.Reply {
				return modeltest.Reply{Calls: []modeltest.Call{c.next(n.Add(1))}}
			})
			w.contains(w.ask(ana, "go"), c.why)
			if calls := len(w.model.Requests()); calls > c.most {
				t.Errorf("%d model calls, want at most %d", calls, c.most)
			}
			w.model.Script(obey)
			w.contains(w.ask(ana, "next"), "echo: next")
		})
	}
}

func TestATurnEndsWhenItsTimeIsUp(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: local/echo, budget: {timePerTurn: 300ms}}}`).start()
	w.holding("slow")
	w.contains(w.ask(ana, "slow"), "limit of 300ms")
}

func TestADailyCapIsAnnouncedOnceAndSparesOthers(t *testing.T) {
	w := newWorld(t,
		`models: {providers: {local: {baseUrl: "${MODEL}", models: [{id: echo, cost: {input: 1000, output: 1000}}]}}}`,
		`people: {ana: {role: owner, ids: ["telegram:700000001"]}, ben: {ids: ["telegram:700000002"], budget: {dollarsPerDay: 0.01}}}`,
		`agents: {default: main, defaults: {model: local/echo}, entries: {main: {}, frugal: {budget: {tokensPerDay: 10}}}}`).start()
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Text: modeltest.Echo(r).Text, NoUsage: true}
	})
	w.ask(ben, "one")
	w.contains(w.ask(ben, "two"), "your daily budget limit of $0.01")
	w.say(ben, "three")
	w.log.await(t, "dollarsPerDay", 2)
	w.roost("chat", "--agent", "frugal", "one")
	w.stop(syscall.SIGTERM)
	w.start().refuses("chat --agent frugal two", "10 tokens")
	w.contains(w.ask(ana, "unaffected"), "echo: unaffected")
	if w.posts("daily budget") != 1 || len(w.model.Requests()) != 3 {
		t.Errorf("%d notices, %d model calls", w.posts("daily budget"), len(w.model.Requests()))
	}

	rows := roostJSON[[]store.Spending](w, "usage", "--by", "person")
	if len(rows) != 3 || rows[1].Sender != "ben" || rows[1].Dollars < 0.01 || !rows[1].Estimated {
		t.Errorf("usage: %+v", rows)
	}
	w.contains(w.ask(ana, "/usage person"), "ben")
	w.lacks(w.ask(ben, "/usage person"), "ana")
}

func TestOnePersonsSpentAllowanceCostsNobodyElseTheirAnswer(t *testing.T) {
	w := newWorld(t, `people: {ana: {role: owner, ids: ["telegram:700000001"]}, kid: {role: guest, ids: ["telegram:700000003"], budget: {tokensPerDay: 1}}}`).start()
	inGroup := func(from channels.UserID, text string) {
		w.tg.Say(channeltest.Utterance{From: from, Group: family, Mention: true, Text: text})
	}
	w.ask(kid, "uses it up")
	release := w.holding("first")
	inGroup(ana, "first")
	w.awaitAsked("first", 1)
	inGroup(ana, "second")
	inGroup(kid, "free ride")
	w.ask(ana, "/status")
	release()
	w.heard("second")
	w.heard("daily budget")
	w.lacks(w.prompts(), "free ride")
}

func TestASendersRateIsLimited(t *testing.T) {
	w := newWorld(t, `limits: {perPerson: {messagesPerMinute: 1}}`).start()
	for i := range 5 {
		w.say(ben, fmt.Sprint("flood", i))
	}
	w.log.await(t, "messagesPerMinute", 3) // the minute may turn once
	w.heard("1 messages a minute")
	w.contains(w.ask(ana, "calm"), "echo: calm")
}
