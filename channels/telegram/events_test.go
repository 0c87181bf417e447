package telegram_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/telegram"
)

// after returns what the adapter makes of some updates that hold no album.
func after(t *testing.T, updates ...string) channeltest.Intake {
	server, bot := setup(t)
	for _, update := range updates {
		server.Inject(update)
	}
	var sink channeltest.Sink
	listen(t, bot, &sink)
	awaitPolls(t, server, 2)
	return sink.Now()
}

func posted(fields string) string { return `{"message":` + inGroup(fields) + `}` }

func edited(fields string) string {
	return `{"edited_message":` + inGroup(`"edit_date":1800000060,`+fields) + `}`
}

func TestWhatNeedsNoAnswerIsSkippedWithAReason(t *testing.T) {
	for reason, update := range map[string]string{
		"new chat members":    posted(`"new_chat_members":[` + theBot + `]`),
		"pinned message":      posted(`"pinned_message":{"text":"hi"}`),
		"forum topic created": posted(`"forum_topic_created":{},"is_topic_message":true`),
		"group's channel":     posted(`"text":"news","is_automatic_forward":true,"sender_chat":{"id":-1005}`),
		"another bot":         posted(`"text":"beep","from":{"id":9,"is_bot":true}`),
		"to a channel":        posted(`"text":"psst","chat":{"id":-7,"is_direct_messages":true}`),
		"readable chat":       `{"message":{"text":"hi"}}`,
		"not Roost's":         `{"callback_query":{"id":"1","from":{"id":2},"data":"old","message":` + inGroup(`"text":"x"`) + `}}`,
		"my chat member":      `{"my_chat_member":{"chat":{"id":-7},"from":{"id":2}}}`,
	} {
		t.Run(reason, func(t *testing.T) {
			got := after(t, update)
			if len(got.Messages) > 0 || len(got.Events) != 1 {
				t.Fatalf("got %+v", got)
			}
			if m := got.Events[0]; m.Kind != channels.Skipped || m.ID == "" || !strings.Contains(m.Reason, reason) {
				t.Errorf("got %+v", m)
			}
		})
	}
}

func TestOnlyAPersonsChangeIsAnEdit(t *testing.T) {
	got := after(t,
		posted(`"text":"five"`),
		edited(`"text":"five"`),
		edited(`"text":"six"`),
		edited(`"text":"six"`),
		edited(`"text":"five"`),
		edited(`"message_id":8,"location":{"latitude":1,"live_period":900}`),
		edited(`"message_id":9,"text":"score: 3","via_bot":{"id":9}`),
		edited(`"message_id":10,"text":"beep","from":{"id":9,"is_bot":true}`),
		edited(`"message_id":11,"text":"never edited","edit_date":0`),
		edited(`"message_id":12,"text":"from before a restart"`),
	)
	var edits []string
	for _, m := range got.Events {
		if m.Kind != channels.Edited || m.Sent.Unix() != 1800000060 {
			t.Errorf("got %+v", m)
		}
		edits = append(edits, fmt.Sprint(m.ID, " ", m.Text))
	}
	if want := []string{"7 six", "7 five", "12 from before a restart"}; !slices.Equal(edits, want) {
		t.Errorf("edits %q, want %q", edits, want)
	}
}

func TestAnEditedCaptionCorrectsItsWholeAlbum(t *testing.T) {
	t.Parallel()
	server, bot := setup(t)
	var sink channeltest.Sink
	listen(t, bot, &sink)
	awaitPolls(t, server, 2) // this poll repeats the first one's offset, so it gets one item only
	album := fromAna("Porto")
	album.Files = make([]channeltest.File, 3)
	_, id := server.Say(album)
	if m := sink.AwaitMessage(t, "Porto"); m.ID != id || len(m.Attachments) != 3 {
		t.Fatalf("the album came as %+v", m)
	}
	server.Amend(id, "Lisbon")
	if m := sink.AwaitEvent(t, channels.Edited); m.ID != id || m.Text != "Lisbon" || len(m.Attachments) != 3 {
		t.Errorf("the edit came as %+v", m)
	}
}

func TestAnAlbumStaysWholeAmongOtherMessagesAtTheEndOfABatch(t *testing.T) {
	t.Parallel()
	server, bot := setup(t)
	for i := 1; i <= 101; i++ {
		content := `"text":"chatter"`
		if i == 99 || i == 101 {
			content = fmt.Sprintf(`"media_group_id":"9","caption":"holiday","photo":[{"file_id":"f%d"}]`, i)
		}
		server.Inject(posted(fmt.Sprintf(`"message_id":%d,%s`, i, content)))
	}
	var sink channeltest.Sink
	listen(t, bot, &sink)
	if got := sink.AwaitMessage(t, "holiday").Attachments; len(got) != 2 {
		t.Errorf("the album has %d of 2 files", len(got))
	}
}

