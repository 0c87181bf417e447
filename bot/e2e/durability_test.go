package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"roost/agents/model/modeltest"
	"roost/bot/admin"
	"roost/channels/channeltest"
)

func TestOpenTurnsAreAnsweredOnceAfterARestart(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			w := newWorld(t, fourBots).start()
			w.log.await(t, "msg=connected", 4)
			release := w.holding("open")
			services := []channeltest.Service{w.tg, w.tg2, w.slack, w.discord}
			for i, service := range services {
				service.Say(channeltest.Utterance{From: ana, Text: fmt.Sprint("open", i)})
			}
			w.awaitAsked("open", len(services))
			w.stop(signal)
			for i, service := range services {
				service.Say(channeltest.Utterance{From: ana, Text: fmt.Sprint("meanwhile", i)})
			}
			release()
			w.start()
			for i, service := range services {
				service.Transcript().AwaitPost(t, fmt.Sprint("meanwhile", i))
				w.exchange(service, channeltest.Utterance{From: ana, Text: "last"})
				if posts := service.Transcript().Now(); len(posts.Containing("open")) != 1 || len(posts.Containing("meanwhile")) != 1 {
					t.Errorf("bot %d posted %+v", i, posts.Posts)
				}
			}
		})
	}
}

func TestRecordedStepsAreNotRepeatedAfterACrash(t *testing.T) {
	w := newWorld(t).start()
	release := w.holding("Saved")
	w.say(ana, call("write", "path", "once.txt", "content", "from the turn"))
	w.awaitAsked("Saved", 1)
	w.write(anasFolder+"once.txt", "changed since")
	w.stop(syscall.SIGKILL)
	release()
	w.start().heard("results: Saved")
	w.contains(w.read(anasFolder+"once.txt"), "changed since")
	if calls := len(w.asked("once.txt\"")); calls != 1 {
		t.Errorf("the first step was made %d times", calls)
	}
}

func TestAMessageThatKeepsCrashingIsSetAside(t *testing.T) {
	w := newWorld(t).start()
	w.holding("poison")
	w.say(ana, "poison")
	for attempt := 1; attempt <= 5; attempt++ {
		w.awaitAsked("poison", attempt)
		w.crashAndRestart()
	}
	w.heard("set it aside")
	w.contains(w.ask(ana, "next"), "echo: next")
	w.lacks(w.asked("next")[0].Body, "poison")

	w.contains(w.roost("aside", "list"), "message", "it failed five times", "poison")
	w.model.Script(obey)
	w.roost("aside", "retry", fmt.Sprint(roostJSON[[]admin.DeadLetter](w, "aside", "list")[0].ID))
	w.heard("echo: poison")
	w.contains(w.roost("aside", "list"), "Nothing")
	w.lacks(w.roost("trace"), "set aside")
}

func TestBystandersAreNotSetAsideWithAMessageThatKeepsCrashing(t *testing.T) {
	w := newWorld(t).onOneNode().start()
	release := w.holding("slow")
	w.say(ana, "slow poison")
	w.say(ben, "slow bystander")
	w.say(kid, "slow onlooker")
	// All three run into the first two crashes. From then on they run one at a time.
	for _, requests := range []int{3, 6, 7, 8, 9} {
		w.awaitAsked("slow", requests)
		w.crashAndRestart()
	}
	release()
	w.tg.Transcript().Await(t, "three replies", func(a channeltest.Activity) bool { return len(a.Posts) == 3 })
	for _, text := range []string{"slow poison", "slow bystander", "slow onlooker"} {
		if answered, tries := w.posts("echo: "+text) == 1, len(w.asked(text)); !answered && tries != 5 {
			t.Errorf("%q was set aside after %d tries", text, tries)
		}
	}
	if aside := w.posts("set it aside"); aside > 1 {
		t.Errorf("%d messages were set aside", aside)
	}
}

func TestQuickCrashesSetNothingAside(t *testing.T) {
	w := newWorld(t).onOneNode().start()
	release := w.holding("slow")
	w.say(ana, "slow")
	w.awaitAsked("slow", 1)
	for range 8 {
		w.stop(syscall.SIGKILL)
		w.start()
	}
	release()
	w.contains(w.heard("").Text, "echo: slow")
}

func TestRepliesSurviveSendFailuresInOrderAndHoldUpNoOtherChat(t *testing.T) {
	w := newWorld(t).start()
	w.tg.FailSends(channeltest.Fault{Kind: channeltest.RateLimit, RetryAfter: 150 * time.Second})
	w.say(ana, "stuck one")
	w.log.await(t, "will be sent again", 1)
	w.say(ana, "stuck two")
	w.awaitAsked("stuck two", 1)
	w.tg.FailSends(channeltest.Fault{Kind: channeltest.Outage})
	w.contains(w.ask(ben, "free"), "free")
	if w.posts("stuck") != 0 {
		t.Fatal("Retry-After was not honoured")
	}

	w.stop(syscall.SIGTERM)
	w.start().heard("stuck two")
	if posts := w.tg.Transcript().Now().Containing("stuck"); len(posts) != 2 || !strings.Contains(posts[0].Text, "stuck one") {
		t.Errorf("posts: %+v", posts)
	}

	w.tg.FailSends(channeltest.Fault{Kind: channeltest.ChatGone})
	w.say(ben, "blocked")
	w.log.await(t, "set aside", 1)
	w.contains(w.ask(ben, "unblocked"), "unblocked")
	w.contains(w.roost("trace"), "not delivered")
}

func TestALongAnswerArrivesWholeAndPingsNobody(t *testing.T) {
	w := newWorld(t, fourBots).start()
	w.log.await(t, "msg=connected", 4)
	var long strings.Builder
	for i := range 120 {
		fmt.Fprintf(&long, "**Point %03d** for @everyone and <!channel>, with <angles> & 中文 👨‍👩‍👧.\n\n", i)
	}
	w.model.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: long.String() + "THE-END"} })
	for _, service := range []channeltest.Service{w.tg, w.slack, w.discord} {
		service.Say(channeltest.Utterance{From: ana, Text: "go"})
		service.Transcript().AwaitPost(t, "THE-END")
		activity, whole := service.Transcript().Now(), ""
		for _, post := range activity.Posts {
			if whole += post.Text; post.Pinged {
				t.Errorf("a post pinged: %s", post.Raw)
			}
		}
		if len(activity.Posts) < 2 || strings.Count(whole, "<angles> & 中文 👨‍👩‍👧") != 120 || len(activity.Refusals)+activity.Throttled > 0 {
			t.Errorf("%d posts, refusals %v, %d throttled:\n%s", len(activity.Posts), activity.Refusals, activity.Throttled, whole)
		}
	}
}

func TestAChatThatWasKilledWhileDelegatingGoesOnWithoutAGateway(t *testing.T) {
	w := newWorld(t)
	release := w.children()
	killed := w.command("chat", spawn("one"))
	w.check(killed.Start())
	w.awaitChildren(1)
	w.check(killed.Process.Kill())
	_ = killed.Wait() // it says that it was killed
	release("one")

	var screen output
	chat := w.command("chat", "next")
	chat.Stdout = &screen
	w.check(chat.Start())
	t.Cleanup(func() { _ = chat.Process.Kill() })
	screen.await(t, "echo: next", 1)
	w.check(chat.Wait())
	w.contains(w.asked("next")[0].Body, "echo: one")
}
