package e2e

import (
	"strings"
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
)

func TestMessagesThatArriveDuringATurnAreAnsweredTogether(t *testing.T) {
	w := newWorld(t).start()
	release := w.holding("first")
	w.say(ana, "first")
	w.awaitAsked("first", 1)
	w.tg.Transcript().Await(t, "typing", func(a channeltest.Activity) bool { return len(a.Typing) > 0 })
	w.say(ana, "second")
	w.say(ana, "third")
	w.contains(w.ask(ana, "/status"), "working")
	w.contains(w.ask(ben, "not held up"), "not held up")
	release()
	w.contains(w.heard("third").Text, "second")
	if calls := len(w.model.Requests()); calls != 3 {
		t.Errorf("%d model calls, want 3", calls)
	}
}

func TestACorrectionReachesALongTurnAtItsNextStep(t *testing.T) {
	w := newWorld(t).start()
	inGroup := func(from channels.UserID, text string) {
		w.tg.Say(channeltest.Utterance{From: from, Group: family, Mention: true, Text: text})
	}
	release := w.holding("call read")
	inGroup(ana, call("read", "path", "."))
	w.awaitAsked("call read", 1)
	inGroup(ben, "a different matter")
	inGroup(ana, "no, the other one")
	w.ask(ana, "/status")
	release()
	w.heard("a different matter")
	if steered := w.model.Requests()[1]; steered.Messages[2].Role != "tool" || !strings.Contains(steered.Last().Content, "the other one") {
		t.Errorf("the second step had %+v", steered.Messages)
	}
	w.lacks(w.model.Requests()[1].Body, "different matter")
}

func TestASplitPasteIsOneTurn(t *testing.T) {
	onEveryPlatform(t, unpaced, nil, func(t *testing.T, p platform) {
		limit := map[channels.Platform]int{channels.Telegram: 4096, channels.Slack: 4000, channels.Discord: 2000}[p.name]
		p.Say(channeltest.Utterance{From: ana, Text: strings.Repeat("a", limit)})
		p.Say(channeltest.Utterance{From: ana, Text: "the rest"})
		if p.heard("the rest"); len(p.model.Requests()) != 1 {
			t.Errorf("%d model calls", len(p.model.Requests()))
		}
	})
}

func TestARedeliveredMessageIsOneTurn(t *testing.T) {
	onEveryPlatform(t, unpaced, nil, func(t *testing.T, p platform) {
		_, id := p.Say(channeltest.Utterance{From: ana, Group: p.room, Mention: true, Text: "once"})
		p.heard("once")
		p.Redeliver(id)
		p.exchange(p.Service, channeltest.Utterance{From: ana, Group: p.room, Mention: true, Text: "then"})
		if len(p.asked("once")) != 1 || p.posts("once") != 1 {
			t.Errorf("%d turns, %d answers", len(p.asked("once")), p.posts("once"))
		}
	})
}
