package discord_test

import (
	"slices"
	"strings"
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
)

func TestAnExpiredLinkIsRenewed(t *testing.T) {
	s := newStage(t)
	s.start()
	own, forwarded := inTopic("own"), inTopic("forwarded")
	forwarded.ForwardedFrom = "Carla"
	for _, u := range []channeltest.Utterance{own, forwarded} {
		u.Files = []channeltest.File{{Name: "a.txt", Content: []byte("one")}, {Name: "b.txt", Content: []byte("two")}}
		second := s.hear(u).Attachments[1]
		s.ExpireLinks()
		var content strings.Builder
		if err := newBot(s.Server, 0).Download(t.Context(), second, &content); err != nil || content.String() != "two" {
			t.Errorf("%s: downloaded %q, %v", u.Text, &content, err)
		}
	}
}

// stalledSink holds up ordinary messages, as a slow page of history would.
type stalledSink struct {
	*channeltest.Sink
	stalled, release chan struct{}
}

func (s stalledSink) Accept(messages []channels.Message, cursors channels.Cursors) error {
	if len(messages) > 0 && messages[0].Kind != channels.Invoked {
		close(s.stalled)
		<-s.release
	}
	return s.Sink.Accept(messages, cursors)
}

func TestAPressCarriesRolesAndDoesNotWaitForTheIntake(t *testing.T) {
	s := newStage(t)
	s.GiveRole(ben, "42")
	bot, sink := newBot(s.Server, 0), stalledSink{&s.sink, make(chan struct{}), make(chan struct{})}
	defer close(sink.release)
	at, _ := s.Say(inTopic("may I?"))
	go func() { _ = bot.Listen(t.Context(), sink) }()
	<-sink.stalled

	out := channels.Outgoing{To: at, Part: channels.Part{Markup: "choose"}, Buttons: []channels.Button{{Label: "Yes", Command: "/approve 1"}}}
	if _, err := bot.Send(t.Context(), out); err != nil {
		t.Fatal(err)
	}
	s.Press(ben, s.Transcript().AwaitPost(t, "choose"), "Yes")
	s.Transcript().Await(t, "the ack", func(a channeltest.Activity) bool { return len(a.Acks) == 1 })
	if m := s.sink.AwaitMessage(t, "/approve 1"); m.Sender.ID != ben || !slices.Equal(m.Sender.Roles, []channels.RoleID{"42"}) {
		t.Errorf("pressed by %+v", m.Sender)
	}
}

func TestAThreadWithNoStarterOpensWithItsFirstPost(t *testing.T) {
	s := newStage(t)
	s.SayWith(inTopic("a notice"), object{"type": 21})
	s.SayWith(inTopic(""), object{"embeds": []object{{"title": "Alert", "description": "disk full"}}})
	s.Say(inTopic("skipped"))
	s.Say(inTopic("latest"))
	at, id := s.Say(inTopic("help"))
	posts, err := newBot(s.Server, 0).Earlier(t.Context(), at, id, 1)
	if err != nil || len(posts) != 2 || posts[0].Text != "> Alert\n> disk full" || posts[1].Text != "latest" {
		t.Errorf("Earlier = %+v, %v", posts, err)
	}
}
