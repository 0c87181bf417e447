package slack_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"roost/channels"
	"roost/channels/slack"
	"roost/channels/slack/slacktest"
)

type contentCase struct {
	name, text, blocks, attachments string
	want                            channels.Message
}

func richText(elements string) string { return `[{"type":"rich_text","elements":[` + elements + `]}]` }

func section(elements string) string {
	return `{"type":"rich_text_section","elements":[` + elements + `]}`
}

func words(text string) string { return fmt.Sprintf(`{"type":"text","text":%q}`, text) }

func contentCases() []contentCase {
	const table = `{"type":"table","rows":[[{"type":"raw_text","text":"Item"},{"type":"raw_text","text":"a|b\nc"}],
		[null,{"type":"raw_number","value":12345678901234567890}],[{"type":"raw_text","text":"<@U1>"}]]}`
	const drawn = "| Item | a\\|b<br>c |\n| --- | --- |\n|  | 12345678901234567890 |\n| <@U1> |  |"
	return []contentCase{
		{name: "pasted table", text: "sum", attachments: `[{"id":"x","color":7,"fallback":"[no preview]","blocks":[` + table + `]}]`,
			want: channels.Message{Text: "sum\n\n" + drawn}},
		{name: "rich text", text: "<@" + slacktest.BotUser + "> cut short <#C2|ops> <!subteam^S1|@oncall>",
			blocks: richText(section(`{"type":"user","user_id":"`+slacktest.BotUser+`"},`+words("： see ")+`,
				{"type":"text","text":"this ","style":{"bold":true}},{"type":"link","url":"https://a.test/?x&y","text":"page"},
				{"type":"emoji","name":"flamingo","unicode":"1f9a9"},{"type":"channel","channel_id":"C2"},
				{"type":"usergroup","usergroup_id":"S1"},{"type":"user","user_id":"U1"}`) + `,
				{"type":"rich_text_list","style":"ordered","offset":2,"indent":1,"elements":[` + section(words("third")) + `]},
				{"type":"rich_text_quote","elements":[` + words("one\ntwo") + `]},
				{"type":"rich_text_preformatted","elements":[` + words("a < b") + `]}`),
			want: channels.Message{Addressed: true,
				Text: "see **this** [page](https://a.test/?x&y)🦩#ops@oncall@Ana\n    3. third\n> one\n> two\n```\na < b\n```"}},
		{name: "layout blocks", text: "Alert", blocks: `[{"type":"header","text":{"type":"plain_text","text":"Disk"}},
			{"type":"section","fields":[{"type":"mrkdwn","text":"<https://b.test|db1>"}],
				"accessory":{"type":"button","text":{"type":"plain_text","text":"Open"},"url":"https://c.test"}},
			{"type":"plan","title":"Steps","tasks":[{"type":"task_card","title":"Prune","status":"complete"}]},
			{"type":"later_kind","body":{"type":"mrkdwn","text":"still read"}}]`,
			want: channels.Message{Text: "Alert\n# Disk\n[db1](https://b.test)\n[Open](https://c.test)\nSteps\nPrune: complete\nstill read"}},
		{name: "attachment fields", attachments: `[{"pretext":"Build","title":"7","title_link":"https://d.test",
			"fields":[{"title":"Failed","value":3}],"footer":"CI"}]`,
			want: channels.Message{Text: "Build\n[7](https://d.test)\nFailed: 3\nCI"}},
		{name: "shared table", text: "right?", attachments: `[{"is_share":true,"author_name":"Ben","text":"<@` + slacktest.BotUser + `>",
			"message_blocks":[{"message":{"blocks":[` + table + `]}}]}]`,
			want: channels.Message{Text: "right?", Quote: channels.Quote{Author: "Ben", Text: "@" + slacktest.BotUser + "\n" + drawn}}},
		{name: "two shares", attachments: `[{"is_share":true,"author_name":"Ben","text":"yes"},{"is_msg_unfurl":true,"author_name":"Cy","text":"no"}]`,
			want: channels.Message{Text: "Ben: yes\n\nCy: no", ForwardedFrom: "Ben, Cy"}},
		{name: "preview", text: "<https://e.test>", attachments: `[{"from_url":"https://e.test","text":"a page's words"}]`,
			want: channels.Message{Text: "https://e.test", Quote: channels.Quote{Author: "the preview of https://e.test", Text: "a page's words"}}},
		{name: "wordless block", blocks: `[{"type":"holo_gram","depth":3}]`,
			want: channels.Message{Attachments: []channels.Attachment{channels.Unreadable("holo gram")}}},
		{name: "damaged", text: "look", attachments: `"not a list"`,
			want: channels.Message{Text: "look", Attachments: []channels.Attachment{channels.Unreadable("part of a Slack message")}}},
		{name: "empty", want: channels.Message{Attachments: []channels.Attachment{channels.Unreadable("Slack message")}}},
	}
}

func TestEveryCarrierOfWordsIsReadOnEveryPath(t *testing.T) {
	t.Parallel()
	cases := contentCases()
	check := func(path string, got []channels.Message) {
		t.Helper()
		if len(got) != len(cases) {
			t.Fatalf("%s: %d messages, want %d", path, len(got), len(cases))
		}
		for i, m := range got {
			content := channels.Message{Text: m.Text, Quote: m.Quote, ForwardedFrom: m.ForwardedFrom, Attachments: m.Attachments, Addressed: m.Addressed}
			if !reflect.DeepEqual(content, cases[i].want) {
				t.Errorf("%s, %s:\n got %#v\nwant %#v", path, cases[i].name, content, cases[i].want)
			}
		}
	}
	s := newScene(t, slack.Options{})
	stop := s.listen()
	thread := s.hear(inChannel("", "opening")).Address
	sayAll := func() {
		for _, c := range cases {
			s.server.SayRaw(inChannel(thread.Thread, c.text), c.blocks, c.attachments)
		}
	}
	sayAll()
	check("live", s.awaitMessages(1 + len(cases))[1:])

	earlier, err := s.bot.Earlier(t.Context(), thread, "", 100)
	if err != nil {
		t.Fatal(err)
	}
	check("thread history", earlier[1:])

	stop()
	sayAll()
	s.server.ExpireRetries()
	s.listen()
	check("catch-up", s.awaitMessages(1 + 2*len(cases))[1+len(cases):])
}

func TestFilesThatAreNoUploads(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.listen()
	s.emit(1, `"text":"these","files":[{"id":"F1","name":"Plan","title":"Q3 plan","mimetype":"application/vnd.slack-docs"},
		{"id":"F2","name":"Budget","is_external":true,"url_private":"https://drive.test/1"},{"id":"F3","mode":"tombstone"}]`)
	m := s.sink.AwaitMessage(t, "these")
	want := []channels.Attachment{
		{Kind: channels.File, Name: "Q3 plan.html", Ref: "F1"},
		{Kind: channels.File, Name: "Budget"},
		channels.Unreadable("file that Slack has deleted or hidden"),
	}
	if m.Text != "these\n[Budget](https://drive.test/1)" || !reflect.DeepEqual(m.Attachments, want) {
		t.Errorf("heard %q with %+v", m.Text, m.Attachments)
	}
}

func TestAnUnknownKindOfMessageIsNamed(t *testing.T) {
	t.Parallel()
	s := newScene(t, slack.Options{})
	s.listen()
	s.emit(1, `"subtype":"poll","text":"lunch?"`)
	if m := s.sink.AwaitMessage(t, "lunch?"); len(m.Attachments) != 1 || !strings.Contains(m.Attachments[0].Name, "poll") {
		t.Errorf("heard %+v", m)
	}
}
