package channeltest

import (
	"fmt"
	"slices"
	"strings"

	"roost/channels"
)

// These clauses cover what surrounds a message's own words.
func contextClauses() []clause {
	return []clause{
		{"a quote of another person", hearsQuote},
		{"a forward", hearsForward},
		{"a location", hearsLocation},
		{"a long message may continue", hearsLongMessage},
		{"a chat moves", hearsMove},
		{"reads a thread's earlier posts", readsEarlierPosts},
		{"reads a chat's history in pages", readsChatHistory},
		{"reads a thread's history in pages", readsThreadHistory},
	}
}

func hearsQuote(c *trial) {
	c.listen()
	u := inGroup("is that so?")
	u.Quotes = c.hear(Utterance{From: ben, Name: "Ben", Group: family, Text: "owls < eagles"}).ID
	if m := c.hear(u); m.Quote != (channels.Quote{Author: "Ben", Text: "owls < eagles"}) || m.Addressed || m.ForwardedFrom != "" {
		c.Errorf("want Ben quoted, and no more: %+v", m)
	}
}

func hearsForward(c *trial) {
	c.needs(Forwards)
	c.listen()
	u := direct("/approve 1 & more")
	u.ForwardedFrom, u.Files = "Carla", []File{report()}
	m := c.hear(u)
	named := m.ForwardedFrom == "Carla" || m.ForwardedFrom != "" && m.Address.Platform == channels.Discord // which keeps the author to itself
	if !named || m.Sender.Name != "Ana" || m.Kind != channels.Posted || m.Quote != (channels.Quote{}) || len(m.Attachments) != 1 {
		c.Fatalf("want Carla's words and file, passed on by Ana: %+v", m)
	}
	var content strings.Builder
	if err := c.download(m.Attachments[0], &content); err != nil || content.String() != string(report().Content) {
		c.Errorf("downloaded %d bytes: %v", content.Len(), err)
	}
}

func hearsLocation(c *trial) {
	c.needs(Locations)
	c.listen()
	for i, place := range []channels.Location{{Latitude: 38.7, Longitude: -9.1}, {Latitude: 51.5, Title: "The Observatory"}} {
		u := direct("")
		u.Location = &place
		c.service.Say(u)
		m := c.sink.Await(c, "a location", func(in Intake) bool { return len(in.Messages) > i }).Messages[i]
		if m.Location == nil || *m.Location != place || len(m.Attachments) > 0 {
			c.Errorf("%+v came as %+v, at %+v", place, m, m.Location)
		}
	}
}

func hearsLongMessage(c *trial) {
	c.needs(SplitPastes)
	c.listen()
	if c.hear(direct(strings.Repeat("鸟", 1500))).MayContinue || !c.hear(direct(strings.Repeat("a", 3990))).MayContinue {
		c.Error("only a message near the limit may continue")
	}
}

func hearsMove(c *trial) {
	c.needs(Moves)
	mover, ok := c.service.(Mover)
	if !ok {
		c.Fatal("the stand-in is no Mover")
	}
	c.listen()
	u := inGroup("after")
	u.Group = "900000002"
	mover.Migrate(family, u.Group)
	after := c.hear(u)
	if heard := c.sink.Now().Messages; len(heard) != 2 || heard[0].MovedFrom != family || heard[0].Address != after.Address {
		c.Errorf("want the news once, and then the message: %+v", heard)
	}
}

func readsEarlierPosts(c *trial) {
	c.needs(ThreadHistory)
	historian := able[channels.Historian](c)
	_, opening := c.service.Say(Utterance{From: ben, Name: "Ben", Group: family, Text: "the site is down"})
	say := func(u Utterance) (channels.Address, channels.MessageID) {
		u.Group, u.Thread = family, channels.ThreadID(opening)
		return c.service.Say(u)
	}
	at, first := say(direct("a < b"))
	for i := range 120 {
		say(direct(fmt.Sprint("guess ", i)))
	}
	c.send(c.queue(at, "the bot's own")[0])
	say(Utterance{From: "700000003", Name: "Monitor", Text: "error rate 40%", FromBot: true})
	_, call := say(direct("what happened?"))
	say(direct("later"))

	read := func(before channels.MessageID, limit int) (lines []string) {
		posts, err := historian.Earlier(c.Context(), at, before, limit)
		if c.checked(err) != nil || slices.ContainsFunc(posts, func(m channels.Message) bool { return m.Sent.IsZero() || m.Sender.ID == "" }) {
			c.Fatalf("Earlier = %+v, %v", posts, err)
		}
		for _, m := range posts {
			lines = append(lines, m.Sender.Name+": "+m.Text)
		}
		return lines
	}
	const head = "Ben: the site is down"
	if got, want := read(call, 2), []string{head, "Ana: guess 119", "Monitor: error rate 40%"}; !slices.Equal(got, want) {
		c.Errorf("read %q, want %q", got, want)
	}
	if got := read(call, 500); len(got) != 123 || got[0] != head || got[1] != "Ana: a < b" {
		c.Errorf("the whole thread is %q", got)
	}
	if got := read(first, 5); !slices.Equal(got, []string{head}) {
		c.Errorf("before the first reply: %q", got)
	}
	if got := read(opening, 5); len(got) > 0 {
		c.Errorf("before the opening post: %q", got)
	}
}
