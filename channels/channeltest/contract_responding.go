package channeltest

import (
	"slices"
	"strings"

	"roost/channels"
)

// These clauses cover what people and the bot do to a message that is already there.
func respondingClauses() []clause {
	return []clause{
		{"an edit in a direct chat", hearsEdit(direct("a table for five"))},
		{"an edit in a thread", hearsEdit(inThread("a table for five"))},
		{"a reaction in a direct chat", hearsReaction(direct("hello"))},
		{"a reaction in a thread", hearsReaction(inThread("hello"))},
		{"the bot reacts", reacts},
		{"an upload can be downloaded and deleted", uploadComesBack},
	}
}

func (c *trial) responder() Responder {
	c.Helper()
	responder, ok := c.service.(Responder)
	if !ok {
		c.Fatal("the stand-in is no Responder")
	}
	return responder
}

func hearsEdit(u Utterance) func(*trial) {
	return func(c *trial) {
		c.listen()
		original := c.hear(u)
		c.responder().Amend(original.ID, "a table for < six")
		edit := c.sink.AwaitEvent(c, channels.Edited)
		if edit.ID != original.ID || edit.Bot != original.Bot || edit.Address != original.Address || edit.Sender.ID != original.Sender.ID || edit.Text != "a table for < six" {
			c.Errorf("%+v was edited to %+v", original, edit)
		}
		c.heardExactly(u.Text)
	}
}

func hearsReaction(u Utterance) func(*trial) {
	return func(c *trial) {
		c.listen()
		heard := c.hear(u)
		at := heard.Address
		post := c.send(c.queue(at, "an answer")[0])
		c.responder().React(ana, post, "👍")
		added := c.sink.AwaitEvent(c, channels.Reacted)
		c.responder().Unreact(ana, post, "👍")
		removed := c.sink.AwaitEvent(c, channels.Unreacted)
		for _, m := range []channels.Message{added, removed} {
			if m.Target != post.ID || m.Text != "👍" || m.Sender.ID != heard.Sender.ID || m.Address.Parent() != at.Parent() {
				c.Errorf("a reaction to %s at %v came as %+v", post.ID, at, m)
			}
		}
		if added.ID == removed.ID {
			c.Errorf("both events have the id %s", added.ID)
		}
	}
}

func reacts(c *trial) {
	at, id := c.service.Say(inThread("well done"))
	for range 2 {
		if err := c.checked(able[channels.Reactor](c).React(c.Context(), at, id, "🎉")); err != nil {
			c.Fatalf("React: %v", err)
		}
	}
	if got := c.service.Transcript().Now().Reactions; !slices.Equal(slices.Compact(slices.Clone(got)), []Reaction{{id, "🎉"}}) {
		c.Errorf("the reactions are %+v", got)
	}
}

func uploadComesBack(c *trial) {
	out := c.parcel()
	uploaded, err := able[channels.Uploader](c).Upload(c.Context(), out, uploadOf(report()))
	if c.checked(err) != nil {
		c.Fatalf("Upload: %v", err)
	}
	var content strings.Builder
	if err := c.download(uploaded.Attachment, &content); err != nil || content.String() != string(report().Content) {
		c.Errorf("downloaded %d bytes: %v", content.Len(), err)
	}
	if err := c.checked(able[channels.Editor](c).Delete(c.Context(), out.To, uploaded.Message)); err != nil {
		c.Fatalf("Delete: %v", err)
	}
	if posts := c.service.Transcript().Now().Posts; len(posts) > 0 {
		c.Errorf("left %+v", posts)
	}
}
