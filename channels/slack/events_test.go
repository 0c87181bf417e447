package slack_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/slack"
	"roost/channels/slack/slacktest"
)

func (s *scene) awaitMessages(n int) []channels.Message {
	s.Helper()
	return s.sink.Await(s, "the messages", func(in channeltest.Intake) bool { return len(in.Messages) >= n }).Messages
}

func (s *scene) awaitEvents(n int) []channels.Message {
	s.Helper()
	return s.sink.Await(s, "the events", func(in channeltest.Intake) bool { return len(in.Events) >= n }).Events
}

func TestWhatNeedsNoAnswerIsSkippedWithAReason(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.listen()
	event := func(fields string) string { return `{"type":"event_callback","event":{` + fields + `}}` }
	for i, c := range []struct{ payload, reason string }{
		{event(`"type":"message","channel":"D1","user":"USLACK","ts":"1.000001","text":"archived"`), "notice"},
		{event(`"type":"message","channel":"D1","user":"USLACKBOT","ts":"1.000002","text":"reminder"`), "notice"},
		{event(`"type":"message","channel":"C1","user":"U1","ts":"1.000003","subtype":"channel_join"`), "notice"},
		{event(`"type":"message","channel":"C1","bot_id":"B9","ts":"1.000004","text":"beep"`), "another bot"},
		{event(`"type":"message","channel":"C1","user":"U1","ts":5`), "could not be read"},
		{event(`"type":"message","channel":"C1","subtype":"message_deleted","previous_message":{"user":"U1","ts":"1.000006"}`), "deletion"},
		{event(`"type":"app_home_opened","channel":"D1","user":"U1"`), "app_home_opened"},
		{event(`"type":"assistant_thread_started","assistant_thread":{"channel_id":"D1","user_id":"U1"}`), "assistant_thread_started"},
		{`{"type":"event_callback","event":3}`, "could not be read"},
		{`{"type":"block_actions","trigger_id":"1.2.a","user":{"id":"U1"},"channel":{"id":"C1"},"actions":[{"value":"x"}]}`, "buttons"},
	} {
		s.server.Inject([]byte(c.payload))
		if m := s.awaitEvents(i + 1)[i]; m.Kind != channels.Skipped || m.ID == "" || !strings.Contains(m.Reason, c.reason) {
			t.Errorf("%s came as %+v", c.payload, m)
		}
	}
	s.heardExactly()
}

func TestAnEditKeepsItsOriginalsAddress(t *testing.T) {
	t.Parallel()
	inDirectThread := dm("in a direct thread")
	inDirectThread.Thread = "7.000000"
	s := newScene(t, slack.Options{})
	s.listen()
	for i, u := range []channeltest.Utterance{dm("direct"), inDirectThread, inChannel("", "at the top"), inChannel("7.000000", "a reply")} {
		original := s.hear(u)
		s.server.Amend(original.ID, "corrected")
		m := s.awaitEvents(i + 1)[i]
		if m.Kind != channels.Edited || m.ID != original.ID || m.Address != original.Address || m.Text != "corrected" || !m.Sent.After(original.Sent) {
			t.Errorf("%+v was edited to %+v", original, m)
		}
	}
}

func TestOnlyAPersonsChangeIsAnEdit(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.listen()
	change := func(n int, before, after string) {
		s.emit(n, fmt.Sprintf(`"subtype":"message_changed","previous_message":{"user":"U1","ts":"5.000000",%s},"message":{"user":"U1","ts":"5.000000",%s}`, before, after))
	}
	const preview = `,"attachments":[{"from_url":"https://a.test"}]`
	const edited = `"text":"hi","edited":{"ts":"6.000000"}`
	change(1, `"text":"hi"`, `"text":"hi"`+preview)
	change(2, edited, edited+preview)
	change(3, `"text":"hi"`, edited+`,"bot_id":"B9"`)
	change(4, edited, `"text":"hi <@`+slacktest.BotUser+`>","edited":{"ts":"6.000000"}`)
	s.awaitAcks()
	if events := s.sink.Now().Events; len(events) != 1 || events[0].Text != "hi @roost" || !events[0].Addressed {
		t.Errorf("want only the edit that adds a mention: %+v", events)
	}
}

