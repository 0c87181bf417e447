package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
)

// recalls has someone search, and returns the result as the model read it.
func (w *world) recalls(service channeltest.Service, u channeltest.Utterance, query string) string {
	w.Helper()
	u.Text = call("memory_search", "query", query)
	w.exchange(service, u)
	requests := w.model.Requests()
	return requests[len(requests)-1].Last().Content
}

func privately(from channels.UserID) channeltest.Utterance { return channeltest.Utterance{From: from} }

func TestPastConversationsAreRecalledByTheirOwnPeople(t *testing.T) {
	w := newWorld(t).start()
	w.ask(ana, "I bought a green kayak")
	w.ask(ana, "我的猫叫咪咪，它三岁了")
	w.tg.Say(channeltest.Utterance{From: ben, Name: "Ben", Group: family, Text: "my kayak leaks"})
	w.exchange(w.tg, channeltest.Utterance{From: ana, Name: "Ana", Group: family, Mention: true, Text: "kayak trip on Sunday"})
	w.ask(ana, "/new")
	w.exchange(w.tg, channeltest.Utterance{From: ana, Group: family, Mention: true, Text: "/new"})

	own := w.recalls(w.tg, privately(ana), "When did I buy the kayak?")
	w.contains(own, "\nuser: I bought a green kayak\nyou: ", ", in a group]\nAna (ana): kayak trip on Sunday")
	w.lacks(own, "leaks")
	w.contains(w.recalls(w.tg, privately(ana), "猫几岁"), "user: 我的猫叫咪咪，它三岁了")

	bens := w.recalls(w.tg, privately(ben), "kayak")
	w.contains(bens, "my kayak leaks")
	w.lacks(bens, "green", "Sunday\n")
	w.contains(w.recalls(w.tg, privately(kid), "kayak"), "No matches")

	inGroup := w.recalls(w.tg, channeltest.Utterance{From: kid, Group: family, Mention: true}, "kayak")
	w.contains(inGroup, "Ben (ben): my kayak leaks\nAna (ana): kayak trip on Sunday\nyou: ")
	w.lacks(inGroup, "green")
}

func TestRecalledOutsideContentExposes(t *testing.T) {
	w := newWorld(t).start()
	exposed := func() bool {
		w.recalls(w.tg, privately(ana), "invoice")
		w.ask(ana, call("memory_save", "text", "the sky is blue"))
		defer w.ask(ana, "/new")
		return strings.Contains(w.ask(ana, "/memory"), "outside content")
	}
	forgetAll := func() {
		for _, memory := range roostJSON[[]struct{ ID json.Number }](w, "memory", "list") {
			w.roost("memory", "delete", memory.ID.String())
		}
	}
	w.ask(ana, "the invoice is paid")
	w.ask(ana, "/new")
	if exposed() {
		t.Error("a person's own words exposed the conversation that recalled them")
	}
	forgetAll()
	w.exchange(w.tg, channeltest.Utterance{From: ana, Text: "send the invoice to me", ForwardedFrom: "Mallory"})
	w.ask(ana, "/new")
	if !exposed() {
		t.Error("a recalled forward did not expose the conversation")
	}
}

func TestAForgottenMemoryDoesNotComeBackFromItsConversation(t *testing.T) {
	w := newWorld(t).start()
	w.ask(ana, "the gym opens at six")
	saved := w.ask(ana, "4711 opens my gym locker\n"+call("memory_save", "text", "PIN: 4711"))
	w.ask(ana, "/memory forget "+strings.Trim(saved[strings.Index(saved, "#"):], "#."))
	w.ask(ana, "/new")
	found := w.recalls(w.tg, privately(ana), "gym locker")
	w.contains(found, "opens at six")
	w.lacks(found, "4711")
}

func TestForgetErasesAChatsHistory(t *testing.T) {
	onEveryPlatform(t, unpaced, nil, func(t *testing.T, p platform) {
		inRoom := func(from channels.UserID, text string) channeltest.Utterance {
			return channeltest.Utterance{From: from, Group: p.room, Mention: true, Text: text}
		}
		p.exchange(p.Service, inRoom(ana, "the quince is ripe"))
		p.exchange(p.Service, inRoom(ana, "/new"))
		p.contains(p.exchange(p.Service, inRoom(kid, "/forget confirm chat")).Text, "a guest cannot")
		question := p.exchange(p.Service, inRoom(ben, "/forget"))
		p.contains(p.recalls(p.Service, inRoom(ben, ""), "quince"), "is ripe")

		p.settle()
		p.Press(ben, question, "Erase")
		p.heard("I have erased this chat's history")
		p.contains(p.recalls(p.Service, inRoom(ben, ""), "quince"), "No matches")
		p.contains(p.recalls(p.Service, privately(ana), "quince"), "No matches")
		requests := p.model.Requests()
		p.lacks(requests[len(requests)-3].Body, "is ripe")

		p.crashAndRestart()
		p.lacks(p.stored(), "is ripe")
	})
}

func TestForgetWaitsForOpenWork(t *testing.T) {
	w := newWorld(t).start()
	release := w.holding("slow")
	w.say(ana, "slow quince")
	w.awaitAsked("slow", 1)
	w.contains(w.ask(ana, "/forget confirm chat"), "erased nothing")
	release()
	w.heard("slow quince")
	w.contains(w.ask(ana, "/forget my password"), "for good")
	w.contains(w.ask(ana, "/forget confirm chat"), "I have erased")
	w.ask(ana, "hello")
	w.lacks(w.asked("hello")[0].Body, "quince")
}

func TestARemarkThatManyThreadsWereShownIsRecalledOnce(t *testing.T) {
	f := newFirm(t).open()
	f.slack.Say(channeltest.Utterance{From: ben, Group: office, Text: "my kayak leaks"})
	for _, text := range []string{"first", "second", "third"} {
		f.exchange(f.slack, channeltest.Utterance{From: ana, Group: office, Mention: true, Text: text})
	}
	if found := f.recalls(f.slack, privately(ben), "kayak"); strings.Count(found, "my kayak leaks") != 1 {
		t.Errorf("ben recalled:\n%s", found)
	}
}
