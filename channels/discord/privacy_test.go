package discord_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/discord/discordtest"
)

func (s *stage) inject(event string, data object) {
	s.Helper()
	payload, err := json.Marshal(data)
	if err != nil {
		s.Fatal(err)
	}
	s.Inject(event, payload)
}

func (s *stage) awaitCursors(what string, done func(channels.Cursors) bool) {
	s.Helper()
	s.sink.Await(s, what, func(channeltest.Intake) bool {
		cursors, _ := s.sink.Cursors()
		return done(cursors)
	})
}

func (s *stage) setCursors(cursors channels.Cursors) {
	s.Helper()
	if err := s.sink.Accept(nil, cursors); err != nil {
		s.Fatal(err)
	}
}

func (s *stage) nothingWasDirect() {
	s.Helper()
	heard := s.sink.Now()
	for _, m := range append(heard.Messages, heard.Events...) {
		if m.Address.Direct() {
			s.Errorf("taken for direct: %+v", m)
		}
	}
	cursors, _ := s.sink.Cursors()
	for key := range cursors {
		if strings.HasPrefix(key, "dm:") {
			s.Errorf("marked as direct: %s", key)
		}
	}
}

func saying(at channels.Address, text string) channels.Outgoing {
	return channels.Outgoing{To: at, Part: channels.Part{Markup: text}}
}

func notes() channels.Upload {
	return channels.Upload{Name: "notes.txt", Content: io.NewSectionReader(strings.NewReader("owls"), 0, 4)}
}

func TestTheEchoOfAnEphemeralAnswerMakesNoChannelDirect(t *testing.T) {
	s := newStage(t)
	_, stop := s.startWithCommands()
	s.hear(in(general, "before"))
	s.invoke(in(general, "/status"))
	s.hear(in(general, "after"))
	stop()
	s.Say(in(general, "missed"))
	s.start()
	s.heard("before", "/status", "after", "missed")
	s.nothingWasDirect()
}

func TestAMissingGuildMakesNoChatDirect(t *testing.T) {
	const groupDM = "900000077"
	s := newStage(t)
	s.AddChannel(general)
	s.start()
	person := object{"id": ana, "username": "ana"}
	press := func(command string) object { return object{"custom_id": "0:" + command} }
	s.inject("MESSAGE_CREATE", object{"id": "11", "channel_id": general, "author": person, "content": "in a channel"})
	s.inject("MESSAGE_CREATE", object{"id": "12", "channel_id": groupDM, "channel_type": 3, "author": person, "content": "in a group DM"})
	s.inject("MESSAGE_UPDATE", object{"id": "11", "channel_id": general, "author": person, "content": "edited", "edited_timestamp": "2200-01-01T00:00:00Z"})
	s.inject("MESSAGE_REACTION_ADD", object{"user_id": ana, "channel_id": general, "message_id": "13", "message_author_id": discordtest.BotID, "emoji": object{"name": "👍"}})
	s.inject("INTERACTION_CREATE", object{"id": "14", "type": 3, "token": "a", "channel_id": general, "user": person, "data": press("/no-channel")})
	s.inject("INTERACTION_CREATE", object{"id": "15", "type": 3, "token": "b", "channel_id": groupDM, "channel": object{"id": groupDM, "type": 3}, "user": person, "data": press("/group")})
	s.inject("INTERACTION_CREATE", object{"id": "16", "type": 3, "token": "c", "context": 2, "channel_id": "78", "channel": object{"id": "78", "type": 1}, "user": person, "data": press("/others")})
	s.sink.Await(t, "all seven", func(in channeltest.Intake) bool { return len(in.Messages) == 4 && len(in.Events) == 3 })
	s.nothingWasDirect()
}