func TestReactionsGoBothWays(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.listen()
	at := s.hear(dm("hello")).Address
	id := s.send(s.outgoing(at, "key"))
	emoji := []string{"👍🏽", "❤️", ":partyparrot:"}
	for i, e := range emoji {
		for range 2 {
			if err := s.bot.React(t.Context(), at, id, e); err != nil {
				t.Error(err)
			}
		}
		s.server.React("U1", s.posts()[0], e)
		if m := s.awaitEvents(i + 1)[i]; m.Kind != channels.Reacted || m.Text != e || m.Target != id || m.Address != at {
			t.Errorf("%s came as %+v", e, m)
		}
	}
	s.server.Unreact("U1", s.posts()[0], "❤️")
	if m := s.sink.AwaitEvent(t, channels.Unreacted); m.Text != "❤️" {
		t.Errorf("taken back: %+v", m)
	}
	if got := s.server.Reactions(at.Chat, id); !slices.Equal(got, []string{"+1::skin-tone-4", "heart", "partyparrot"}) {
		t.Errorf("the bot reacted with %q", got)
	}
	for _, unknown := range []string{"🪼", ":nonesuch:", ""} {
		wantFailure(t, s.bot.React(t.Context(), at, id, unknown), channels.Refused, "👍")
	}
}

func TestAnotherBotsReactionIsSkipped(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.listen()
	at, _ := s.server.Say(channeltest.Utterance{From: "U9", Group: "C1", Text: "beep", FromBot: true})
	s.send(s.outgoing(at, "key"))
	s.server.React("U9", s.posts()[0], "👍")
	if m := s.awaitEvents(2)[1]; m.Kind != channels.Skipped || !strings.Contains(m.Reason, "reaction") {
		t.Errorf("it came as %+v", m)
	}
}

func TestAMentionWithoutItsTwinTakesItsFilesFromHistory(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	u := inChannel("", "read this")
	u.File = "notes.txt"
	_, id := s.server.Say(u)
	s.server.ExpireRetries()
	s.listen()
	s.server.Emit(fmt.Sprintf(`{"type":"app_mention","channel":"C1","user":"U1","ts":%q,"text":"read this"}`, id))
	if m := s.sink.AwaitMessage(t, "read this"); len(m.Attachments) != 1 {
		t.Errorf("heard %+v", m)
	}
}

func TestACommandInAnUnconfirmedDirectChatIsAnsweredInPrivate(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.listen()
	own := s.hear(dm("hello")).Address
	s.server.Break("conversations.history", slacktest.Down)
	s.server.EmitEnvelope("slash_commands", `{"trigger_id":"1.2.a","user_id":"U1","channel_id":"DWITHAFRIEND","text":"status"}`)
	at := s.sink.AwaitMessage(t, "/status").Address
	if at.Chat == "DWITHAFRIEND" || at.Parent() != own.Parent() {
		t.Fatalf("the answer would go to %+v", at)
	}
	s.send(s.outgoing(at, "key"))
	if posts := s.posts(); len(posts) != 1 || posts[0].Chat != own.Chat {
		t.Errorf("posts: %+v", posts)
	}
}

func TestAReactionHasTheParentOfItsPost(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.listen()
	thread := s.hear(inChannel("", "hello")).Address
	for i, to := range []channels.Address{thread, {Chat: thread.Chat}, {User: "U1"}} {
		s.send(s.outgoing(to, fmt.Sprint("key", i)))
		s.server.React("U1", s.posts()[i], "👍")
		if m := s.awaitEvents(i + 1)[i]; m.Address.Parent() != to.Parent() {
			t.Errorf("a reaction to a post in %v came from %v", to, m.Address)
		}
	}
}

func TestARecordedClipIsAVoiceNote(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.listen()
	s.server.Emit(`{"type":"message","channel":"D1","user":"U1","ts":"1.000001","text":"listen",
		"files":[{"id":"F1","name":"clip.mp4","mimetype":"video/mp4","subtype":"slack_audio"}]}`)
	if m := s.sink.AwaitMessage(t, "listen"); len(m.Attachments) != 1 || m.Attachments[0].Kind != channels.Voice {
		t.Errorf("heard %+v", m)
	}
}
