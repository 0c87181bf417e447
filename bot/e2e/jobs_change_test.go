package e2e

import (
	"net/http"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/bot/admin"
	"roost/channels"
	"roost/channels/channeltest"
	"roost/store"
)

// failing has the model be down for messages with a marker, and keep that back until release is called.
func (w *world) failing(marker string) (release func()) {
	hold := make(chan struct{})
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if strings.Contains(r.Last().Content, marker) {
			return modeltest.Reply{Status: http.StatusServiceUnavailable, Hold: hold}
		}
		return obey(r)
	})
	return func() { close(hold) }
}

func TestARetryOfAJobThatWasEditedMeanwhileHasTheNewTerms(t *testing.T) {
	w := newWorld(t, noPatience, `cron: {retryAfter: 20ms, retries: 1}`).start()
	release := w.failing("OLD-WORDS")
	w.roost("cron", "add", "news", "--every", "365d", "--prompt", "OLD-WORDS", "--channel", "telegram", "--peer", "group:"+string(family))
	w.roost("cron", "run", "news")
	w.awaitAsked("OLD-WORDS", 1)
	w.roost("cron", "edit", "news", "--prompt", "NEW-WORDS", "--channel", "telegram", "--peer", "direct:"+string(ben))
	release()
	if run := w.jobRuns("news", 2)[0]; run.Outcome != store.Answered {
		t.Fatalf("the retry: %+v", run)
	}
	if post := w.heard("NEW-WORDS"); post.Chat != channels.ChatID(ben) {
		t.Errorf("the output went to %s", post.Chat)
	}
}

func TestARetryThatWaitsFollowsAnEdit(t *testing.T) {
	w := newWorld(t, noPatience, `cron: {retryAfter: 1h}`).start()
	w.failing("OLD-WORDS")()
	w.roost("cron", "add", "news", "--every", "365d", "--prompt", "OLD-WORDS", "--channel", "telegram", "--peer", "group:"+string(family))
	w.roost("cron", "run", "news")
	w.heard("will try again")
	w.roost("cron", "edit", "news", "--prompt", "NEW-WORDS", "--channel", "telegram", "--peer", "direct:"+string(ben))
	if post := w.heard("NEW-WORDS"); post.Chat != channels.ChatID(ben) {
		t.Errorf("the output went to %s", post.Chat)
	}
	w.postsOnce("NEW-WORDS", "works again")
}

func TestAReminderThatIsMovedIsNotAlsoRetried(t *testing.T) {
	w := newWorld(t, noPatience, `cron: {retryAfter: 1h}`).start()
	w.failing("dentist")()
	w.roost("cron", "add", "tooth", "--at", "1s", "--prompt", "dentist")
	w.heard("will try again")
	w.roost("cron", "edit", "tooth", "--at", "3h")
	if items := roostJSON[admin.Status](w, "status").Items; items != 0 {
		t.Errorf("%d runs still wait", items)
	}
}

func TestAReminderThatIsGivenUpSaysSo(t *testing.T) {
	w := newWorld(t, noPatience, `cron: {retryAfter: 10ms, retries: 2, jobs: {tooth: {`+longAgo+`, prompt: dentist, `+toBen+`}}}`)
	w.failing("dentist")()
	w.start().jobRuns("tooth", 3)
	w.postsOnce("will try again", "will not be repeated")
}

func TestAReminderThatWasPausedWhileItWaitedRunsWhenResumed(t *testing.T) {
	w := newWorld(t, noPatience, `cron: {retryAfter: 10ms, jobs: {tooth: {`+longAgo+`, prompt: dentist, `+toBen+`}}}`)
	release := w.failing("dentist")
	w.start().awaitAsked("dentist", 1)
	w.roost("cron", "pause", "tooth")
	release()
	w.settle()
	w.model.Script(obey)
	w.roost("cron", "resume", "tooth")
	w.heard("echo: dentist")
	w.postsOnce("echo: dentist")
}

func TestJobsComeUnderTheBudgetThatTheirCreatorIsGivenLater(t *testing.T) {
	const owner = `ana: {role: owner, ids: ["telegram:700000001"]}`
	w := newWorld(t, `people: {`+owner+`}`, `channels: {telegram: {botToken: "${TG}", apiRoot: "${TG_ROOT}", paceSends: false, allowFrom: ["700000002"]}}`).start()
	id := w.savedJob(w.ask(ben, addJob("every", "1h", "prompt", "plans")))
	w.reconfigure(`people: {` + owner + `, ben: {ids: ["telegram:700000002"], budget: {tokensPerDay: 1}}}`)
	w.runJob(id)
	w.contains(w.runJob(id).Cause, "tokensPerDay")
}

func TestAJobsOutputInASlackChannelCanBeReferredTo(t *testing.T) {
	w := newWorld(t, strings.ReplaceAll(usual[2], "telegram", "slack"),
		`channels: {slack: {botToken: "${SLACK_BOT}", appToken: "${SLACK_APP}", apiRoot: "${SLACK_ROOT}", paceSends: false, channels: {"800001": {users: ["700000001"]}}}}`,
		`cron: {jobs: {standup: {`+longAgo+`, text: STANDUP-AT-THREE, to: {channel: slack, peer: {kind: group, id: "800001"}}}}}`)
	w.slack.Unthrottle()
	post := w.start().slack.Transcript().AwaitPost(t, "STANDUP")
	for _, u := range []channeltest.Utterance{{Text: "move that", Thread: channels.ThreadID(post.ID)}, {Text: "cancel that"}} {
		u.From, u.Group, u.Mention = ana, "800001", true
		w.exchange(w.slack, u)
		w.contains(w.asked(u.Text)[0].Last().Content, "STANDUP-AT-THREE")
	}
}

func TestWhatIsSentToASupergroupsNewIDJoinsItsHistory(t *testing.T) {
	const supergroup = "-1002000000002"
	w := newWorld(t, `agents: {defaults: {model: local/echo, destinations: {home: {channel: telegram, peer: {kind: group, id: "`+supergroup+`"}}}}}`).start()
	w.tg.Migrate(family, supergroup)
	w.ask(ana, call("message", "to", "home", "text", "DINNER at eight"))
	w.roost("cron", "add", "bins", "--every", "1h", "--text", "BINS", "--channel", "telegram", "--peer", "group:"+supergroup)
	w.settle()
	w.contains(w.exchange(w.tg, channeltest.Utterance{From: ben, Group: supergroup, Text: "/jobs"}).Text, "BINS", "this chat")
	w.exchange(w.tg, channeltest.Utterance{From: ben, Group: supergroup, Mention: true, Text: "make it nine"})
	w.contains(w.asked("make it nine")[0].Body, "DINNER at eight")
}
