package e2e

import (
	"fmt"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/channels"
	"roost/channels/channeltest"
)

// distinctLines is a text that never repeats itself.
func distinctLines(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "This is line %d of a long answer.\n\n", i)
	}
	return text.String()
}

func TestALoopingAnswerIsCutAndDoesNotSeedTheNext(t *testing.T) {
	w := newWorld(t).start()
	w.model.Script(func(modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Text: strings.Repeat("I will answer now. ", 2000), Pause: make(chan struct{})}
	})
	w.say(ana, "go")
	w.heard("only repeating myself")
	w.model.Script(obey)
	w.contains(w.ask(ana, "next"), "echo: next")
	if rounds := strings.Count(w.asked("next")[0].Body, "I will answer now"); rounds != 1 {
		t.Errorf("the history has %d rounds of the loop", rounds)
	}
}

func TestAnAnswerIsCutAtTheBudgetAndTheOwnersAreWarnedOnce(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: local/echo, budget: {tokensPerDay: 500}}}`).start()
	w.model.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: distinctLines(500)} })
	w.say(ben, "go")
	w.contains(w.heard("daily budget limit of 500 tokens").Text, "This is line 0 ")
	w.contains(w.model.Requests()[0].Body, `"max_tokens":500`)
	w.heard("has used up its budget")
	w.contains(w.ask(ana, "more"), "daily budget")
	w.ask(ana, "/status")
	if w.posts("has used up its budget") != 1 || w.posts("line 499") != 0 {
		t.Errorf("posts: %+v", w.tg.Transcript().Now().Posts)
	}
}

func TestAGuestSpendsOnlyTheGuestsShare(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: local/echo, budget: {tokensPerDay: 100000, guestPercent: 1}}}`,
		`limits: {perPerson: {tokensPerDay: 50000}}`).start()
	w.model.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: distinctLines(500)} })
	w.say(kid, "go")
	w.heard("guests have together reached their daily budget limit of 1000 tokens")
	w.heard("guestPercent")
	w.model.Script(obey)
	w.contains(w.ask(ben, "unaffected"), "echo: unaffected")
}

func TestStopDropsTheQueuedPostsOfATurnAndIsAnsweredFirst(t *testing.T) {
	w := newWorld(t, `channels: {telegram: {botToken: "${TG}", apiRoot: "${TG_ROOT}"}}`).start()
	var calls []modeltest.Call
	for i := range 40 {
		calls = append(calls, modeltest.Call{Name: "message", Arguments: fmt.Sprintf(`{"text":"flood %d"}`, i)})
	}
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if r.Messages[len(r.Messages)-1].Role == "tool" {
			return modeltest.Reply{Text: "the last word"}
		}
		return modeltest.Reply{Calls: calls}
	})
	w.say(ana, "go")
	w.heard("flood 2")
	w.say(ana, "/stop")
	w.heard("Stopped.")
	before := w.posts("flood")
	w.model.Script(obey)
	w.crashAndRestart()
	w.say(ana, "next")
	w.heard("echo: next")
	if after := w.posts("flood"); after != before || after == len(calls) || w.posts("the last word") != 0 {
		t.Errorf("%d posts before the answer to /stop, and %d in the end", before, after)
	}
}

func TestACrowdOfStrangersGetsCodesWithoutFloodingTheOwners(t *testing.T) {
	const strangers = 12
	w := newWorld(t).start()
	for i := range strangers {
		w.contains(w.exchange(w.tg, channeltest.Utterance{From: channels.UserID(fmt.Sprint(800000000 + i)), Text: "hello"}).Text, "pairing code")
	}
	w.ask(ana, "/status")
	if w.posts("asks to use") != 5 || w.posts("More strangers") != 1 {
		t.Errorf("the owner was asked %d times, and told of more %d times", w.posts("asks to use"), w.posts("More strangers"))
	}
}
