package e2e

import (
	"strings"
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
)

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

func TestASecondPressOfAnAgentsButtonAdmitsNoLess(t *testing.T) {
	w := newWorld(t, `agents: {default: main, defaults: {model: local/echo}, entries: {main: {}, work: {prompt: I-AM-WORK}}}`).start()
	inGroup := channeltest.Utterance{From: ana, Group: "-1002000000002", Mention: true, Text: "/admit"}
	question := w.exchange(w.tg, inGroup)
	w.tg.Press(ana, question, "work")
	w.tg.Press(ana, question, "work")
	w.tg.Transcript().Await(t, "two answers", func(a channeltest.Activity) bool { return len(a.Posts) == 3 })
	w.tg.Press(ana, question, "main")
	w.tg.Transcript().Await(t, "a third", func(a channeltest.Activity) bool { return len(a.Posts) == 4 })
	inGroup.Text = "hello"
	w.exchange(w.tg, inGroup)
	if w.posts("Done") != 3 || strings.Count(w.read("roost.yaml"), "agentId") != 1 {
		t.Errorf("posts: %+v\n%s", w.tg.Transcript().Now().Posts, w.read("roost.yaml"))
	}
	w.lacks(w.asked("hello")[0].System, "I-AM-WORK")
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

func TestATelegramTopicIsNotFollowed(t *testing.T) {
	w := newWorld(t).start()
	inTopic := channeltest.Utterance{From: ben, Group: family, Thread: "17", Mention: true, Text: "first"}
	answer := w.exchange(w.tg, inTopic)
	inTopic.Mention, inTopic.Text = false, "AMONG-OURSELVES"
	w.tg.Say(inTopic)
	inTopic.ReplyTo, inTopic.Text = answer.ID, "and you?"
	w.contains(w.exchange(w.tg, inTopic).Text, "not to you", "AMONG-OURSELVES", "and you?")
	if calls := len(w.model.Requests()); calls != 2 {
		t.Errorf("%d model calls, want 2", calls)
	}
}

func TestAThreadInASlackDirectChatKnowsWhatItRepliesTo(t *testing.T) {
	w := newWorld(t, fourBots).start()
	w.log.await(t, "msg=connected", 4)
	w.slack.Say(channeltest.Utterance{From: ana, Text: addJob("at", "1s", "text", strings.Repeat("so ", 30)+"dentist")})
	w.slack.Transcript().AwaitPost(t, "Saved job") // if the turn is slow, the reminder comes first
	reminder := w.slack.Transcript().AwaitPost(t, "dentist")
	w.exchange(w.slack, channeltest.Utterance{From: ana, Thread: channels.ThreadID(reminder.ID), Text: "move that to four"})
	w.contains(w.asked("move that")[0].Last().Content, "dentist")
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
