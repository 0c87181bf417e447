package e2e

import (
	"regexp"
	"strings"
	"testing"

	"roost/bot/jobs"
	"roost/channels"
	"roost/channels/channeltest"
	"roost/config"
)

// savedJob finds the job's id in a confirmation.
func (w *world) savedJob(confirmation string) string {
	w.Helper()
	found := regexp.MustCompile("Saved job `?([0-9]+)").FindStringSubmatch(confirmation)
	if found == nil {
		w.Fatalf("no job was saved: %s", confirmation)
	}
	return found[1]
}

func (w *world) askFamily(from channels.UserID, text string) string {
	w.Helper()
	return w.exchange(w.tg, channeltest.Utterance{From: from, Group: family, Mention: true, Text: text}).Text
}

func TestJobsFromChatComeBackThroughTheirBotAndCanBeRepliedTo(t *testing.T) {
	w := newWorld(t, fourBots).start()
	w.log.await(t, "msg=connected", 4)
	for _, service := range []channeltest.Service{w.tg2, w.slack, w.discord} {
		say := func(text string) channeltest.Post {
			return w.exchange(service, channeltest.Utterance{From: ana, Text: text})
		}
		service.Say(channeltest.Utterance{From: ana, Text: addJob("at", "1s", "text", strings.Repeat("so ", 30)+"dentist")})
		confirmation := service.Transcript().AwaitPost(t, "Saved job") // if the turn is slow, the reminder comes first
		if reminder := service.Transcript().AwaitPost(t, "dentist"); reminder.Chat != confirmation.Chat {
			t.Errorf("the reminder came in %s", reminder.Chat)
		}
		id := w.savedJob(confirmation.Text)
		w.contains(say(call("cron", "action", "edit", "id", id, "at", "2099-03-01T16:00")).Text, "2099-03-01 16:00")
		requests := w.asked("2099-03-01T16:00")
		history := requests[len(requests)-1].Messages
		w.contains(history[len(history)-3].Content+history[len(history)-2].Content, "Job "+id, "dentist")
	}
	if w.posts("dentist") != 0 {
		t.Error("a reminder came through another bot")
	}
}

func TestJobsJoinAPersonsOneHistoryAndUseTheirZone(t *testing.T) {
	w := newWorld(t, `session: {dmScope: per-person}`, `people: {ben: {ids: ["telegram:700000002"], timezone: Asia/Tokyo}}`,
		`cron: {jobs: {hello: {`+longAgo+`, text: from-the-config, `+toBen+`}}}`).start()
	w.heard("from-the-config")
	w.contains(w.ask(ben, addJob("schedule", "0 9 * * *", "prompt", "plans")), "Asia/Tokyo", "this chat", "09:00 JST")
	w.contains(w.model.Requests()[0].Body, "from-the-config")
}

func TestJobsFromChatHaveLimits(t *testing.T) {
	w := newWorld(t, `cron: {maxPerPerson: 2}`).start()
	w.contains(w.ask(ben, addJob("every", "1m", "text", "x")), "minimum interval", "5m")
	w.contains(w.ask(ben, addJob("schedule", "0,1 9 * * *", "text", "x")), "minimum interval")
	w.contains(w.ask(ben, addJob("schedule", "0 0 31 4 *", "text", "x")), "can never fire")
	w.contains(w.ask(ben, addJob("at", "2020-01-01 09:00", "text", "x")), "has passed")
	w.contains(w.ask(ben, addJob("every", "1h", "prompt", "x", "check", "date")), "needs the exec tool")
	w.contains(w.ask(ben, addJob("every", "1h", "text", "x", "to", "direct:700000001")), "is nobody whom you can write to")
	w.contains(w.ask(kid, addJob("every", "1h", "text", "x")), "guests")
	id := w.savedJob(w.ask(ben, addJob("every", "1h", "text", "x")))
	w.contains(w.ask(ben, addJob("every", "1h", "text", "x")+addJob("every", "1h", "text", "x")), "Saved", "limit is 2")
	w.contains(w.ask(ben, call("cron", "action", "edit", "id", id, "every", "10s")), "minimum interval")
	w.contains(w.ask(ben, "/jobs remove "+id), "Removed")
	w.savedJob(w.ask(ben, addJob("every", "1h", "text", "x")))
}

