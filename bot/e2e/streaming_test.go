package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"roost/agents/model/modeltest"
	"roost/channels/channeltest"
)

// stalling has the model write half an answer to "slow", and stop there until finish is called.
func (w *world) stalling() (finish func()) {
	pause := make(chan struct{})
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if strings.HasPrefix(r.Last().Content, "slow") {
			return modeltest.Reply{Text: "The **half-written [answer](http://exa", Pause: pause}
		}
		return obey(r)
	})
	return func() { close(pause) }
}

// preview starts a slow answer and waits for it to show.
func (p platform) preview() channeltest.Post {
	p.Say(channeltest.Utterance{From: ana, Text: "slow"})
	return p.Transcript().AwaitPost(p, "half-written")
}

func (p platform) awaitOnlyAnswer(text string) channeltest.Post {
	p.Helper()
	return p.Transcript().Await(p, "one final answer", func(a channeltest.Activity) bool {
		return len(a.Posts) == 1 && strings.Contains(a.Posts[0].Text, text) && len(a.Posts[0].Buttons) == 0
	}).Posts[0]
}

func TestASlowAnswerAppearsAsItIsWritten(t *testing.T) {
	onEveryPlatform(t, "", nil, func(t *testing.T, p platform) {
		finish := p.stalling()
		preview := p.preview()
		finish()
		if final := p.awaitOnlyAnswer("half-written"); final.ID != preview.ID {
			t.Error("the preview did not become the answer")
		}
		const previewDelay = 1500 * time.Millisecond
		asked := time.Now()
		fast := p.ask(ben, "fast")
		wasFast := time.Since(asked) < previewDelay // on a busy machine it may not be
		if wasFast && (fast.Edits > 0 || len(fast.Buttons) > 0) {
			t.Errorf("a fast answer was previewed: %+v", fast)
		}
	})
}

func TestOneAnswerRemainsAfterACrashMidStream(t *testing.T) {
	onEveryPlatform(t, unpaced, nil, func(t *testing.T, p platform) {
		p.stalling()
		p.preview()
		p.ask(ana, "/help") // the chat's one worker sends this only once it has saved the preview's id
		p.until("all is sent", func() bool { return strings.Contains(p.roost("status"), "undelivered replies: 0") })
		p.stop(syscall.SIGKILL)
		p.model.Script(obey)
		p.start()
		p.heard("echo: slow")
		if p.posts("half-written") != 0 || p.posts("echo: slow") != 1 {
			t.Errorf("posts: %+v", p.Transcript().Now().Posts)
		}
	})
}

func TestAnEditRefusedForMinutesDelaysNoAnswer(t *testing.T) {
	onEveryPlatform(t, unpaced, nil, func(t *testing.T, p platform) {
		finish := p.stalling()
		p.preview()
		p.FailEdits(channeltest.Fault{Kind: channeltest.RateLimit, RetryAfter: 150 * time.Second})
		finish()
		p.awaitOnlyAnswer("half-written")
		p.contains(p.ask(ben, "other chat").Text, "other chat")
	})
}

func TestTheStopButtonTakesThePreviewAway(t *testing.T) {
	onEveryPlatform(t, unpaced, nil, func(t *testing.T, p platform) {
		p.stalling()
		p.Press(ana, p.preview(), "Stop")
		p.awaitOnlyAnswer("Stopped")
	})
}

func TestAProgressLineShowsWhileChildrenWork(t *testing.T) {
	w := newWorld(t).start()
	release := w.children()
	w.say(ana, spawn("one")+spawn("two"))
	w.previewed("waiting for 2 sub-agents")
	release("one")
	release("two")
	if w.heard("echo: two"); w.posts("") != 1 {
		t.Errorf("posts: %+v", w.tg.Transcript().Now().Posts)
	}
}

func TestThirtyThousandCharactersArriveWholeAndInOrder(t *testing.T) {
	var answer strings.Builder
	for i := 0; len([]rune(answer.String())) < 30_000; i++ {
		fmt.Fprintf(&answer, "## Part%03d\n\n<angle> & brackets 👨‍👩‍👧‍👦 🇵🇹 这是中文。\n\n- outer\n  - inner **bold**\n\n"+
			"| a | b |\n|---|---|\n| 1 | 二 |\n\n```go\nif a < b && c { run() }\n```\n\n", i)
	}
	keys := ""
	if testing.Short() {
		keys = unpaced
	}
	onEveryPlatform(t, keys, nil, func(t *testing.T, p platform) {
		p.model.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: answer.String() + "THE-END"} })
		p.Say(channeltest.Utterance{From: ana, Text: "go"})
		p.until("the answer has ended", func() bool {
			posts := p.Transcript().Now()
			return len(posts.Containing("THE-END"))+len(posts.Containing("too long for a chat")) > 0
		})
		posts := p.Transcript().Now().Posts
		if len(posts) > 10 {
			t.Errorf("%d posts", len(posts))
		}
		var whole strings.Builder
		for _, post := range posts {
			if post.File == nil {
				whole.WriteString(post.Text + "\n")
				continue
			}
			if string(post.File.Content) != answer.String()+"THE-END" || !strings.Contains(whole.String(), "Part000") {
				t.Fatalf("%v is not the whole answer, or has no opening before it", post.File)
			}
			return
		}
		rest := whole.String()
		for i := range strings.Count(answer.String(), "## Part") {
			for _, want := range []string{fmt.Sprintf("Part%03d", i), "<angle> & brackets 👨‍👩‍👧‍👦 🇵🇹 这是中文。", "inner bold", "二", "if a < b && c { run() }"} {
				var found bool
				if _, rest, found = strings.Cut(rest, want); !found {
					t.Fatalf("%q of part %d is missing or out of order", want, i)
				}
			}
		}
	})
}

func TestReasoningStaysOutOfTheChat(t *testing.T) {
	onEveryPlatform(t, unpaced, nil, func(t *testing.T, p platform) {
		// The stand-in streams in fragments, which split the tags.
		p.model.Script(func(modeltest.Request) modeltest.Reply {
			return modeltest.Reply{Text: "<think>SECRET one</think>Write `<think>` to start.\n\n<think>SECRET never closed"}
		})
		if text := p.ask(ana, "hi").Text; strings.TrimSpace(text) != "Write <think> to start." {
			t.Errorf("answer: %q", text)
		}
	})
}

func TestASlowAnswerInASupergroupLeavesOneMessage(t *testing.T) {
	const supergroup = "-1002000000002"
	w := newWorld(t).start()
	w.tg.Migrate(family, supergroup)
	pause := make(chan struct{})
	w.model.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: "half-written", Pause: pause} })
	_, question := w.tg.Say(channeltest.Utterance{From: ana, Group: supergroup, Mention: true, Text: "slow"})
	w.previewed("half")
	close(pause)
	w.settle()
	if a := w.tg.Transcript().Now(); len(a.Posts) != 1 || isPreview(a.Posts[0]) || a.Posts[0].ReplyTo != question || !slices.Contains(a.Typing, supergroup) {
		t.Errorf("posts: %+v; typing: %v", a.Posts, a.Typing)
	}
}
