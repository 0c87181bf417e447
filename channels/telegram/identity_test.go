package telegram_test

import (
	"fmt"
	"slices"
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/telegram"
	"roost/channels/telegram/telegramtest"
)

func TestOnlyASupergroupsMessagesAreTheSameForEveryBot(t *testing.T) {
	const from = `"from":{"id":2},"user":{"id":2},"message_id":7`
	type name struct {
		id  channels.MessageID
		bot channels.UserID
	}
	namesFor := func(t *testing.T, token, update string) name {
		server := telegramtest.NewWithToken(t, token)
		server.Inject(update)
		var sink channeltest.Sink
		listen(t, telegram.New(telegram.Options{Token: token, APIRoot: server.URL()}), &sink)
		sink.Await(t, "the update", func(in channeltest.Intake) bool { return len(in.Messages)+len(in.Events) > 0 })
		m := slices.Concat(sink.Now().Messages, sink.Now().Events)[0]
		return name{m.ID, m.Bot}
	}
	for update, isMessage := range map[string]bool{
		`{"message":{%s,"text":"hi"}}`:                                            true,
		`{"message":{%s,"text":"hi","media_group_id":"1"}}`:                       true,
		`{"edited_message":{%s,"text":"ho","edit_date":1}}`:                       true,
		`{"message_reaction":{%s,"new_reaction":[{"type":"emoji","emoji":"👍"}]}}`: false,
	} {
		for _, kind := range []string{"private", "group", "supergroup"} {
			t.Run(kind, func(t *testing.T) {
				t.Parallel()
				update := fmt.Sprintf(update, from+`,"chat":{"id":2,"type":"`+kind+`"}`)
				old := namesFor(t, "11:old", update)
				replacement := namesFor(t, "22:new", update)
				if want := isMessage && kind == "supergroup"; (old == replacement) != want {
					t.Errorf("%s is %v for one bot and %v for another", update, old, replacement)
				}
			})
		}
	}
}

func TestAStaleIDHarmsNoPersonsMessage(t *testing.T) {
	server, bot := setup(t)
	direct, directID := server.Say(fromAna("mine"))
	server.Migrate("-5", "-100")
	moved, movedID := server.Say(channeltest.Utterance{From: "2", Group: "-100", Text: "mine too"})
	moved.Chat = "-5"
	for at, id := range map[channels.Address]channels.MessageID{direct: directID, moved: movedID} {
		err := bot.Edit(t.Context(), id, channels.Outgoing{To: at, Part: channels.Part{Markup: "an answer"}})
		if !channels.FailedAs(err, channels.Refused) {
			t.Errorf("Edit in %s = %v", at, err)
		}
		if err := bot.Delete(t.Context(), at, id); !channels.FailedAs(err, channels.Refused) {
			t.Errorf("Delete in %s = %v", at, err)
		}
		if err := bot.React(t.Context(), at, id, "👍"); err != nil {
			t.Errorf("the message in %s takes no reaction: %v", at, err)
		}
	}
}

func TestAGroupThatMovedToGetTopicsShowsTypingUnderItsFirstID(t *testing.T) {
	server, bot := setup(t)
	server.Migrate("-5", "-100")
	server.Say(channeltest.Utterance{From: "2", Group: "-100", Thread: "42", Text: "in a topic"})
	server.Say(channeltest.Utterance{From: "2", Group: "-100", Text: "in General"})
	var sink channeltest.Sink
	listen(t, bot, &sink)
	m := sink.AwaitMessage(t, "in General")
	bot.Type(t.Context(), channels.Address{Chat: "-5"}, m.ID)
	if got := server.Transcript().Now().Typing; !slices.Equal(got, []channels.ChatID{"-100"}) {
		t.Errorf("typing showed in %q", got)
	}
}