func TestJobsAreSeenOnlyByThoseWhomTheyConcern(t *testing.T) {
	w := newWorld(t).start()
	anas := w.savedJob(w.ask(ana, addJob("every", "1h", "text", "anas-own")))
	w.savedJob(w.ask(ben, addJob("every", "1h", "text", "bens-own")))
	shared := w.savedJob(w.askFamily(ana, addJob("every", "1h", "prompt", "for-all")))

	w.contains(w.ask(ana, "/jobs"), "anas-own", "for-all")
	w.lacks(w.ask(ana, "/jobs"), "bens-own")
	w.lacks(w.ask(ben, "/jobs")+w.ask(ben, call("cron", "action", "list")), "anas-own", "for-all")
	inGroup := w.askFamily(ana, "/jobs") + w.askFamily(ben, call("cron", "action", "list"))
	w.contains(inGroup, "for-all")
	w.lacks(inGroup, "-own")
	w.contains(w.ask(ben, "/jobs remove "+anas), "no job")
	w.contains(w.ask(ben, call("cron", "action", "edit", "id", anas, "text", "mine")), "no job")
	w.contains(w.askFamily(kid, "/jobs pause "+shared), "Guests")
	w.contains(w.askFamily(ben, "/jobs pause "+shared), "Paused")

	w.savedJob(w.askFamily(ben, call("cron", "action", "edit", "id", shared, "prompt", "reworded")))
	if creator := roostJSON[jobs.Info](w, "cron", "show", shared).Creator; creator.Role != config.Member {
		t.Errorf("a member's words run as %+v", creator)
	}
}

func TestJobsStopWhenTheirCreatorLosesAccess(t *testing.T) {
	w := newWorld(t).start()
	id := w.savedJob(w.ask(ben, addJob("every", "1h", "prompt", "plans")))
	w.configure(`people: {ana: {role: owner, ids: ["telegram:700000001"]}}`)
	w.log.await(t, "reloaded", 1)
	w.contains(w.runJob(id).Cause, "lost access")
	if notice := w.heard("is paused"); string(notice.Chat) != string(ana) || w.posts("echo: plans") != 0 {
		t.Errorf("notice: %+v", notice)
	}
	w.refuses("cron resume "+id, "lost access")
}

func TestJobsWhoseChatIsGoneTellTheirCreatorAndKeepTheOutput(t *testing.T) {
	w := newWorld(t).start()
	id := w.savedJob(w.askFamily(ben, addJob("every", "1h", "prompt", "minutes")))
	for range 2 {
		w.settle()
		w.tg.FailSends(channeltest.Fault{Kind: channeltest.ChatGone})
		w.runJob(id)
	}
	w.postsOnce("could not deliver")
	if notice := w.heard("could not deliver"); string(notice.Chat) != string(ben) {
		t.Errorf("notice: %+v", notice)
	}
	w.contains(w.roost("cron", "runs", id), "no: ", "echo: minutes")
	w.runJob(id)
	w.postsOnce("echo: minutes", " again.")
}

func TestJobsWithACheckNeedWhatExecNeeds(t *testing.T) {
	w := newWorld(t, `tools: {profile: coding}`).start()
	unapproved := w.savedJob(w.ask(ben, addJob("every", "1h", "prompt", "look", "check", "echo early")))
	w.configure(`tools: {profile: coding, requireApproval: [exec]}`)
	w.log.await(t, "reloaded", 1)
	w.contains(w.runJob(unapproved).Cause, "approval")
	w.settle()

	w.say(ben, addJob("every", "1h", "prompt", "watch-this", "check", "echo seen"))
	request := w.heard("asks for approval")
	w.contains(request.Text, "echo seen")
	w.say(ana, regexp.MustCompile(`/approve \d+`).FindString(request.Text))
	w.contains(w.runJob(w.savedJob(w.heard(`"watch-this": `).Text)).Output, "seen")
}

func TestJobsFollowAGroupToItsNewID(t *testing.T) {
	const supergroup channels.ChatID = "-1002000000002"
	w := newWorld(t).start()
	id := w.savedJob(w.askFamily(ben, addJob("every", "1h", "prompt", "minutes")))
	w.tg.Migrate(family, supergroup)
	w.contains(w.exchange(w.tg, channeltest.Utterance{From: ben, Group: supergroup, Text: "/jobs"}).Text, "minutes")
	w.configure(`channels: {telegram: {botToken: "${TG}", apiRoot: "${TG_ROOT}", paceSends: false, groups: {"` + string(supergroup) + `": {}}}}`)
	w.log.await(t, "reloaded", 1)
	w.runJob(id)
	if post := w.heard("echo: minutes"); post.Chat != supergroup {
		t.Errorf("the output went to %s", post.Chat)
	}
}
