package slack_test

import (
	"fmt"
	"testing"

	"roost/channels/slack"
	"roost/channels/slack/slacktest"
)

func TestAChannelsNameIsLookedUpOnce(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.listen()
	for _, text := range []string{"first", "second"} {
		if title := s.hear(inChannel("", text)).ChatTitle; title != "#room-c1" {
			t.Errorf("the title is %q", title)
		}
	}
	if title := s.hear(dm("in private")).ChatTitle; title != "" || s.server.Calls("conversations.info") != 1 {
		t.Errorf("a direct chat has the title %q, after %d lookups", title, s.server.Calls("conversations.info"))
	}
}

func TestAFailedLookupCostsOnlyTheTitle(t *testing.T) {
	t.Parallel()
	for name, how := range map[string]slacktest.Breakage{"down": slacktest.Down, "limited": slacktest.Limited, "no scope": slacktest.NoScope} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, slack.Options{NeedStaff: true})
			s.server.Break("conversations.info", how)
			s.listen()
			for i := range 3 {
				if m := s.hear(inChannel("", fmt.Sprint("message ", i))); m.ChatTitle != "" || !m.Sender.Staff {
					t.Errorf("got %+v", m)
				}
			}
			if n := s.server.Calls("conversations.info"); n != 1 {
				t.Errorf("%d lookups for one channel", n)
			}
		})
	}
}
