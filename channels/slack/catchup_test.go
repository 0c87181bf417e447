package slack_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/slack"
	"roost/channels/slack/slacktest"
)

// miss has these said during an outage that outlasts Slack's retries.
func (s *scene) miss(utterances ...channeltest.Utterance) {
	for _, u := range utterances {
		s.server.Say(u)
	}
	s.server.ExpireRetries()
}

func TestCatchUpReadsChatAndThreadsInOrder(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.server.Unthrottle()
	const old = "1000.000000"
	s.miss(inChannel(old, "before the bot came"))
	for range 150 { // buries the old thread's parent beyond the pages that are read
		s.miss(inChannel("", "before the bot came"))
	}
	stop := s.listen()
	s.hear(inChannel(old, "in an old thread"))
	recent := s.hear(inChannel("", "a question")).Address.Thread
	stop()

	want := []string{"in an old thread", "a question"}
	for i := range 360 {
		u := inChannel([]channels.ThreadID{"", old, recent}[i%3], fmt.Sprint("missed ", i))
		s.miss(u, channeltest.Utterance{From: "U9", Group: "C1", Thread: old, Text: "beep", FromBot: true})
		want = append(want, u.Text)
	}
	s.listen()
	s.heardExactly(want...)
}

func TestALiveMessageWaitsForItsChatsCatchUp(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	stop := s.listen()
	s.hear(dm("before"))
	stop()
	s.miss(dm("missed"))
	s.server.Say(dm("live"))
	s.listen()
	s.heardExactly("before", "missed", "live")
}

func TestCatchUpGivesWhatLiveWouldHave(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	stop := s.listen()
	s.hear(dm("before"))
	stop()
	u := dm("a photo")
	u.File, u.Mention = "owl.png", true
	at, id := s.server.Say(u)
	s.server.ExpireRetries()
	s.listen()
	m := s.sink.AwaitMessage(t, "a photo")
	if m.Address != at || m.ID != id || !m.Addressed || m.Sender.Name != "Ana" || !strings.HasPrefix(fmt.Sprint(m.Attachments), "[{image owl.png 7 F") {
		t.Errorf("recovered %+v", m)
	}
	if mark := s.cursors()[string(at.Chat)]; mark != string(id) {
		t.Errorf("the mark is %s, want %s", mark, id)
	}
}

func TestAnUnreadGapHoldsItsMarkAndStopsNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		method string
		how    slacktest.Breakage
		heals  bool // without a new connection
	}{
		"down":           {"conversations.history", slacktest.Down, true},
		"limited":        {"conversations.history", slacktest.Limited, true},
		"stalled":        {"conversations.history", slacktest.Stalled, true},
		"threads down":   {"conversations.replies", slacktest.Down, true},
		"no scope":       {"conversations.history", slacktest.NoScope, false},
		"unknown method": {"conversations.replies", slacktest.Unknown, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, slack.Options{})
			stop := s.listen()
			before := s.hear(inChannel("", "before"))
			stop()
			s.miss(inChannel("", "at the top"), inChannel(before.Address.Thread, "in the thread"))

			mend := s.server.Break(c.method, c.how)
			stop = s.listen()
			s.hear(inChannel("", "live"))
			if mark := s.cursors()["C1"]; mark != string(before.ID) {
				t.Errorf("the mark moved from %s to %s", before.ID, mark)
			}
			if c.how == slacktest.Unknown {
				s.sink.AwaitMessage(t, "at the top")
			}
			mend()
			if !c.heals {
				stop()
				s.listen()
			}
			s.sink.AwaitMessage(t, "at the top")
			s.sink.AwaitMessage(t, "in the thread")
		})
	}
}

func TestAVanishedChatIsForgotten(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	stop := s.listen()
	s.hear(inChannel("", "before"))
	stop()
	s.server.RemoveChat("C1")
	s.listen()
	s.sink.Await(t, "the mark to go", func(channeltest.Intake) bool { return len(s.cursors()) == 0 })
}

func TestCursorsAreBounded(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	stale := fmt.Sprintf("%d.000000", time.Now().AddDate(0, 0, -8).Unix())
	if err := s.sink.Accept(nil, channels.Cursors{"C1/1.000000": stale}); err != nil {
		t.Fatal(err)
	}
	s.listen()
	s.hear(dm("hello"))
	if cursors := s.cursors(); len(cursors) != 1 {
		t.Errorf("a stale thread is still among %v", cursors)
	}
	for i := range 220 {
		s.hear(channeltest.Utterance{From: "U1", Group: channels.ChatID(fmt.Sprint("C", i)), Thread: "7.000000", Text: fmt.Sprintf("[%d]", i)})
	}
	cursors, threads := s.cursors(), 0
	for key := range cursors {
		threads += strings.Count(key, "/")
	}
	if len(cursors) != 250 || threads != 50 || cursors["C0"] != "" || cursors["C219"] == "" || cursors["C219/7.000000"] == "" {
		t.Errorf("%d marks, %d of threads; want the latest 200 chats and 50 threads", len(cursors), threads)
	}
}
