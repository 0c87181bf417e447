package discord_test

import (
	"slices"
	"strings"
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
)

func TestEveryCarrierOfWordsIsRead(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fields object
		want   string
	}{
		"embed": {object{"embeds": []object{{
			"provider": object{"name": "Status"}, "author": object{"name": "Ops", "url": "https://o.example"},
			"title": "Down [1]", "url": "https://s.example/(1)", "description": "since <t:0>\nstill",
			"fields": []object{{"name": "Region", "value": "eu"}}, "image": object{"url": "https://i.example", "description": "a graph"},
			"footer": object{"text": "page 1"},
		}}}, "> Status\n> [Ops](https://o.example)\n> [Down \\[1\\]](https://s.example/%281%29)\n> since 1970-01-01 00:00:00 UTC\n> still\n" +
			"> Region: eu\n> [a graph](https://i.example)\n> page 1"},
		"components": {object{"components": []object{{"type": 17, "components": []object{
			{"type": 9, "components": []object{{"type": 10, "content": "# Release"}},
				"accessory": object{"type": 11, "description": "a logo", "media": object{"url": "https://l.example"}}},
			{"type": 14},
			{"type": 12, "items": []object{{"media": object{"url": "https://g.example"}}}},
			{"type": 1, "components": []object{{"type": 2, "label": "Notes", "url": "https://n.example"}}},
			{"type": 1, "components": []object{{"type": 3, "placeholder": "Pick", "options": []object{{"label": "A", "description": "first"}, {"label": "B"}}}}},
		}}}}, "# Release\n[a logo](https://l.example)\n[media](https://g.example)\n(button: [Notes](https://n.example))\n(menu: Pick: A: first; B)"},
		"poll": {object{"poll": object{
			"question": object{"text": "Lunch?"},
			"answers":  []object{{"answer_id": 1, "poll_media": object{"text": "Soup", "emoji": object{"id": "5", "name": "bowl"}}}, {"answer_id": 2, "poll_media": object{"text": "No"}}},
			"results":  object{"answer_counts": []object{{"id": 2, "count": 3}}},
		}}, "Poll: Lunch?\n- :bowl: Soup\n- No (votes: 3)"},
		"sticker":    {object{"sticker_items": []object{{"name": "wave"}}}, "(sticker: wave)"},
		"alt text":   {object{"attachments": []object{{"filename": "a.png", "description": "an owl"}}}, "(a.png: an owl)"},
		"invitation": {object{"activity": object{"type": 1}, "application": object{"name": "Chess"}}, "(invitation: Chess)"},
		"forward":    {object{"message_snapshots": []object{{"message": object{"content": "see <#900000001>", "embeds": []object{{"title": "News"}}}}}}, "see #channel900000001\n\n> News"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.start()
			at, id := s.SayWith(in(general, ""), c.fields)
			reply := in(general, "what is this?")
			reply.Quotes = id
			quote := s.hear(reply).Quote
			live := s.sink.Now().Messages[0]
			s.Amend(id, "")
			edit := s.sink.AwaitEvent(t, channels.Edited)
			history, err := newBot(s.Server, 0).Earlier(t.Context(), at, "", 2)
			if err != nil || len(history) != 2 {
				t.Fatalf("Earlier = %+v, %v", history, err)
			}
			for where, got := range map[string]string{"live": live.Text, "quoted": quote.Text, "edited": edit.Text, "in history": history[0].Text} {
				if got != c.want {
					t.Errorf("%s: got %q, want %q", where, got, c.want)
				}
			}
			if slices.ContainsFunc(live.Attachments, func(a channels.Attachment) bool { return a.Kind == channels.Other }) {
				t.Errorf("called unreadable: %+v", live.Attachments)
			}
		})
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"live", "history"} {
		t.Run(mode, func(t *testing.T) {
			s := newStage(t)
			stop := s.start()
			if mode == "history" {
				stop()
			}
			s.SayWith(in(general, "a new type"), object{"type": 99})
			s.SayWith(in(general, "odd embeds"), object{"embeds": "none", "edited_timestamp": 5})
			s.SayWith(in(general, ""), object{"hologram": object{}})
			s.SayWith(in(general, "no author"), object{"author": 7})
			s.SayWith(in(general, "no id"), object{"id": object{}})
			s.Say(in(general, "fine"))
			if mode == "history" {
				s.start()
			}
			s.heard("a new type", "odd embeds", "", "fine")
			heard := s.sink.Await(t, "two receipts", func(in channeltest.Intake) bool { return len(in.Events) == 2 })
			for i, name := range []string{"Discord message of type 99", "damaged part of a message", "message with no readable content"} {
				if got := heard.Messages[i].Attachments; !slices.Equal(got, []channels.Attachment{channels.Unreadable(name)}) {
					t.Errorf("got %+v, want %q", got, name)
				}
			}
			for _, m := range heard.Events {
				if m.Kind != channels.Skipped || m.Address.Chat != general || !strings.Contains(m.Reason, "could not be read") {
					t.Errorf("got %+v, want it skipped", m)
				}
			}
		})
	}
}

func TestAPreviewIsNoArgumentOfACommand(t *testing.T) {
	s := newStage(t)
	s.start()
	s.SayWith(in(general, "/remember https://example.com"), object{"embeds": []object{{"title": "Example"}}})
	s.heard("/remember https://example.com")
}

func TestAForumPostKeepsItsTitle(t *testing.T) {
	s := newStage(t)
	s.start()
	s.hear(inTopic("hello"))
	s.SayWith(inTopic("it will not start"), object{"id": topic})
	if m := s.sink.AwaitMessage(t, "will not start"); m.Text != "# channel800000001\n\nit will not start" {
		t.Errorf("got %q", m.Text)
	}
}

func TestFilesInComponentsAndTitledFilesAreNamed(t *testing.T) {
	s := newStage(t)
	s.start()
	s.SayWith(in(general, "files"), object{
		"attachments": []object{{"id": "1", "filename": "a1b2.pdf", "title": "报告"}},
		"components":  []object{{"type": 13, "name": "log.txt", "file": object{"attachment_id": "2", "url": "https://cdn.example/log.txt"}}},
	})
	got := s.sink.AwaitMessage(t, "files").Attachments
	if len(got) != 2 || got[0].Name != "报告.pdf" || got[1].Name != "log.txt" || got[1].Ref == "" {
		t.Errorf("got %+v", got)
	}
}