func TestAChangedReactionIsTakenBackAndAdded(t *testing.T) {
	got := after(t, `{"message_reaction":{"chat":{"id":-7},"message_id":3,"actor_chat":{"id":-7},
		"old_reaction":[{"type":"emoji","emoji":"👍"},{"type":"emoji","emoji":"🔥"}],
		"new_reaction":[{"type":"emoji","emoji":"🔥"},{"type":"custom_emoji","custom_emoji_id":"5"}]}}`).Events
	if len(got) != 2 {
		t.Fatalf("got %+v", got)
	}
	if m := got[0]; m.Kind != channels.Unreacted || m.Text != "👍" || m.Target != "3" || m.Sender.ID != "-7" {
		t.Errorf("first came %+v", m)
	}
	if m := got[1]; m.Kind != channels.Reacted || m.Text != "[custom emoji]" {
		t.Errorf("then came %+v", m)
	}
}

func TestReactTakesTheUsualSpellingsAndSaysWhatWouldDo(t *testing.T) {
	server, bot := setup(t)
	at, id := server.Say(fromAna("done"))
	for given, shown := range map[string]string{"❤\ufe0f": "❤", "👍🏽": "👍"} {
		err := bot.React(t.Context(), at, id, given)
		want := []channeltest.Reaction{{Message: id, Emoji: shown}}
		if got := server.Transcript().Now().Reactions; err != nil || !slices.Equal(got, want) {
			t.Errorf("React(%q) = %v, leaving %+v", given, err, got)
		}
	}
	for _, emoji := range []string{"✅", "🍌", ""} { // Telegram has the banana, but this chat does not allow it
		if err := bot.React(t.Context(), at, id, emoji); !channels.FailedAs(err, channels.Refused) || !strings.Contains(err.Error(), "👍") {
			t.Errorf("React(%q) = %v", emoji, err)
		}
	}
}

func TestTypingShowsInTheGeneralTopic(t *testing.T) {
	server, bot := setup(t)
	server.Say(channeltest.Utterance{From: "2", Group: "-100", Thread: "42", Text: "in a topic"})
	server.Say(channeltest.Utterance{From: "2", Group: "-100", Text: "in General"})
	var sink channeltest.Sink
	listen(t, bot, &sink)
	m := sink.AwaitMessage(t, "in General")
	bot.Type(t.Context(), m.Address, m.ID)
	if got := server.Transcript().Now().Typing; len(got) != 1 {
		t.Errorf("typing showed in %q", got)
	}
}

func TestTypingShowsInTheGeneralTopicFromABotThatDoesNotListen(t *testing.T) {
	server, bot := setup(t)
	server.Say(channeltest.Utterance{From: "2", Group: "-100", Thread: "42", Text: "in a topic"})
	at, id := server.Say(channeltest.Utterance{From: "2", Group: "-100", Text: "in General"})
	bot.Type(t.Context(), at, id)
	if got := server.Transcript().Now().Typing; len(got) != 1 {
		t.Errorf("typing showed in %q", got)
	}
}

func TestAReplyToALostPrivateTopicReachesItsPerson(t *testing.T) {
	server, bot := setup(t)
	out := channels.Outgoing{To: channels.Address{Chat: "2", User: "2", Thread: "77"}, Part: channels.Part{Markup: "hi"}}
	_, err := bot.Send(t.Context(), out)
	if posts := server.Transcript().Now().Posts; err != nil || len(posts) != 1 || posts[0].Chat != "2" {
		t.Errorf("Send = %v, leaving %+v", err, posts)
	}
}

func TestAServerThatHoldsNoPollIsNotAskedInATightLoop(t *testing.T) {
	t.Parallel()
	polls := make(chan time.Time, 3)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/getMe") {
			fmt.Fprint(w, `{"ok":true,"result":{"id":1}}`)
			return
		}
		select {
		case polls <- time.Now():
		default:
		}
		fmt.Fprint(w, `{"ok":true,"result":[]}`)
	}))
	t.Cleanup(server.Close)
	listen(t, telegram.New(telegram.Options{Token: "1:a", APIRoot: server.URL}), new(channeltest.Sink))
	first := <-polls
	<-polls
	// A lower bound, which a slow machine cannot break.
	if gap := (<-polls).Sub(first); gap < 200*time.Millisecond {
		t.Errorf("three polls within %v", gap)
	}
}
