package e2e

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"roost/agents/model/modeltest"
	"roost/bot"
	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/discord/discordtest"
)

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

func TestAnOwnerAdmitsAndBindsAGroupFromChat(t *testing.T) {
	agents := `agents: {default: main, defaults: {model: local/echo}, entries: {main: {}, work: {prompt: I-AM-WORK}}}`
	onEveryPlatform(t, unpaced, []string{agents}, func(t *testing.T, p platform) {
		p.Say(channeltest.Utterance{From: ben, Group: p.elsewhere, Mention: true, Text: "/admit work"})
		p.Press(ana, p.exchange(p.Service, channeltest.Utterance{From: ana, Group: p.elsewhere, Mention: true, Text: "/admit"}), "work")
		p.heard("Done: work")
		p.exchange(p.Service, channeltest.Utterance{From: stranger, Group: p.elsewhere, Mention: true, Text: "hello"})
		p.contains(p.asked("hello")[0].System, "I-AM-WORK")
		if p.posts("Done") != 1 {
			t.Error("a member admitted the group")
		}
	})
}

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

func TestChatterIsContextAndAThreadIsFollowed(t *testing.T) {
	agents := `agents: {defaults: {model: local/echo, groupChat: {mentionPatterns: ['\bpip\b']}}}`
	onEveryPlatform(t, unpaced, []string{agents}, func(t *testing.T, p platform) {
		p.Say(channeltest.Utterance{From: ben, Name: "Ben", Group: p.room, Text: "the pipe is leaking"})
		p.exchange(p.Service, channeltest.Utterance{From: ana, Group: p.room, Text: "Pip, any idea?"})
		p.contains(p.asked("any idea")[0].Last().Content, "Ben (ben): the pipe is leaking")
		if p.name == channels.Telegram {
			return // its topics are rooms, and it has no history to read
		}

		_, opening := p.Say(channeltest.Utterance{From: ben, Group: p.room, Text: "OPENING-POST"})
		thread := channels.ThreadID(opening)
		p.Say(channeltest.Utterance{From: ben, Group: p.room, Thread: thread, Text: "EARLIER-POST"})
		p.exchange(p.Service, channeltest.Utterance{From: ana, Group: p.room, Thread: thread, Mention: true, Text: "join us"})
		if joined := p.asked("join us")[0].Last().Content; strings.Count(joined, "OPENING-POST") != 1 || strings.Count(joined, "EARLIER-POST") != 1 {
			t.Errorf("the model read: %s", joined)
		}
		p.contains(p.exchange(p.Service, channeltest.Utterance{From: ben, Group: p.room, Thread: thread, Text: "no mention"}).Text, "no mention")
		if calls := len(p.model.Requests()); calls != 3 {
			t.Errorf("%d model calls, want 3", calls)
		}
	})
}

func TestASupergroupKeepsWhatItsGroupHad(t *testing.T) {
	const before, after = "-4000001", "-1004000000001"
	w := newWorld(t, `agents: {default: main, defaults: {model: local/echo}, entries: {main: {}, club: {prompt: I-AM-CLUB}}}`,
		`channels: {telegram: {botToken: "${TG}", apiRoot: "${TG_ROOT}", groups: {"-4000001": {}}}}`,
		`bindings: [{agentId: club, match: {channel: telegram, peer: {kind: group, id: "-4000001"}}}]`).start()
	w.exchange(w.tg, channeltest.Utterance{From: ana, Group: before, Mention: true, Text: "said in the group"})
	w.tg.Migrate(before, after)
	w.exchange(w.tg, channeltest.Utterance{From: ana, Group: after, Mention: true, Text: "said in the supergroup"})
	w.contains(w.asked("supergroup")[0].Body, "I-AM-CLUB", "said in the group")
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

func TestADeafConnectionIsNoticedReportedAndMended(t *testing.T) {
	// Well before discordgo gives up by itself, after five of the stand-in's heartbeats.
	onEveryPlatform(t, unpaced+", deafAfter: 1200ms", nil, func(t *testing.T, p platform) {
		p.ask(ana, "hello")
		p.Deafen()
		p.log.await(t, "gone deaf", 1)
		p.Say(channeltest.Utterance{From: ana, Text: "backlog"})
		p.heard("echo: backlog")
		p.heard("is not receiving")
		p.heard("receiving again")
		p.until("it is healthy", func() bool { return roostJSON[bot.Status](p.world, "status").Accounts[0].Receiving })
		if p.posts("backlog") != 1 {
			t.Errorf("posts: %+v", p.Transcript().Now().Posts)
		}
	})
}

func TestDiscordRefusingEveryResumeLosesNothing(t *testing.T) {
	w := newWorld(t, fourBots).start()
	w.log.await(t, "msg=connected", 4)
	w.exchange(w.discord, channeltest.Utterance{From: ana, Text: "before"})
	w.discord.RebuffHandshakes(discordtest.InvalidSession, discordtest.InvalidSession)
	w.discord.ExpireSession()
	w.discord.Disconnect()
	w.discord.Say(channeltest.Utterance{From: ana, Text: "in the gap"})
	w.contains(w.ask(ana, "meanwhile"), "echo: meanwhile")
	w.discord.Transcript().AwaitPost(t, "in the gap")
	if len(w.asked("in the gap")) != 1 || w.discord.HistoryReads() == 0 {
		t.Error("the gap was not backfilled once")
	}
}

func TestOwnersHearOfEachIncidentOnceAndOfItsEnd(t *testing.T) {
	w := newWorld(t, fourBots)
	w.env = slices.DeleteFunc(w.env, func(v string) bool { return strings.HasPrefix(v, "TG2=") })
	w.write(".env", "TG2=1:revoked")
	w.start().heard("telegram/office is not receiving")
	w.crashAndRestart()
	w.log.await(t, "disconnected account=telegram/office", 2)
	w.write(".env", "TG2="+secondToken)
	w.heard("telegram/office is receiving again")

	var broke atomic.Bool
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if broke.Load() {
			return modeltest.Reply{Status: http.StatusPaymentRequired}
		}
		return obey(r)
	})
	inGroup := channeltest.Utterance{From: ben, Group: family, Mention: true, Text: "hello"}
	broke.Store(true)
	w.exchange(w.tg, inGroup)
	w.contains(w.exchange(w.tg, inGroup).Text, "out of credit")
	broke.Store(false)
	w.exchange(w.tg, inGroup)
	w.heard("local answers again")

	w.tg.FailSends(channeltest.Fault{Kind: channeltest.ChatGone})
	w.tg.Say(inGroup)
	w.heard("set aside")
	w.exchange(w.tg, inGroup)
	w.heard("Replies reach")
	if alarms, ends := w.posts("⚠️"), w.posts("✅"); alarms != 3 || ends != 3 {
		t.Errorf("%d alarms and %d all-clears", alarms, ends)
	}
}
