package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"roost/agents/model/modeltest"
	"roost/bot/admin"
	"roost/channels"
	"roost/channels/channeltest"
	"roost/config"
	"roost/store"
)

func TestRouteAnswersAsIntakeWould(t *testing.T) {
	const upgraded channels.ChatID = "-1001000000002"
	w := newWorld(t, twoAgents, `bindings: [
  {agentId: kitchen, match: {channel: telegram, peer: {kind: direct, id: "700000002"}}},
  {agentId: kitchen, match: {channel: telegram, peer: {kind: group, id: "-1001000000001"}}},
  {agentId: main, match: {channel: telegram, peer: {kind: group, id: "-1001000000001:topic:7"}}}]`).start()
	w.tg.Migrate(family, upgraded)
	w.contains(w.ask(ana, "/agent kitchen"), "kitchen")
	for _, c := range []struct {
		query   string
		agent   config.AgentID
		refusal string
	}{
		{`"peer": {"kind": "direct", "id": "direct:700000002"}`, "kitchen", "people.ben.agents does not list"},
		{`"peer": {"kind": "group", "id": "telegram:700000002"}`, "kitchen", "people.ben.agents does not list"},
		{`"peer": {"kind": "direct", "id": "group:-1001000000001"}`, "kitchen", ""},
		{`"peer": {"kind": "group", "id": "-1001000000002"}`, "kitchen", ""},
		{`"peer": {"kind": "group", "id": "-1001000000002:topic:7"}`, "main", ""},
		{`"peer": {"kind": "group", "id": "7"}, "parent": {"kind": "group", "id": "-1001000000001"}`, "main", ""},
		{`"peer": {"kind": "direct", "id": "700000001"}`, "kitchen", ""},
		{`"peer": {"kind": "direct", "id": "700000009"}`, "main", "not paired"},
		{`"peer": {"kind": "group", "id": "-5"}`, "main", "not listed"},
	} {
		answer := operate[admin.RouteAnswer](w, "route", `{"channel": "telegram", `+c.query+`}`)
		if answer.Agent != c.agent || (answer.Refusal == "") != (c.refusal == "") || !strings.Contains(answer.Refusal, c.refusal) {
			t.Errorf("%s goes to %s with the refusal %q, want %s and %q", c.query, answer.Agent, answer.Refusal, c.agent, c.refusal)
		}
	}
	w.roost("route", "--channel", "telegram", "--peer", "group:"+string(upgraded), "--expect", "kitchen")
	w.contains(w.roost("route", "--channel", "telegram", "--peer", "direct:700000009"), "not admitted")
}

func TestConsoleShowsTroubleWhileItLasts(t *testing.T) {
	const troubles = "[data-key='Trouble now'] li"
	b := console(t, noPreviews)
	b.tg.FailSends(channeltest.Fault{Kind: channeltest.RateLimit, RetryAfter: time.Hour})
	b.say(kid, "held up")
	b.sees(troubles, "Replies do not reach telegram/default, in private with "+string(kid))
	b.sees("[data-key=Bots] .badge", "retrying")
	b.contains(b.roost("status"), "is being retried")

	restore := b.modelDown(everyRequest)
	b.say(ben, "anyone?")
	b.sees(troubles, "The model local/echo")
	restore()
	b.misses(troubles, "The model local/echo")
}

func TestARemovedBotIsNoLongerFailing(t *testing.T) {
	w := newWorld(t, `channels: {telegram: {botToken: "1:wrong", apiRoot: "${TG_ROOT}"}}`).start()
	incidents := func() int { return len(roostJSON[admin.Status](w, "status").Incidents) }
	w.until("the bot is failing", func() bool { return incidents() == 1 })
	w.reconfigure(`channels: {}`)
	w.until("its incident is closed", func() bool { return incidents() == 0 })
}

func TestConsoleShowsASubAgentsFailureAndBackgroundWork(t *testing.T) {
	b := console(t, twoAgents, `models: {providers: {local: {baseUrl: "${MODEL}", models: [{id: echo, cost: {input: 1, output: 2}}]}}}`)
	stove := make(chan struct{})
	b.model.Script(func(r modeltest.Request) modeltest.Reply {
		switch {
		case !strings.HasPrefix(r.System, "You are kitchen"):
			return obey(r)
		case strings.Contains(r.Last().Content, "make soup"):
			return modeltest.Reply{Text: "ready", Hold: stove}
		default:
			return modeltest.Reply{Status: http.StatusBadRequest, Raw: `{"error": {"message": "the oven is out"}}`}
		}
	})
	b.ask(ana, spawn("bake bread", "agentId", "kitchen"))
	b.sees("[data-key='Latest failures'] li", "the oven is out")
	b.visit("runs?troubled=1")
	b.sees("tbody tr", "partly failed")
	b.do(chromedp.EmulateViewport(375, 800))
	b.await(`document.querySelector("tbody").innerText.includes("the oven is out")`) // as a phone shows it
	b.do(chromedp.EmulateViewport(1280, 900))
	b.press("bake bread")
	b.sees(".track[data-key=kitchen]", "failed")
	b.misses("main", "unknown")

	b.press("Chat")
	b.fill("text", typed(spawn("make soup", "agentId", "kitchen", "background", true)))
	b.sees(".theirs", "results:")
	b.fill("text", "meanwhile\r")
	b.sees(".theirs", "echo: meanwhile")
	b.sees(".tree li:has(.busy)", "make soup")
	close(stove)
	b.sees("h2", "Who worked last")
}

func TestPauseStopsTheRetriesOfAManualRun(t *testing.T) {
	w := newWorld(t, noPatience, `cron: {retryAfter: 20ms, retries: 3}`).start()
	release := w.failing("DOOMED")
	w.roost("cron", "add", "news", "--every", "365d", "--prompt", "DOOMED")
	w.roost("cron", "run", "news")
	w.awaitAsked("DOOMED", 1)
	w.roost("cron", "pause", "news")
	release()
	if runs := w.jobRuns("news", 1); len(runs) != 1 || runs[0].Outcome != store.Failed {
		t.Errorf("a paused job was tried again: %+v", runs)
	}
}
