package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/bot/admin"
	"roost/channels"
	"roost/channels/channeltest"
)

func TestAnAgentThatHearsEverythingCanKeepQuiet(t *testing.T) {
	w := newWorld(t, `channels: {telegram: {botToken: "${TG}", apiRoot: "${TG_ROOT}", groups: {"-1001000000001": {requireMention: false}}}}`).start()
	pause := make(chan struct{})
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if strings.Contains(r.Last().Content, "slow") {
			return modeltest.Reply{Text: "A slow answer", Pause: pause}
		}
		return modeltest.Reply{Text: "That is for Bo.\n\n**NO_REPLY**", Pause: pause}
	})
	w.tg.Say(channeltest.Utterance{From: ben, Group: family, Text: "See you at five, Bo"})
	w.awaitAsked("You were not addressed", 1)
	// By the time that a later turn has its preview, the first would have shown one too.
	w.say(ana, "slow")
	w.previewed("A slow answer")
	close(pause)
	w.settle()
	if a := w.tg.Transcript().Now(); len(a.Posts) != 1 || slices.Contains(a.Typing, family) {
		t.Errorf("posts: %+v; typing: %v", a.Posts, a.Typing)
	}
	overheard := roostJSON[[]admin.Trace](w, "trace")[1].Run
	w.contains(w.roost("trace", fmt.Sprint(overheard.ID)), "kept quiet")

	w.model.Script(obey)
	w.contains(w.exchange(w.tg, channeltest.Utterance{From: ben, Group: family, Mention: true, Text: "And you?"}).Text, "You were addressed")
}

func TestAnAgentLeavesAThreadUntilItIsMentioned(t *testing.T) {
	onEveryPlatform(t, unpaced, nil, func(t *testing.T, p platform) {
		p.contains(p.exchange(p.Service, channeltest.Utterance{From: ana, Group: p.room, Mention: true, Text: "/leave"}).Text, "inside the thread")
		if p.name == channels.Telegram {
			return // its topics are not followed
		}
		// On Slack, every reply under the bot's own post counts as a reply to the bot.
		p.roost("cron", "add", "--at", "1s", "--text", "THE-DIGEST", "--channel", string(p.name), "--peer", "group:"+string(p.room))
		thread := channels.ThreadID(p.heard("THE-DIGEST").ID)
		inThread := func(text string, mention bool) channeltest.Utterance {
			return channeltest.Utterance{From: ben, Group: p.room, Thread: thread, Mention: mention, Text: text}
		}
		p.exchange(p.Service, inThread("join us", true))
		p.contains(p.exchange(p.Service, inThread("go on", false)).Text, "You were not addressed")
		p.contains(p.exchange(p.Service, inThread("/leave", true)).Text, "I have left")
		p.Say(inThread("AMONG-OURSELVES", false))
		p.contains(p.exchange(p.Service, inThread("come back", true)).Text, "AMONG-OURSELVES")
		p.exchange(p.Service, inThread("and stay", false))
		if calls := len(p.model.Requests()); calls != 4 {
			t.Errorf("%d model calls, want 4", calls)
		}
	})
}

func TestAForwardJoinsItsCommentInAGroup(t *testing.T) {
	w := newWorld(t).start()
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if strings.Contains(r.Body, "Tram strike") {
			return modeltest.Reply{Text: "A summary."}
		}
		return modeltest.Reply{Hold: make(chan struct{})}
	})
	w.tg.Say(channeltest.Utterance{From: ana, Group: family, Mention: true, Text: "Summarise this"})
	w.tg.Say(channeltest.Utterance{From: ana, Group: family, ForwardedFrom: "City news", Text: "Tram strike on Monday"})
	w.heard("A summary.")
	w.postsOnce("")
	w.contains(w.asked("Tram strike")[0].Last().Content, "Summarise this")
}

func TestWordsBesideAToolCallStayInThePreviewAndTheAnswer(t *testing.T) {
	w := newWorld(t).start()
	pause := make(chan struct{})
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if r.Last().Role == "tool" {
			return modeltest.Reply{Text: "Enjoy.\n\nNO_REPLY", Pause: pause}
		}
		return modeltest.Reply{Text: "Mix flour and eggs.", Calls: []modeltest.Call{{Name: "memory_save", Arguments: `{"text":"Likes cake"}`}}}
	})
	w.say(ana, "A cake, please")
	const want = "Mix flour and eggs.\n\nEnjoy."
	if preview := w.previewed("Enjoy."); preview.Text != want {
		t.Errorf("the preview is %q", preview.Text)
	}
	close(pause)
	w.postsOnce("", want)
	w.lacks(w.heard(want).Text, "NO_REPLY")
}

func TestAnOutageIsAnnouncedOnlyToThoseWhoAddressedTheAgent(t *testing.T) {
	w := newWorld(t, withStranger).start()
	w.model.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Status: http.StatusPaymentRequired} })
	w.tg.Say(channeltest.Utterance{From: ben, Group: family, Text: "See you at five, Bo"})
	w.heardBy(ana, "out of credit") // the owner's alert is written with the group's notice, if there is one
	w.say(ben, "hello")
	w.heardBy(ben, "My answer is delayed")
	for _, post := range w.tg.Transcript().Now().Posts {
		if post.Chat == family {
			t.Errorf("the group got %q", post.Text)
		}
	}
}