// Store format 1 could hold "dm:CHANNEL" for a public channel, alone or beside the channel's true mark.
func TestWrongDirectCursorsAreCleared(t *testing.T) {
	s := newStage(t)
	_, inGeneral := s.Say(in(general, "read before"))
	_, inRandom := s.Say(in(random, "read before"))
	_, inThread := s.Say(inTopic("read before"))
	private, inPrivate := s.Say(dm(ana, "read before"))
	replaced, inReplaced := s.Say(dm(ben, "read before"))
	s.setCursors(channels.Cursors{
		"since":                       "1",
		"channel:" + string(general):  string(inGeneral),
		"dm:" + string(general):       string(inGeneral),
		"dm:" + string(random):        string(inRandom),
		"dm:" + string(topic):         string(inThread),
		"dm:" + string(private.Chat):  string(inPrivate),
		"dm:" + string(replaced.Chat): string(inReplaced),
	})
	s.SetAccess(replaced.Chat, discordtest.Forbidden)
	want := map[string]channels.Address{}
	for _, u := range []channeltest.Utterance{in(general, "in general"), inTopic("in an archived thread"), dm(ana, "in private")} {
		want[u.Text], _ = s.Say(u)
	}
	s.Archive(topic)
	s.start()

	for text, at := range want {
		if m := s.sink.AwaitMessage(t, text); m.Address != at {
			t.Errorf("%q came at %#v, want %#v", text, m.Address, at)
		}
	}
	s.awaitCursors("only the true DM to be marked as one", func(cursors channels.Cursors) bool {
		wrong := cursors["dm:"+string(general)] + cursors["dm:"+string(random)] + cursors["dm:"+string(topic)] + cursors["dm:"+string(replaced.Chat)]
		return wrong == "" && cursors["dm:"+string(private.Chat)] != "" && cursors["channel:"+string(random)] == string(inRandom)
	})
	if heard := s.sink.Now().Messages; len(heard) != len(want) {
		t.Errorf("heard %+v, want only what was missed", heard)
	}
}

func TestTheChatOfADirectAddressIsNotTrusted(t *testing.T) {
	s := newStage(t)
	s.Unthrottle()
	private, _ := s.Say(dm(ana, "private words"))
	others, _ := s.Say(dm(ben, "another's words"))
	s.Say(in(general, "public words"))
	for _, wrong := range []channels.ChatID{general, others.Chat, "404"} {
		bot := newBot(s.Server, 0)
		at := private
		at.Chat = wrong
		bot.Type(t.Context(), at, "")
		if _, err := bot.Send(t.Context(), saying(at, "a secret")); err != nil {
			t.Fatal(err)
		}
		if _, err := bot.Upload(t.Context(), saying(at, ""), notes()); err != nil {
			t.Fatal(err)
		}
		posts, err := bot.Earlier(t.Context(), at, "", 50)
		if err != nil || len(posts) == 0 || posts[0].Text != "private words" {
			t.Errorf("through %s read %+v, %v", wrong, posts, err)
		}
	}
	activity := s.Transcript().Now()
	for _, post := range activity.Posts {
		if post.Chat != private.Chat {
			t.Errorf("posted outside the DM: %+v", post)
		}
	}
	for _, chat := range activity.Typing {
		if chat != private.Chat {
			t.Errorf("typed in %s", chat)
		}
	}
}

func TestDiscordFetchesNoLink(t *testing.T) {
	s := newStage(t)
	bot, _ := s.startWithCommands()
	command := s.invoke(in(general, "/status"))
	for _, invocation := range []channels.MessageID{"", command.ID, command.ID} {
		out := saying(command.Address, "see https://example.com/?secret")
		out.Invocation = invocation
		id, err := bot.Send(t.Context(), out)
		if err != nil {
			t.Fatal(err)
		}
		if err := bot.Edit(t.Context(), id, out); err != nil {
			t.Fatal(err)
		}
		if _, err := bot.Upload(t.Context(), out, notes()); err != nil {
			t.Fatal(err)
		}
	}
	if fetched := s.Previewed(); len(fetched) > 0 {
		t.Errorf("Discord fetched %q", fetched)
	}
}
