package discord_test

import (
	"slices"
	"strings"
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/discord/discordtest"
)

func TestOnlyAPersonsChangeIsAnEdit(t *testing.T) {
	s := newStage(t)
	s.start()
	original := s.hear(inTopic("see https://example.com"))
	preview := object{"embeds": []object{{"title": "Example"}}}
	s.Update(original.ID, preview)
	s.Update(original.ID, object{"embeds": []object{}})
	s.Amend(original.ID, "<@"+string(discordtest.BotID)+"> see https://example.org")
	s.Update(original.ID, preview) // which repeats the time of the edit
	robot := inTopic("beep")
	robot.FromBot = true
	_, robots := s.Say(robot)
	s.Amend(robots, "boop")
	s.hear(inTopic("done"))

	edits := slices.DeleteFunc(slices.Clone(s.sink.Now().Events), func(m channels.Message) bool { return m.Kind != channels.Edited })
	if len(edits) != 1 {
		t.Fatalf("edits %+v, want one", edits)
	}
	if m := edits[0]; m.ID != original.ID || m.Address != original.Address || m.Text != "see https://example.org" || !m.Addressed {
		t.Errorf("the edit of %+v came as %+v", original, m)
	}
}

func TestReactionsToTheBotsMessagesAreReported(t *testing.T) {
	t.Parallel()
	for name, u := range map[string]channeltest.Utterance{"thread": inTopic("hello"), "DM": {From: ana, Name: "Ana", Text: "hello"}} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.GiveRole(ana, "42")
			s.start()
			hello := s.hear(u)
			bot := newBot(s.Server, 0)
			if _, err := bot.Send(t.Context(), saying(hello.Address, "hi")); err != nil {
				t.Fatal(err)
			}
			post := s.Transcript().AwaitPost(t, "hi")
			if err := bot.React(t.Context(), hello.Address, post.ID, "🦉"); err != nil {
				t.Fatal(err)
			}
			s.Unreact(ana, channeltest.Post{ID: hello.ID}, "👀")
			s.Unreact(ana, post, "👍")
			s.React(ana, post, "👍")
			s.Unreact(ana, post, "👍")
			s.hear(in(random, "done"))

			var kinds []channels.MessageKind
			for _, m := range s.sink.Now().Events {
				kinds = append(kinds, m.Kind)
				sameSender := m.Sender.ID == ana && m.Sender.Name == "Ana" && slices.Equal(m.Sender.Roles, hello.Sender.Roles)
				if m.Target != post.ID || m.Text != "👍" || m.Address != hello.Address || !sameSender {
					t.Errorf("got %+v", m)
				}
			}
			if want := []channels.MessageKind{channels.Unreacted, channels.Reacted, channels.Unreacted}; !slices.Equal(kinds, want) {
				t.Errorf("kinds %v, want %v", kinds, want)
			}
		})
	}
}

func TestAChangeOutlivesAFailedLookUp(t *testing.T) {
	s := newStage(t)
	at, _ := s.Say(dm(ana, "hello"))
	if _, err := newBot(s.Server, 0).Send(t.Context(), saying(at, "hi")); err != nil {
		t.Fatal(err)
	}
	s.start()
	s.SetAccess(at.Chat, discordtest.Down)
	s.React(ana, s.Transcript().AwaitPost(t, "hi"), "👍")
	s.hear(in(random, "elsewhere"))
	s.SetAccess(at.Chat, discordtest.Open)
	if m := s.sink.AwaitEvent(t, channels.Reacted); m.Address != at {
		t.Errorf("got %+v", m)
	}
}

func TestAThreadIsStartedUnderAMessage(t *testing.T) {
	s := newStage(t)
	bot := newBot(s.Server, 0)
	for title, want := range map[string]string{" two\nlines ": "two lines", "": "Conversation", strings.Repeat("鸟", 150): strings.Repeat("鸟", 100)} {
		at, id := s.Say(in(general, "a question"))
		for range 2 {
			if err := bot.StartThread(t.Context(), at, id, title); err != nil {
				t.Fatal(err)
			}
		}
		at.Thread = channels.ThreadID(id)
		if got := s.ThreadName(at.Thread); got != want {
			t.Errorf("named %q, want %q", got, want)
		}
		if err := bot.React(t.Context(), at, id, "#️⃣"); err != nil {
			t.Errorf("reacting to the opening message: %v", err)
		}
	}
	at, id := s.Say(in(general, "another"))
	s.SetAccess(general, discordtest.ThreadsForbidden)
	if err := bot.StartThread(t.Context(), at, id, "title"); !channels.FailedAs(err, channels.Refused) {
		t.Errorf("without the permission: %v", err)
	}
}

func TestTypingShowsInTheChatWhileItsThreadDoesNotExist(t *testing.T) {
	s := newStage(t)
	at, id := s.Say(in(general, "a question"))
	at.Thread = channels.ThreadID(id)
	renewAfter := newBot(s.Server, 0).Type(t.Context(), at, id)
	if got := s.Transcript().Now().Typing; renewAfter == 0 || !slices.Equal(got, []channels.ChatID{general}) {
		t.Errorf("typing showed in %q, to be renewed after %v", got, renewAfter)
	}
}

func TestAnUnknownEmojiIsRefusedWithAdvice(t *testing.T) {
	s := newStage(t)
	at, id := s.Say(in(general, "hello"))
	for _, emoji := range []string{"thumbsup", "", "..", "a/b"} {
		err := newBot(s.Server, 0).React(t.Context(), at, id, emoji)
		if !channels.FailedAs(err, channels.Refused) || !strings.Contains(err.Error(), "Unicode emoji") {
			t.Errorf("%q gave %v", emoji, err)
		}
	}
}
