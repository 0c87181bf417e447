package slack_test

import (
	"fmt"
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/slack"
	"roost/channels/slack/slacktest"
)

func TestOnlyFullMembersAreStaff(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{NeedStaff: true})
	s.server.MarkGuest("UGUEST")
	s.server.MarkOutsider("UOUTSIDER")
	s.listen()
	for id, want := range map[channels.UserID]bool{"UMEMBER": true, "UGUEST": false, "UOUTSIDER": false} {
		for i := range 3 {
			u := channeltest.Utterance{From: id, Group: "C1", Text: fmt.Sprint(id, i)}
			if got := s.hear(u).Sender.Staff; got != want {
				t.Errorf("%s: Staff is %t", id, got)
			}
		}
	}
	if n := s.server.Calls("users.info"); n != 3 {
		t.Errorf("%d lookups for three people", n)
	}
	s.emit(1, `"text":"from someone whom Slack hides"`)
	if s.sink.AwaitMessage(t, "hides").Sender.Staff {
		t.Error("an unknown user is staff")
	}
}

func TestAFailedLookupCostsOnlyTheName(t *testing.T) {
	t.Parallel()
	for name, how := range map[string]slacktest.Breakage{"down": slacktest.Down, "stalled": slacktest.Stalled, "no scope": slacktest.NoScope} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, slack.Options{})
			s.server.Break("users.info", how)
			s.listen()
			// Were the waits to add up, Slack would retry the later of these.
			for i := range 5 {
				s.server.Say(dm(fmt.Sprint(i)))
			}
			s.awaitAcks()
			s.heardExactly("0", "1", "2", "3", "4")
			if in := s.sink.Now(); in.Repeats > 0 || in.Messages[0].Sender.Name != "" {
				t.Errorf("want a nameless sender and no retries: %+v", in)
			}
		})
	}
}

func TestAdmissionWaitsForALookup(t *testing.T) {
	t.Parallel()
	for name, how := range map[string]slacktest.Breakage{"down": slacktest.Down, "limited": slacktest.Limited} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, slack.Options{NeedStaff: true})
			s.listen()
			s.hear(inChannel("", "before"))
			mend := s.server.Break("users.info", how)
			s.server.Say(channeltest.Utterance{From: "U2", Group: "C1", Text: "a newcomer"})
			after := s.hear(inChannel("", "after"))
			s.await("only the newcomer to lack an ack", func() bool { return s.server.Unacked() == 1 })
			s.heardExactly("before", "after")
			if s.cursors()["C1"] == string(after.ID) {
				t.Error("the mark passed a message that is not stored")
			}

			s.server.ExpireRetries()
			mend()
			if !s.sink.AwaitMessage(t, "a newcomer").Sender.Staff {
				t.Error("the newcomer is not staff")
			}
		})
	}
}

func TestAdmissionNeedsTheScope(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{NeedStaff: true})
	s.server.Break("users.info", slacktest.NoScope)
	s.server.Say(dm("hello"))
	wantFailure(t, s.bot.Listen(t.Context(), &s.sink), channels.Misconfigured, "add users:read")
	if n := s.server.Unacked(); n != 1 {
		t.Errorf("%d unacknowledged, want 1", n)
	}
}
