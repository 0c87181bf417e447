package discord_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/discord/discordtest"
)

func TestBackfillIsPagedAndComesBeforeLiveMessages(t *testing.T) {
	s := newStage(t)
	stop := s.start()
	texts := []string{s.hear(in(general, "before")).Text}
	stop()
	for i := range 250 {
		texts = append(texts, fmt.Sprintf("missed %03d", i))
		s.Say(in(general, texts[i+1]))
	}
	s.start()
	s.Say(in(general, "live"))
	s.heard(append(texts, "live")...)
}

func TestBackfillFindsNewChatsAndSuppliesWhatHistoryLacks(t *testing.T) {
	s := newStage(t)
	s.GiveRole(ana, "42")
	s.start()()
	want, _ := s.Say(inTopic("<@&" + string(discordtest.BotRole) + "> in a new thread"))
	s.Say(in(random, "in a new channel"))
	s.Say(dm(ben, "in a new DM"))
	s.start()

	m := s.sink.AwaitMessage(t, "in a new thread")
	if m.Address != want || m.Guild != discordtest.Guild || !slices.Equal(m.Sender.Roles, []channels.RoleID{"42"}) || !m.Addressed {
		t.Errorf("got %+v, want it addressed, at %v, with the guild and the role", m, want)
	}
	s.heard("in a new channel")
	s.Say(dm(ben, "anyone there?"))
	s.heard("in a new DM", "anyone there?")
}

func TestBackfillReadsAKnownThreadThatWasArchived(t *testing.T) {
	s := newStage(t)
	stop := s.start()
	s.hear(inTopic("before"))
	stop()
	s.Say(inTopic("missed"))
	s.Archive(topic)
	s.start()
	s.heard("before", "missed")
}

func TestNewBotLeavesOldConversationsAlone(t *testing.T) {
	s := newStage(t)
	s.Backdate(time.Hour)
	s.Say(in(general, "old"))
	s.Say(dm(ana, "old"))
	s.Backdate(0)
	s.start()
	s.Say(in(general, "new in a channel"))
	s.Say(dm(ana, "new in a DM"))
	s.heard("new in a channel")
	s.heard("new in a DM")
}

func TestQuietChannelsCostNoReading(t *testing.T) {
	s := newStage(t)
	stop := s.start()
	s.hear(in(general, "before"))
	stop()
	reads := s.HistoryReads()
	s.start()
	s.hear(in(general, "after"))
	if extra := s.HistoryReads() - reads; extra != 0 {
		t.Errorf("read %d pages of a channel with nothing missed", extra)
	}
}

func TestUnreadableGapStopsNothingAndIsReadLater(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		access  discordtest.Access
		recover func(s *stage, stop func())
	}{
		"forbidden, until a restart": {discordtest.HistoryForbidden, func(s *stage, stop func()) { stop(); s.start() }},
		"forbidden, until a message": {discordtest.HistoryForbidden, func(s *stage, _ func()) { s.Say(in(general, "")) }},
		"hidden, until a restart":    {discordtest.HistoryHidden, func(s *stage, stop func()) { stop(); s.start() }},
		"down, until it is not":      {discordtest.HistoryDown, func(*stage, func()) {}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			stop := s.start()
			s.hear(in(general, "before"))
			stop()
			s.Say(in(general, "missed"))
			s.Say(in(random, "elsewhere"))
			s.SetAccess(general, c.access)
			stop = s.start()
			s.hear(in(general, "live"))
			s.heard("elsewhere")

			s.SetAccess(general, discordtest.Open)
			c.recover(s, stop)
			s.sink.AwaitMessage(t, "missed")
		})
	}
}

func TestGapThatOpensWeeksLateRepeatsNothing(t *testing.T) {
	s := newStage(t)
	s.Backdate(30 * 24 * time.Hour)
	_, mark := s.Say(in(general, "before"))
	s.Say(in(general, "missed"))
	if err := s.sink.Accept(nil, channels.Cursors{"channel:" + string(general): string(mark)}); err != nil {
		t.Fatal(err)
	}
	s.SetAccess(general, discordtest.HistoryHidden)
	stop := s.start()
	s.hear(in(general, "answered long ago"))
	stop()

	s.Backdate(0)
	s.SetAccess(general, discordtest.Open)
	s.Say(in(general, "today"))
	s.start()
	s.heard("answered long ago", "missed", "today")
	if repeats := s.sink.Now().Repeats; repeats > 0 {
		t.Errorf("%d repeats, which a store that has forgotten them would answer again", repeats)
	}
}

func TestMessageOutlivesAFailedLookUp(t *testing.T) {
	s := newStage(t)
	s.start()
	s.AddChannel(general)
	s.SetAccess(general, discordtest.Down)
	s.Say(in(general, "first"))
	s.hear(in(random, "elsewhere"))
	s.SetAccess(general, discordtest.Open)
	s.Say(in(general, "second"))
	s.sink.AwaitMessage(t, "first")
	s.sink.AwaitMessage(t, "second")
}

func TestAFailedLookUpLosesNothingWhereHistoryIsHidden(t *testing.T) {
	s := newStage(t)
	s.start()
	s.AddChannel(general)
	s.SetAccess(general, discordtest.Down)
	texts := []string{"one", "two", "three", "four", "five"}
	for i, text := range texts {
		s.Say(in(general, text))
		s.hear(in(random, fmt.Sprint("elsewhere ", i)))
	}
	s.SetAccess(general, discordtest.HistoryHidden)
	s.heard(texts...)
}

func TestAMessageInAChannelThatCannotBeLookedUpGetsAReceipt(t *testing.T) {
	s := newStage(t)
	s.start()
	s.AddChannel(general)
	s.SetAccess(general, discordtest.Forbidden)
	s.Say(in(general, "unplaced"))
	if m := s.sink.AwaitEvent(t, channels.Skipped); m.Address.Chat != general || m.Address.Direct() {
		t.Errorf("got %+v", m)
	}
}

func TestCursorsOfDeadChatsAreDropped(t *testing.T) {
	s := newStage(t)
	s.Backdate(30 * 24 * time.Hour)
	_, old := s.Say(inTopic("last month"))
	s.Backdate(0)
	s.Archive(topic)
	dead := channels.Cursors{"channel:" + string(topic): string(old), "dm:404": string(old)}
	if err := s.sink.Accept(nil, dead); err != nil {
		t.Fatal(err)
	}
	s.start()
	s.sink.Await(t, "the marks to go", func(channeltest.Intake) bool {
		cursors, _ := s.sink.Cursors()
		return cursors["channel:"+string(topic)] == "" && cursors["dm:404"] == ""
	})
}
