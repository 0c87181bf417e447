package slack_test

import (
	"context"
	"testing"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/slack"
	"roost/channels/slack/slacktest"
)

func (s *scene) outgoing(to channels.Address, key string) channels.Outgoing {
	return channels.Outgoing{To: to, Part: s.bot.Render("see https://example.test")[0], Key: key, Queued: time.Now()}
}

func (s *scene) send(out channels.Outgoing) channels.MessageID {
	s.Helper()
	id, err := s.bot.Send(s.Context(), out)
	if err != nil {
		s.Fatal(err)
	}
	return id
}

func (s *scene) posts() []channeltest.Post { return s.server.Transcript().Now().Posts }

func TestAResendFindsItsOwnKeyOnly(t *testing.T) {
	t.Parallel()
	for name, to := range map[string]channels.Address{
		"thread":       {Chat: "C1", Thread: "7.000000"},
		"top level":    {Chat: "C1"},
		"person alone": {User: "U1"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, slack.Options{})
			s.server.Say(inChannel("7.000000", "a question"))
			first, second := s.outgoing(to, "first"), s.outgoing(to, "second")
			id := s.send(first)
			for range 120 {
				s.server.Say(inChannel(to.Thread, "chatter"))
			}
			first.MaybeSent, second.MaybeSent = true, true
			if again, other := s.send(first), s.send(second); again != id || other == id {
				t.Errorf("ids %s, then %s for the same key and %s for another", id, again, other)
			}
			if posts := s.posts(); len(posts) != 2 || posts[0].Thread != to.Thread {
				t.Errorf("want two posts in thread %q: %+v", to.Thread, posts)
			}
		})
	}
}

func TestAResendWaitsForHistoryOnlyIfItMayComeBack(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	at, _ := s.server.Say(dm("hello"))
	out := s.outgoing(at, "key")
	out.MaybeSent = true

	s.server.Break("conversations.history", slacktest.Limited)
	_, err := s.bot.Send(t.Context(), out)
	wantFailure(t, err, channels.Throttled, "conversations.history")
	s.server.Break("conversations.history", slacktest.NoScope)
	s.send(out)
	if posts := s.posts(); len(posts) != 1 {
		t.Errorf("want one post: %+v", posts)
	}
}

func TestMissingScopesWhenSending(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	at, _ := s.server.Say(dm("hello"))
	s.server.Break("conversations.open", slacktest.NoScope)
	s.send(s.outgoing(channels.Address{User: at.User}, "key"))
	if chat := s.posts()[0].Chat; chat != at.Chat {
		t.Errorf("the post went to %s, want %s", chat, at.Chat)
	}

	s.server.Break("chat.postMessage", slacktest.NoScope)
	_, err := s.bot.Send(t.Context(), s.outgoing(at, "other"))
	wantFailure(t, err, channels.Misconfigured, "add chat:write")
}

func TestTheBurstFitsSlacksLimit(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	out := s.outgoing(channels.Address{Chat: "C1"}, "key")
	for range s.bot.Pace().Group.Burst {
		s.send(out)
	}
	var err error
	for i := 0; err == nil && i < 1000; i++ {
		_, err = s.bot.Send(t.Context(), out)
	}
	wantFailure(t, err, channels.Throttled, "chat.postMessage")
}

func TestTypingClearsItsReaction(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	at, id := s.server.Say(dm("hello"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	s.bot.Type(ctx, at, id)
	activity := s.server.Transcript().Await(t, "the reaction's removal", func(a channeltest.Activity) bool { return a.TypingCleared > 0 })
	if shown, left := activity.Typing, s.server.Reactions(at.Chat, id); len(shown) != 1 || len(left) > 0 {
		t.Errorf("typing in %v left reactions %v", shown, left)
	}
}

func TestWhereThreadsAreForbiddenTheAnswerGoesToTheChannelOnce(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	at, _ := s.server.Say(inChannel("", "a question"))
	s.server.ForbidThreads()
	out := s.outgoing(at, "key")
	s.send(out)
	out.MaybeSent = true
	s.send(out)
	if posts := s.posts(); len(posts) != 1 || posts[0].Chat != at.Chat || posts[0].Thread != "" {
		t.Errorf("posts: %+v", posts)
	}
}

func TestAnAnswerOutlastsABlockedNetwork(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.server.Break("chat.postMessage", slacktest.WrongNetwork)
	_, err := s.bot.Send(t.Context(), s.outgoing(channels.Address{User: "U1"}, "key"))
	wantFailure(t, err, channels.Misconfigured, "network address")
}

func TestAHollowAnswerIsNoEmptyHistory(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.server.Break("conversations.history", slacktest.Hollow)
	_, err := s.bot.Earlier(t.Context(), channels.Address{Chat: "C1"}, "", 5)
	wantFailure(t, err, channels.Transient, "neither success")
}
