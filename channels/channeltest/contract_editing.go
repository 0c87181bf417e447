package channeltest

import (
	"slices"
	"strings"
	"time"

	"roost/channels"
)

func editingClauses() []clause {
	return []clause{
		{"an edit replaces the text", editsText},
		{"an edit replaces the buttons", editsButtons},
		{"an edit takes the longest part", editsToLongestPart},
		{"an edit never pings", editNeverPings},
		{"an edit survives broken markup", editsBrokenMarkup},
		{"an edit's outage is transient", classifiesEdit(Fault{Kind: Outage}, channels.Transient)},
		{"an edit's rate limit is throttled", classifiesEdit(Fault{Kind: RateLimit, RetryAfter: 150 * time.Second}, channels.Throttled)},
		{"an edit in a vanished chat is refused", classifiesEdit(Fault{Kind: ChatGone}, channels.Refused)},
		{"an edit whose response is lost can be repeated", classifiesEdit(Fault{Kind: LostResponse}, channels.Transient)},
		{"a deleted post is gone", deletes},
	}
}

// draft posts something to edit, in a thread.
func (c *trial) draft() (channels.Address, channels.MessageID) {
	c.Helper()
	at, _ := c.service.Say(inThread("a question"))
	return at, c.send(c.queue(at, "a draft")[0]).ID
}

func (c *trial) attemptEdit(id channels.MessageID, out channels.Outgoing) error {
	return c.checked(able[channels.Editor](c).Edit(c.Context(), id, out))
}

// edit returns the post as the edit leaves it.
func (c *trial) edit(id channels.MessageID, out channels.Outgoing) Post {
	c.Helper()
	if err := c.attemptEdit(id, out); err != nil {
		c.Fatalf("Edit: %v", err)
	}
	return c.post(id)
}

func editsText(c *trial) {
	at, _ := c.service.Say(direct("hello"))
	person := channels.AddressOf(at.Account, at.Peer())
	id := c.send(c.queue(person, "a draft")[0]).ID
	out := c.queue(person, "**1 < 2** & https://example.test")[0]
	if post := c.edit(id, out); post.Text != "1 < 2 & https://example.test" || post.Edits != 1 {
		c.Errorf("after one edit: %+v", post)
	}
	c.edit(id, out) // a change to nothing
	if did := c.service.Transcript().Now(); len(did.Posts) != 1 || len(did.Refusals) > 0 {
		c.Errorf("want one post and no refusal: %+v", did)
	}
}

func editsButtons(c *trial) {
	at, id := c.draft()
	out := c.queue(at, "a draft")[0]
	for _, labels := range [][]string{{"Stop"}, {"Yes", "No"}, nil} {
		out.Buttons = nil
		for _, label := range labels {
			out.Buttons = append(out.Buttons, channels.Button{Label: label, Command: "/stop"})
		}
		if post := c.edit(id, out); !slices.Equal(post.Labels(), labels) || post.Text != "a draft" {
			c.Errorf("want buttons %q: %+v", labels, post)
		}
	}
}

func editsToLongestPart(c *trial) {
	at, id := c.draft()
	out := c.queue(at, strings.Repeat("鸟&", 5000))[0]
	out.Buttons = []channels.Button{{Label: "Stop", Command: "/stop"}}
	if post := c.edit(id, out); post.Raw != out.Part.Markup {
		c.Errorf("the edit left %d of %d bytes", len(post.Raw), len(out.Part.Markup))
	}
}

func editNeverPings(c *trial) {
	at, id := c.draft()
	c.checkSilent(c.edit(id, c.queue(at, everyPing)[0]))
}

func editsBrokenMarkup(c *trial) {
	at, id := c.draft()
	out := channels.Outgoing{To: at, Part: channels.Part{Markup: "<b>**half written", Plain: "half written"}}
	if post := c.edit(id, out); !strings.Contains(post.Text, "half written") {
		c.Errorf("the words were lost: %+v", post)
	}
}

func classifiesEdit(fault Fault, want channels.FailureKind) func(*trial) {
	return func(c *trial) {
		at, id := c.draft()
		out := c.queue(at, "the answer")[0]
		c.service.FailEdits(fault)
		if failure := c.failsAs(want, c.attemptEdit(id, out)); failure.RetryAfter != fault.RetryAfter {
			c.Errorf("asked to wait %v, want %v", failure.RetryAfter, fault.RetryAfter)
		}
		if post := c.post(id); (post.Edits == 1) != (fault.Kind == LostResponse) {
			c.Errorf("after the failure: %+v", post)
		}
		if post := c.edit(id, out); post.Text != "the answer" {
			c.Errorf("after another attempt: %+v", post)
		}
	}
}

func deletes(c *trial) {
	at, id := c.draft()
	for range 2 {
		if err := c.checked(able[channels.Editor](c).Delete(c.Context(), at, id)); err != nil {
			c.Fatalf("Delete: %v", err)
		}
	}
	c.failsAs(channels.Refused, c.attemptEdit(id, c.queue(at, "too late")[0]))
	if posts := c.service.Transcript().Now().Posts; len(posts) > 0 {
		c.Errorf("still there: %+v", posts)
	}
}
