package slack_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/slack"
	"roost/channels/slack/slacktest"
)

// emit sends a message event from U1 in C1, with these further fields.
func (s *scene) emit(n int, fields string) {
	s.server.Emit(fmt.Sprintf(`{"type":"message","channel":"C1","user":"U1","ts":"%d.%06d",%s}`, time.Now().Unix(), n, fields))
}

func TestWhatIsNotANewPostIsAckedAndNotAnswered(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.listen()
	s.server.EmitEnvelope("some_future_type", `{}`)
	s.server.EmitEnvelope("events_api", `"not an object"`)
	s.server.Emit(`{"type":"some_future_event","user":{"id":"U1"}}`)
	s.server.Emit(`{"type":"app_mention","channel":"C1","user":"U1","ts":"1.000001","text":"edited","edited":{"ts":"2.0"}}`)
	s.server.Emit(`{"type":"message","channel":"D1","user":"USLACKBOT","ts":"1.000002","text":"a notice"}`)
	for i, subtype := range []string{"message_changed", "message_deleted", "bot_message", "channel_join"} {
		s.emit(i, fmt.Sprintf(`"subtype":%q,"text":"noise"`, subtype))
	}
	s.emit(9, `"subtype":"thread_broadcast","thread_ts":"5.000000","root":{"user":"`+slacktest.BotUser+`"},"text":"also sent to the channel"`)
	s.awaitAcks()
	s.heardExactly("also sent to the channel")
	if m := s.sink.Now().Messages[0]; !m.Addressed || m.Address.Thread != "5.000000" {
		t.Errorf("a broadcast reply to the bot came as %+v", m)
	}
}

func TestBothCopiesOfAMentionAreAlike(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.listen()
	for _, text := range []string{"one order", "the other order"} {
		u := inChannel("", text)
		u.Mention = true
		u.File = "notes.txt"
		if m := s.hear(u); !m.Addressed || len(m.Attachments) != 1 || m.Address.Thread != channels.ThreadID(m.ID) || m.Team != slacktest.Team {
			t.Errorf("a mention came as %+v", m)
		}
	}
	s.awaitAcks()
	if in := s.sink.Now(); len(in.Messages) != 2 || in.Repeats != 2 {
		t.Errorf("want two messages and two repeats: %+v", in)
	}
}

func TestTextIsWhatThePersonSees(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.listen()
	s.hear(channeltest.Utterance{From: "U2", Name: "Ben", Text: "hello"})
	const bot = "<@" + slacktest.BotUser + ">"
	for i, c := range []struct {
		wire, want string
		addressed  bool
	}{
		{bot + ": /whoami", "/whoami", true},
		{"ask " + bot + " or <@U2> or <@U404>", "ask @roost or @Ben or @U404", true},
		{"&lt;@" + slacktest.BotUser + "&gt; &amp;lt; &copy", bot + " &lt; &copy", false},
		{"<https://a.test/?x=1&amp;y=2|the docs> <https://b.test>", "[the docs](https://a.test/?x=1&y=2) https://b.test", false},
		{"<http://c.test|c.test> <mailto:a@c.test|a@c.test>", "c.test a@c.test", false},
		{"<#C2|general> <#C3|> <!here> <!subteam^S1|@ops> <!date^1^{date}|1 January>", "#general #C3 @here @ops 1 January", false},
		{"never <closed", "never <closed", false},
	} {
		s.emit(i, fmt.Sprintf(`"text":%q`, c.wire))
		s.awaitAcks()
		if m := s.sink.Now().Messages[i+1]; m.Text != c.want || m.Addressed != c.addressed {
			t.Errorf("%q came as %q, addressed %t; want %q, %t", c.wire, m.Text, m.Addressed, c.want, c.addressed)
		}
	}
}

func TestADirectChatHasAThreadOnlyIfWrittenInOne(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.listen()
	first := s.hear(dm("at the top"))
	u := dm("beneath it")
	u.Thread = channels.ThreadID(first.ID)
	if at := s.hear(u).Address; first.Address.Thread != "" || at.Thread != u.Thread || at.User != "U1" {
		t.Errorf("addresses %#v and %#v", first.Address, at)
	}
}

func TestNothingIsAckedThatWasNotStored(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.server.Say(dm("first"))
	s.server.Say(dm("second"))
	s.sink.FailNext()
	if err := s.bot.Listen(t.Context(), &s.sink); !errors.Is(err, channeltest.ErrStoreDown) {
		t.Fatalf("Listen returned %v", err)
	}
	if n, cursors := s.server.Unacked(), s.cursors(); n != 2 || len(cursors) > 0 {
		t.Errorf("%d unacknowledged and marks %v, want 2 and none", n, cursors)
	}
	s.listen()
	s.heardExactly("first", "second")
}

func TestRoutineDisconnectsDoNotEndListen(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.listen()
	for _, reason := range []string{"warning", "refresh_requested"} {
		s.server.Dismiss(reason)
		s.hear(dm("after " + reason))
	}
	if n := s.server.Transcript().Now().Connections; n != 3 {
		t.Errorf("%d connections, want 3", n)
	}
}

func TestOtherDisconnectsAreExplained(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.listen()
	s.server.Dismiss("link_disabled")
	wantFailure(t, <-s.ended, channels.Misconfigured, "turn Socket Mode on")
	s.listen()
	s.server.Dismiss("too_many_websockets")
	wantFailure(t, <-s.ended, channels.Throttled, "other programs")
}

func TestAQuietSocketIsNotDeaf(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{DeafAfter: time.Second})
	s.listen()
	s.sink.Await(t, "heartbeats for longer than DeafAfter", func(in channeltest.Intake) bool { return in.Alive > 4 })
	s.hear(dm("still there?"))
}
