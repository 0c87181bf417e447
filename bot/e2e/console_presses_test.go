package e2e

import (
	"testing"

	"roost/bot/admin"
	"roost/bot/jobs"
	"roost/channels/channeltest"
	"roost/store"
)

func TestConsoleDoubleClicksActOnce(t *testing.T) {
	b := console(t, noPreviews, `tools: {requireApproval: [write]}`, noPatience, `cron: {retryAfter: 20ms, retries: 3}`)
	b.say(ben, call("write", "path", "one.txt", "content", "a\nb"))
	b.sees(".ask dd pre", "a\nb")
	b.say(ana, call("write", "path", "two.txt", "content", "c\nd"))
	b.sees(".ask", "two.txt")
	b.doubleClick("Approve", func() { b.misses(".ask", "one.txt") })
	b.press("Say why not")
	b.fill("reason", "Ask Ben first.")
	b.press("Send the refusal")
	b.awaitAsked("Ask Ben first.", 1)
	b.neverWritten("two.txt")

	b.say(stranger, "hello")
	b.say("700000010", "hello")
	b.sees(".ask", "700000010")
	b.doubleClick("Let in", func() { b.misses(".ask", string(stranger)) })
	b.press("Turn down")
	b.misses(".ask", "")
	b.say("700000010", "let me in")
	b.sees("tbody tr", "still pending")
	if pairings := roostJSON[[]store.Pairing](b.world, "pair", "list"); len(pairings) != 1 || pairings[0].User != stranger {
		t.Errorf("one stranger was let in and one turned down, but the pairings are %+v", pairings)
	}

	b.settle()
	for _, text := range []string{"first lost", "second lost"} {
		b.tg.FailSends(channeltest.Fault{Kind: channeltest.ChatGone})
		b.say(ben, text)
		b.sees("[data-key='Set aside'] li", "echo: "+text)
		b.settle()
	}
	b.sees("[data-key='Set aside'] li", "A reply to ben")
	b.doubleClick("Dismiss", func() { b.misses("[data-key='Set aside'] li", "second lost") })
	if left := roostJSON[[]admin.DeadLetter](b.world, "aside", "list"); len(left) != 1 {
		t.Errorf("one of two replies was dismissed, and these are left: %+v", left)
	}

	b.roost("cron", "add", "tea", "--every", "365d", "--prompt", "DOOMED")
	b.visit("jobs/tea")
	release := b.failing("DOOMED")
	b.press("Run now")
	b.awaitAsked("DOOMED", 1)
	b.doubleClick("Pause", func() { b.sees("button", "Resume") })
	release()
	b.sees("tbody .badge", "failed")
	b.settle()
	if job := operate[jobs.Info](b.world, "jobs/show", `{"id": "tea"}`); job.Paused == "" || job.Last.Retry > 0 {
		t.Errorf("the job is not paused, or its run was tried again: %+v", job)
	}
}

func TestConsoleStaleTabActsOnWhatItShows(t *testing.T) {
	b := relayedConsole(t, `tools: {requireApproval: [write]}`)
	b.say(ben, call("write", "path", "read.txt", "content", "seen"))
	b.sees(".ask", "read.txt")
	b.freeze()
	b.sees(".offline:not([hidden])", "out of date")
	b.say(ben, "/stop")
	b.heard("Stopped")
	b.say(ben, call("write", "path", "unread.txt", "content", "unseen"))
	b.until("the second call waits", func() bool { return len(roostJSON[[]store.Ask](b.world, "approvals")) == 1 })
	b.press("Approve")
	b.sees(".toast.bad", "")
	b.relay.restore()
	b.sees(".ask", "unread.txt")
	b.neverWritten("unread.txt")

	// Stop is for the turn on screen, and not for the one that has followed it.
	release := b.holding("slow")
	b.press("Chat")
	b.fill("text", "slow one\r")
	b.sees(".tree li:has(.busy)", "slow one")
	b.freeze()
	b.roost("chat", "/stop")
	go b.fetch("POST /api/chat", `{"text": "slow two"}`)
	b.awaitAsked("slow two", 1)
	b.press("Stop")
	b.sees(".theirs", "already ended")
	release()
	b.roost("sessions", "wait", "main/terminal/main")
	b.contains(b.roost("sessions", "show", "main/terminal/main"), "echo: slow two")
}
