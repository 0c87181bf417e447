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
)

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

func TestASlowAnswerInASupergroupLeavesOneMessage(t *testing.T) {
	const supergroup = "-1002000000002"
	w := newWorld(t).start()
	w.tg.Migrate(family, supergroup)
	pause := make(chan struct{})
	w.model.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: "half-written", Pause: pause} })
	_, question := w.tg.Say(channeltest.Utterance{From: ana, Group: supergroup, Mention: true, Text: "slow"})
	w.heard("half")
	close(pause)
	w.settle()
	if a := w.tg.Transcript().Now(); len(a.Posts) != 1 || isPreview(a.Posts[0]) || a.Posts[0].ReplyTo != question || !slices.Contains(a.Typing, supergroup) {
		t.Errorf("posts: %+v; typing: %v", a.Posts, a.Typing)
	}
}

func TestAReplyToAPhotoShowsItToTheModel(t *testing.T) {
	onEveryPlatform(t, unpaced, nil, func(t *testing.T, p platform) {
		_, photo := p.Say(channeltest.Utterance{From: ben, Group: p.room, Files: []channeltest.File{{Name: "a.png", Kind: channels.Image, Content: []byte(png)}}})
		p.exchange(p.Service, channeltest.Utterance{From: ana, Group: p.room, Mention: true, Quotes: photo, Text: "what is this?"})
		if images := p.asked("what is this?")[0].Last().Images; !slices.Equal(images, []string{png}) {
			t.Errorf("the model saw %q", images)
		}
	})
}

func TestAnAlbumInReplyToAPhotoHasThatPhotoOnce(t *testing.T) {
	w := newWorld(t).start()
	photo := func(mark string) channeltest.File {
		return channeltest.File{Name: "a.png", Kind: channels.Image, Content: []byte(png + mark)}
	}
	_, first := w.tg.Say(channeltest.Utterance{From: ben, Group: family, Files: []channeltest.File{photo("A")}})
	w.exchange(w.tg, channeltest.Utterance{From: ana, Group: family, Mention: true, Quotes: first, Text: "compare", Files: []channeltest.File{photo("B"), photo("C")}})
	if images := w.asked("compare")[0].Last().Images; !slices.Equal(slices.Sorted(slices.Values(images)), []string{png + "A", png + "B", png + "C"}) {
		t.Errorf("the model saw %q", images)
	}
}

func TestFilesAreKnownByMoreThanTheirFirstBytes(t *testing.T) {
	w := newWorld(t).start()
	for want, file := range map[string]channeltest.File{
		"BMI,weight": {Name: "health.csv", Content: []byte("BMI,weight\n22,70\n")},
		"ID3,title":  {Name: "tags.csv", Content: []byte("ID3,title\n1,owls\n")},
		"buy milk":   {Name: "PTT-0001.opus", Content: []byte("OggS\x00says:buy milk")},
		"ring Sam":   {Name: "Memo.M4A", Content: []byte("\x00\x00\x00\x14ftypM4A \x00\x00\x00\x00mp42says:ring Sam")},
	} {
		w.contains(w.exchange(w.tg, channeltest.Utterance{From: ana, Files: []channeltest.File{file}}).Text, "echo", want)
	}
}

func TestAVoiceNoteIsNotSwallowedByASubAgentsQuestion(t *testing.T) {
	w := newWorld(t).start()
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if isChild(r) && len(r.Messages) == 1 {
			return modeltest.Reply{Text: "QUESTION: Which city?"}
		}
		return obey(r)
	})
	w.ask(ana, spawn("book a hotel"))
	voice := channeltest.File{Name: "voice.ogg", Kind: channels.Voice, Content: []byte("OggS\x00says:near the river")}
	w.contains(w.exchange(w.tg, channeltest.Utterance{From: ana, Files: []channeltest.File{voice}}).Text, "written answer")
	w.say(ana, "Porto")
	w.heard("near the river")
	w.contains(w.prompts(), "echo: Porto")
}

func TestAProviderThatServesOnlyItsFreeModelIsOneIncident(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: {primary: local/paid, fallbacks: [local/free]}}}`).start()
	var paid atomic.Bool
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if r.Model == "paid" && !paid.Load() {
			return modeltest.Reply{Status: http.StatusPaymentRequired}
		}
		return obey(r)
	})
	w.ask(ben, "one")
	w.ask(ben, "two")
	w.postsOnce("out of credit")
	paid.Store(true)
	w.ask(ben, "three")
	w.postsOnce("out of credit", "answers again")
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

func TestAThreadInASlackDirectChatKnowsWhatItRepliesTo(t *testing.T) {
	w := newWorld(t, fourBots).start()
	w.log.await(t, "msg=connected", 4)
	w.exchange(w.slack, channeltest.Utterance{From: ana, Text: addJob("at", "1s", "text", strings.Repeat("so ", 30)+"dentist")})
	reminder := w.slack.Transcript().AwaitPost(t, "dentist")
	w.exchange(w.slack, channeltest.Utterance{From: ana, Thread: channels.ThreadID(reminder.ID), Text: "move that to four"})
	w.contains(w.asked("move that")[0].Last().Content, "dentist")
}

func TestEachOfSeveralUnreadableMessagesIsNamed(t *testing.T) {
	w := newWorld(t).start()
	release := w.holding("busy")
	w.say(ana, "busy")
	w.awaitAsked("busy", 1)
	for _, n := range []string{"one.bin", "two.bin"} {
		w.tg.Say(channeltest.Utterance{From: ana, Files: []channeltest.File{{Name: n, Content: []byte{0, 1}}}})
	}
	w.until("both wait", func() bool { return roostJSON[bot.Status](w, "status").Items == 3 })
	release()
	w.postsOnce("one.bin", "two.bin")
}
