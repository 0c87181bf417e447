package matrix

import (
	"encoding/json"
	"fmt"
	"testing"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
)

const pip id.UserID = "@pip:example.org"

func messageOf(kind event.Type, contentJSON string) channels.Message {
	r := &room{id: "!room", members: map[id.UserID]event.MemberEventContent{pip: {Displayname: "Pip"}}}
	evt := &event.Event{Type: kind, Sender: "@ana:example.org", Content: event.Content{VeryRaw: json.RawMessage(contentJSON)}}
	return r.message(evt, decode[content](evt), pip)
}

func TestMentionsAsEachAppWritesThem(t *testing.T) {
	const listed = `"m.mentions": {"user_ids": ["@pip:example.org"]}`
	for fields, want := range map[string]string{
		`"body": "Pip: hi", ` + listed:                                           "true hi",
		`"body": "@Pip /new", ` + listed:                                         "true /new",
		`"body": "[Pip](https://matrix.to/#/@pip:example.org) hi", ` + listed:    "true hi",
		`"body": "[P](https://matrix.to/#/%40pip%3Aexample.org): hi", ` + listed: "true hi",
		`"body": "Pipes leak, Pip", ` + listed:                                   "true Pipes leak, Pip",
		`"body": "@pip:example.org hi", "m.mentions": {}`:                        "true hi",
		`"body": "@pip:example.org.uk hi", "m.mentions": {}`:                     "false @pip:example.org.uk hi",
		`"body": "Pip: hi", "m.mentions": {"room": true}`:                        "false Pip: hi",

		`"body": "Pip: hi", "formatted_body": "<a href='https://matrix.to/#/%40pip%3Aexample.org'>Pip</a>: hi"`:            "true hi",
		`"body": "> <@ben:example.org> ask @pip:example.org\n\nno", "m.relates_to": {"m.in_reply_to": {"event_id": "$1"}}`: "false no",
	} {
		m := messageOf(event.EventMessage, `{"msgtype": "m.text", `+fields+`}`)
		if got := fmt.Sprint(m.Addressed, " ", m.Text); got != want {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}

func TestNoKindOfMessageIsDroppedInSilence(t *testing.T) {
	poll := event.Type{Type: "org.matrix.msc3381.poll.start"}
	for _, test := range []struct {
		kind          event.Type
		content, want string
	}{
		{event.EventMessage, `{"msgtype": "m.emote", "body": "waves"}`, "* ana waves"},
		{event.EventMessage, `{"msgtype": "org.example.dice", "body": "rolled a six"}`, "rolled a six"},
		{event.EventMessage, `{"msgtype": "m.location", "body": "somewhere", "geo_uri": "geo:NaN,1"}`, "somewhere"},
		{event.EventMessage, `{"msgtype": "m.text", "body": 7}`, `attachment "message"`},
		{event.EventMessage, `{"msgtype": "m.video", "body": "a.mp4", "url": "mxc://a/b"}`, `file "a.mp4"`},
		{event.EventMessage, `{"info": {"size": "large"}, "msgtype": "m.file", "body": "a.pdf", "url": "mxc://a/b"}`, `file "a.pdf"`},
		{event.EventSticker, `{"body": "an owl", "url": "mxc://a/b"}`, `image "an owl"`},
		{poll, `{"org.matrix.msc1767.text": "Lunch?\n1. Yes\n2. No"}`, "Lunch?\n1. Yes\n2. No"},
		{poll, `{"other": 1}`, `attachment "message"`},
	} {
		m := messageOf(test.kind, test.content)
		got := m.Text
		for _, a := range m.Attachments {
			got += a.Label()
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.content, got, test.want)
		}
	}
}

func TestLinesAndIndentsSurviveHTML(t *testing.T) {
	part := render("Hi @room\n\n- a\n  - b\n\n```\n if a < b {\n }\n```\n\n> c\n> d\n\nend")[0]
	const want = "Hi @room<br><br>• a<br>\u00a0\u00a0\u00a0◦ b<br><br><pre> if a &lt; b {\n }</pre><br><blockquote>c<br>d</blockquote><br>end"
	if part.Markup != want || part.Plain[:len("Hi @\u2060room")] != "Hi @\u2060room" {
		t.Errorf("got %q\nand %q", part.Markup, part.Plain)
	}
}
