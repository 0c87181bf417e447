package slack_test

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/slack"
	"roost/channels/slack/slacktest"
)

func tablePart(before string) channels.Part {
	table := &channels.Table{
		Columns: []channels.Alignment{channels.AlignLeft, channels.AlignRight},
		Rows: [][]channels.Cell{
			{{{Text: "Item"}}, {}},
			{{{Text: "<!here> "}, {Text: "rent", Link: "https://a.test"}}, {{Text: "900", Code: true}}},
		},
	}
	return channels.Part{Markup: "monospaced", Blocks: []channels.Block{{Markup: before}, {Table: table}}}
}

func (s *scene) edit(id channels.MessageID, out channels.Outgoing) {
	s.Helper()
	if err := s.bot.Edit(s.Context(), id, out); err != nil {
		s.Fatal(err)
	}
}

func TestTablesAreSentAndEditedAsTables(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	plain := s.outgoing(channels.Address{Chat: "C1"}, "key")
	tabled := plain
	tabled.Part = tablePart("*costs* for @ana")
	isTable := func() bool {
		post := s.posts()[0]
		return !post.Pinged && post.Text == "costs for @ana\nItem |  \n<!here> rent | 900"
	}
	id := s.send(tabled)
	if !isTable() {
		t.Errorf("sent %+v", s.posts())
	}
	s.edit(id, plain)
	if got := s.posts()[0].Text; got != "see https://example.test" {
		t.Errorf("an edit without the table shows %q", got)
	}
	s.edit(id, tabled)
	if !isTable() {
		t.Errorf("edited to %+v", s.posts())
	}
}

func TestARenderedTableIsAccepted(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	out := s.outgoing(channels.Address{Chat: "C1"}, "key")
	out.Part = s.bot.Render("Costs:\n\n| Item | Sum |\n|---|--:|\n| rent | **900** |\n\nThat is all.")[0]
	s.send(out)
	if got := s.posts()[0].Text; got != "Costs:\nItem | Sum\nrent | 900\nThat is all." {
		t.Errorf("the post shows %q", got)
	}
}

func TestRefusedTablesFallBackAndAreGivenUp(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.server.RefuseTables()
	out := s.outgoing(channels.Address{Chat: "C1"}, "key")
	id := s.send(out)
	out.Part = tablePart("costs")
	s.edit(id, out)
	for range 4 {
		s.send(out)
	}
	activity := s.server.Transcript().Now()
	if len(activity.Containing("monospaced")) != 5 || len(activity.Refusals) != 3 {
		t.Errorf("want five posts and three refusals: %+v", activity)
	}
}

func TestAThreadShowsAStatus(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	at, id := s.server.Say(inChannel("", "hello"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if renewAfter := s.bot.Type(ctx, at, id); renewAfter == 0 || s.server.Calls("reactions.add") > 0 {
		t.Errorf("want a status that needs renewing, and no reaction; got %v", renewAfter)
	}
	cancel()
	s.server.Transcript().Await(t, "the status to clear", func(a channeltest.Activity) bool { return a.TypingCleared > 0 })
}

func TestARefusedStatusFallsBackToTheReaction(t *testing.T) {
	t.Parallel()
	for how, wantCalls := range map[slacktest.Breakage]int{slacktest.NoScope: 1, slacktest.Down: 2} {
		s := newScene(t, slack.Options{})
		s.server.Break("assistant.threads.setStatus", how)
		for range 2 {
			at, id := s.server.Say(inChannel("", "hello"))
			s.bot.Type(t.Context(), at, id)
			if got := s.server.Reactions(at.Chat, id); !slices.Equal(got, []string{"eyes"}) {
				t.Errorf("reactions %q", got)
			}
		}
		if calls := s.server.Calls("assistant.threads.setStatus"); calls != wantCalls {
			t.Errorf("breakage %d: %d calls, want %d", how, calls, wantCalls)
		}
	}
}

func (s *scene) upload(out channels.Outgoing, name, content string) channels.Uploaded {
	s.Helper()
	reader := io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))
	uploaded, err := s.bot.Upload(s.Context(), out, channels.Upload{Name: name, Content: reader})
	if err != nil {
		s.Fatal(err)
	}
	return uploaded
}

func (s *scene) wantContent(attachment channels.Attachment, want string) {
	s.Helper()
	var got strings.Builder
	if err := s.bot.Download(s.Context(), attachment, &got); err != nil || got.String() != want {
		s.Errorf("downloaded %q, %v", &got, err)
	}
}

func TestAPDFDownloads(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.listen()
	u := dm("a deck")
	u.File = "deck.pdf"
	s.wantContent(s.hear(u).Attachments[0], "deck.pdf")
}

func TestAnotherBotsDirectChatIsReopened(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.server.Disown("DOLD")
	out := s.outgoing(channels.Address{Chat: "DOLD", Thread: "7.000000", User: "U1"}, "key")
	id := s.send(out)
	s.edit(id, out)
	out.MaybeSent = true
	if again := s.send(out); again != id {
		t.Errorf("sent again as %s", again)
	}
	out.Key = "file"
	uploaded := s.upload(out, "a.txt", "words")
	if posts := s.posts(); len(posts) != 2 || posts[0].Chat != "DU1" || posts[0].Edits != 1 || posts[1].ID != uploaded.Message {
		t.Errorf("posts %+v, upload %+v", posts, uploaded)
	}
}

func TestEarlierReadsAChatsTopLevel(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.server.Say(dm("one"))
	at, _ := s.server.Say(dm("two"))
	s.send(s.outgoing(at, "key"))
	_, last := s.server.Say(dm("three"))
	for before, want := range map[channels.MessageID][]string{last: {"one", "two"}, "": {"see https://example.test", "three"}} {
		posts, err := s.bot.Earlier(t.Context(), channels.Address{User: at.User}, before, 2)
		var got []string
		for _, m := range posts {
			got = append(got, m.Text)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("before %q: %q, %v", before, got, err)
		}
	}
}
