package e2e

import (
	"slices"
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
)

func TestCommandsAreNativeToo(t *testing.T) {
	onEveryPlatform(t, unpaced, nil, func(t *testing.T, p platform) {
		if p.name != channels.Slack { // whose one command is in the manifest
			p.Transcript().Await(t, "the menu", func(a channeltest.Activity) bool {
				return slices.ContainsFunc(a.Commands, func(c channels.Command) bool { return c.Name == "stop" })
			})
		}
		p.Invoke(channeltest.Utterance{From: ana, Text: "/status"})
		p.heard("Your role: owner")
	})
}

func TestAPressIsCheckedAgainstThePressersRole(t *testing.T) {
	onEveryPlatform(t, unpaced, []string{`tools: {requireApproval: [write]}`}, func(t *testing.T, p platform) {
		request := p.exchange(p.Service, channeltest.Utterance{From: ana, Group: p.room, Mention: true, Text: call("write", "path", "a", "content", "x")})
		p.Press(ben, request, "Approve")
		p.heard("Only an owner")
		p.Press(ana, request, "Approve")
		p.heard("results: Saved")

		p.ask(stranger, "hello")
		p.Press(ana, p.heard("asks to use"), "Let them in")
		p.heard("You're in")
		p.contains(p.ask(stranger, "thanks").Text, "echo: thanks")
		p.Transcript().Await(t, "three acknowledgements", func(a channeltest.Activity) bool { return len(a.Acks) == 3 })
	})
}

func TestNewStartsAfreshInItsPlaceInTheQueue(t *testing.T) {
	w := newWorld(t).start()
	w.say(ana, "earlier-words")
	w.say(ana, "/new")
	w.say(ana, "after")
	w.heard("echo: after")
	w.lacks(w.asked("after")[0].Body, "earlier-words")
	w.contains(w.ask(ana, "/new with a first message"), "echo: with a first message")
	w.lacks(w.asked("first message")[0].Body, "echo: after")
	w.contains(w.ask(ana, "/help"), "/new", "/stop", "/status")
	w.contains(w.ask(ana, "/etc/hosts is a file"), "echo: /etc/hosts")
	w.contains(w.roost("sessions", "export", "main/telegram/default/direct:700000001"), "earlier-words", "after")
}

func TestStopEndsTheTurnAndTheSendersQueueAtOnce(t *testing.T) {
	w := newWorld(t).start()
	w.holding("slow")
	w.say(ana, "slow")
	w.awaitAsked("slow", 1)
	w.say(ana, "queued")
	w.contains(w.ask(ana, "/stop"), "Stopped. 2 messages")
	w.crashAndRestart()
	w.contains(w.ask(ana, "after"), "echo: after")
	if w.posts("slow")+w.posts("queued") != 0 || len(w.model.Requests()) != 2 {
		t.Error("stopped work was resumed")
	}
	w.contains(w.ask(ana, "/stop"), "nothing")
}

func TestAGuestCannotStopSomeoneElsesTurn(t *testing.T) {
	w := newWorld(t).start()
	inGroup := func(from channels.UserID, text string) channeltest.Utterance {
		return channeltest.Utterance{From: from, Group: family, Mention: true, Text: text}
	}
	w.holding("slow")
	w.tg.Say(inGroup(ana, "slow"))
	w.awaitAsked("slow", 1)
	w.contains(w.exchange(w.tg, inGroup(kid, "/stop")).Text, "nothing of yours")
	w.tg.Say(inGroup(kid, "my question"))
	w.contains(w.exchange(w.tg, inGroup(ben, "/stop")).Text, "Stopped.")
	w.heard("my question")
}

func TestASecondPressOfStopSparesTheNextTurn(t *testing.T) {
	onEveryPlatform(t, unpaced, nil, func(t *testing.T, p platform) {
		p.stalling()
		preview := p.preview()
		p.Press(ana, preview, "Stop")
		p.awaitOnlyAnswer("Stopped")
		release := p.holding("next")
		p.Say(channeltest.Utterance{From: ana, Text: "next"})
		p.awaitAsked("next", 1)
		p.Press(ana, preview, "Stop")
		p.heard("already")
		release()
		p.heard("echo: next")
	})
}

func TestCommandsAreReadAsPhonesTypeThem(t *testing.T) {
	w := newWorld(t).start()
	id := w.savedJob(w.ask(ben, addJob("every", "24h", "text", "tea")))
	w.contains(w.ask(ben, "/jobs pause"), "Give the id of the job to pause")
	w.contains(w.ask(ben, "/jobs Pause  #"+id), "Paused job")
	w.contains(w.ask(ben, "/tasks Cancel 1"), "No such task")
	w.contains(w.ask(ben, "/memory Forget 1"), "no memory 1")
}
