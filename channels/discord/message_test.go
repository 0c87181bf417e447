package discord_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"roost/channels"
	"roost/channels/discord/discordtest"
)

type object = discordtest.Object

func TestTextIsAsPeopleSeeIt(t *testing.T) {
	s := newStage(t)
	s.start()
	ids := strings.NewReplacer("BOT", string(discordtest.BotID), "ROLE", string(discordtest.BotRole))
	for i, c := range []struct {
		content, text string
		addressed     bool
	}{
		{"<@!BOT>, /status", "/status", true},
		{"<@&ROLE> /status", "/status", true},
		{"ask <@BOT> or <@&ROLE>", "ask @roost or @roost", true},
		{"<@&900000000000000005> hi", "@another bot hi", false},
		{"<@700000002> look <a:owl:123> <:egg:456>", "@user700000002 look :owl: :egg:", false},
		{"<@BOT>，　你好", "你好", true},
		{"in <#900000001>, not <#404> or <@&404>", "in #channel900000001, not <#404> or <@&404>", false},
		{"at <t:1800000000:R> run </cron add:12> or see <id:guide>", "at 2027-01-15 08:00:00 UTC run /cron add or see #guide", false},
		{"type `<@&ROLE>` or ```\n<t:5>```", "type `<@&900000000000000003>` or ```\n<t:5>```", false},
		{"@everyone hi", "@everyone hi", false},
	} {
		tag := fmt.Sprintf(" #%02d", i)
		s.Say(in(general, ids.Replace(c.content)+tag))
		if m := s.sink.AwaitMessage(t, tag); m.Text != c.text+tag || m.Addressed != c.addressed {
			t.Errorf("%q came as %q, addressed %t", c.content, m.Text, m.Addressed)
		}
	}
}

func TestLiveMessagesCarryGuildAndRoles(t *testing.T) {
	s := newStage(t)
	s.GiveRole(ana, "42")
	s.start()
	if m := s.hear(inTopic("hello")); m.Guild != discordtest.Guild || !slices.Equal(m.Sender.Roles, []channels.RoleID{"42"}) {
		t.Errorf("got %+v, want the guild and the role", m)
	}
}

func TestOddMessagesLiveAndInHistory(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"live", "history"} {
		t.Run(mode, func(t *testing.T) {
			s := newStage(t)
			if stop := s.start(); mode == "history" {
				stop()
			}
			s.SayWith(in(general, "thread created"), object{"type": 18})
			s.SayWith(in(general, "webhook"), object{"webhook_id": "1"})
			s.SayWith(in(general, "component"), object{"components": []object{{"type": 17}}})
			s.SayWith(in(general, "voice"), object{"flags": 1 << 13, "attachments": []object{{"filename": "v.ogg", "content_type": "audio/ogg"}}})
			s.SayWith(in(general, "sticker"), object{"sticker_items": []object{{"name": "wave"}}})
			s.SayWith(in(general, "forward"), object{"message_snapshots": []object{{"message": object{
				"content": "the original", "attachments": []object{{"filename": "a.png", "content_type": "image/png"}},
			}}}})
			if mode == "history" {
				s.start()
			}
			s.heard("component", "voice", "sticker\n\n(sticker: wave)", "forward")
			if skipped := s.sink.Now().Events; len(skipped) != 2 || !strings.Contains(skipped[0].Reason, "notice") || !strings.Contains(skipped[1].Reason, "webhook") {
				t.Errorf("skipped %+v, want the notice and the webhook's post", skipped)
			}
			for text, want := range map[string]channels.Attachment{
				"voice":     {Kind: channels.Voice, Name: "v.ogg"},
				"component": channels.Unreadable("Discord component of type 17"),
				"forward":   {Kind: channels.Image, Name: "a.png"},
			} {
				if got := s.sink.AwaitMessage(t, text).Attachments; len(got) != 1 || got[0].Kind != want.Kind || got[0].Name != want.Name {
					t.Errorf("%s: attachments %+v, want %+v", text, got, want)
				}
			}
			if quote := s.sink.AwaitMessage(t, "forward").Quote; quote.Text != "the original" {
				t.Errorf("the forwarded text came as %+v", quote)
			}
		})
	}
}

func TestAnswerArrivesWhenItCannotQuote(t *testing.T) {
	s := newStage(t)
	at, id := s.Say(in(general, "a question"))
	for access, replyTo := range map[discordtest.Access]channels.MessageID{discordtest.Open: "404", discordtest.HistoryHidden: id} {
		s.SetAccess(general, access)
		out := channels.Outgoing{To: at, Part: channels.Part{Markup: "@everyone <@1> <@&2>"}, ReplyTo: replyTo}
		if _, err := newBot(s.Server, 0).Send(t.Context(), out); err != nil {
			t.Errorf("replying to %s: %v", replyTo, err)
		}
	}
	if posts := s.Transcript().Now().Posts; len(posts) != 2 || posts[0].Pinged || posts[1].Pinged {
		t.Errorf("want two posts and no ping: %+v", posts)
	}
}

func TestSendsOverDiscordsLimits(t *testing.T) {
	s := newStage(t)
	at, _ := s.Say(in(general, "hello"))
	bot := newBot(s.Server, 0)
	send := func(text string) error {
		_, err := bot.Send(t.Context(), channels.Outgoing{To: at, Part: channels.Part{Markup: text}})
		return err
	}
	for _, text := range []string{" ", strings.Repeat("é", 2001)} {
		if err := send(text); channels.Classify(err).Kind != channels.Refused {
			t.Errorf("%d bytes gave %v, want a refusal", len(text), err)
		}
	}
	for range 3 {
		if err := send(strings.Repeat("é", 2000)); err != nil {
			t.Fatal(err)
		}
	}
	if failure := channels.Classify(send("the sixth")); failure.Kind != channels.Throttled || failure.RetryAfter <= 0 {
		t.Errorf("the sixth send gave %+v, want it throttled", failure)
	}
}

func TestPaceFitsFiveInFiveSeconds(t *testing.T) {
	pace := newBot(newStage(t).Server, 0).Pace()
	for _, rate := range []channels.Rate{pace.Direct, pace.Group} {
		if most := rate.Burst + int(5*time.Second/rate.Every); most > 5 {
			t.Errorf("%+v allows %d", rate, most)
		}
	}
}
