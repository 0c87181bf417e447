package e2e

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"roost/agents/model/modeltest"
	"roost/bot/admin"
	"roost/channels/channeltest"
	"roost/channels/discord/discordtest"
)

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
		p.until("it is healthy", func() bool { return roostJSON[admin.Status](p.world, "status").Accounts[0].Receiving })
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
	w.tg.Say(inGroup)
	w.heard("delayed, because the model provider is out of credit")
	broke.Store(false)
	w.heard("local answers again")
	w.settle()

	w.tg.FailSends(channeltest.Fault{Kind: channeltest.ChatGone})
	w.tg.Say(inGroup)
	w.heard("set aside")
	w.exchange(w.tg, inGroup)
	w.heard("Replies reach")
	if alarms, ends := w.posts("⚠️"), w.posts("✅"); alarms != 3 || ends != 3 {
		t.Errorf("%d alarms and %d all-clears", alarms, ends)
	}
}

func TestAModelOutageIsRetriedAndThenExplained(t *testing.T) {
	w := newWorld(t, `models: {retryFor: 2s, providers: {local: {baseUrl: "${MODEL}"}}}`).start()
	var failures atomic.Int32
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		switch {
		case strings.Contains(r.Body, "refused"):
			return modeltest.Reply{Status: http.StatusBadRequest}
		case failures.Add(-1) >= 0:
			return modeltest.Reply{Status: http.StatusServiceUnavailable}
		}
		return obey(r)
	})
	failures.Store(1)
	w.contains(w.ask(ana, "brief outage"), "echo: brief outage")
	failures.Store(1000)
	w.refuses("chat hello", "can't reach the model")
	failures.Store(0)
	w.contains(w.ask(ben, "this is refused"), "refused that request")
	w.contains(w.ask(ben, "back"), "echo: back")
}
