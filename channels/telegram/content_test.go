package telegram_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"roost/channels"
)

// reading is what the tests compare of a message. Files are written "kind:name".
type reading struct {
	text, quote, files string
	addressed          bool
}

type readings map[string]struct {
	fields string
	want   reading
}

func checkReadings(t *testing.T, tests readings) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			messages := heard(t, test.fields)
			if len(messages) != 1 {
				t.Fatalf("heard %+v", messages)
			}
			m := messages[0]
			var files []string
			for _, a := range m.Attachments {
				files = append(files, fmt.Sprint(a.Kind, ":", a.Name))
			}
			got := reading{m.Text, m.Quote.Text, strings.Join(files, " "), m.Addressed}
			if got != test.want {
				t.Errorf("got  %#v\nwant %#v", got, test.want)
			}
		})
	}
}

func styled(text string, entities ...string) string {
	return fmt.Sprintf(`"text":%q,"entities":[%s]`, text, strings.Join(entities, ","))
}

func span(kind string, offset, length int, more ...string) string {
	fields := fmt.Sprintf(`"type":%q,"offset":%d,"length":%d`, kind, offset, length)
	return "{" + strings.Join(slices.Concat([]string{fields}, more), ",") + "}"
}

func TestEntitiesBecomeMarkdown(t *testing.T) {
	const owls = `"url":"https://owls.test/a"`
	checkReadings(t, readings{
		"link after emoji":      {styled("🦉 see this", span("text_link", 7, 4, owls)), reading{text: "🦉 see [this](https://owls.test/a)"}},
		"link with brackets":    {styled("owl", span("text_link", 0, 3, `"url":"https://w.test/Owl_(bird)"`)), reading{text: "[owl](<https://w.test/Owl_(bird)>)"}},
		"nested, in any order":  {styled("a big owl", span("bold", 2, 4), span("text_link", 2, 7, owls)), reading{text: "a [**big** owl](https://owls.test/a)"}},
		"struck out":            {styled("at 5 6", span("strikethrough", 3, 1)), reading{text: "at ~~5~~ 6"}},
		"code with a backtick":  {styled("a`b", span("code", 0, 3)), reading{text: "`` a`b ``"}},
		"code block in a line":  {styled("run ls now", span("pre", 4, 2, `"language":"sh"`)), reading{text: "run \n```sh\nls\n```\n now"}},
		"quotation":             {styled("a\nb\nwhy?", span("expandable_blockquote", 0, 3)), reading{text: "> a\n> b\nwhy?"}},
		"person with no handle": {styled("ask Ben", span("text_mention", 4, 3, `"user":{"id":2}`)), reading{text: "ask [Ben](tg://user?id=2)"}},
		"time":                  {styled("then", span("date_time", 0, 4, `"unix_time":1800000000`)), reading{text: "then (2027-01-15 08:00 UTC)"}},
		"copied command":        {styled("/approve 12", span("code", 0, 8), span("bold", 9, 2)), reading{text: "/approve 12"}},
		"bold mention":          {styled("@roost_test_bot, hi", span("bold", 0, 19), span("mention", 0, 15)), reading{text: "**hi**", addressed: true}},
		"name before Chinese":   {styled("@roost_test_bot你好"), reading{text: "你好", addressed: true}},
		"name after Chinese":    {styled("请问@roost_test_bot"), reading{text: "请问@roost_test_bot", addressed: true}},
		"full-width comma":      {styled("@roost_test_bot，你好"), reading{text: "你好", addressed: true}},
		"name in an email":      {styled("me@roost_test_bot.test"), reading{text: "me@roost_test_bot.test"}},
		"name in an address":    {styled("x.test/@roost_test_bot", span("url", 0, 22)), reading{text: "x.test/@roost_test_bot"}},
		"link in a forward":     {styled("@roost_test_bot", span("text_link", 0, 15, owls)) + `,"forward_origin":{}`, reading{text: "[@roost_test_bot](https://owls.test/a)"}},
		"link in a caption": {
			`"photo":[{}],"caption":"this","caption_entities":[` + span("text_link", 0, 4, owls) + `]`,
			reading{text: "[this](https://owls.test/a)", files: "image:photo.jpg"},
		},
		"preview of another page": {`"text":"look","link_preview_options":{` + owls + `}`, reading{text: "look\n[Link preview: https://owls.test/a]"}},
		"preview of the link":     {`"text":"owls.test/a","link_preview_options":{` + owls + `}`, reading{text: "owls.test/a"}},
	})
}

func rich(blocks string) string { return `"rich_message":{"blocks":[` + blocks + `]}` }

func paragraph(text string) string { return `{"type":"paragraph","text":` + text + `}` }

func TestRichMessagesBecomeMarkdown(t *testing.T) {
	const mention = `{"type":"mention","text":"@roost_test_bot","username":"roost_test_bot"}`
	checkReadings(t, readings{
		"inline styles": {
			rich(paragraph(`["x",{"type":"superscript","text":"2"}," ",{"type":"url","url":"https://a.test","text":{"type":"bold","text":["a"]}}," ",
				{"type":"custom_emoji","alternative_text":"🦉"},{"type":"mathematical_expression","expression":"e^x"},{"type":"anchor","name":"n"},
				{"type":"code","text":"@roost_test_bot"},{"type":"email_address","text":"me","email_address":"a@b.test"},
				{"type":"reference_link","text":"1","reference_name":"n"},{"type":"hashtag","text":" #owl"}]`)),
			reading{text: "x<sup>2</sup> [**a**](https://a.test) 🦉$e^x$`@roost_test_bot`[me](mailto:a@b.test)1[^n] #owl"},
		},
		"blocks": {
			rich(`{"type":"heading","size":2,"text":"Plan"},{"type":"pre","language":"go","text":"f()"},{"type":"divider"},
				{"type":"details","summary":"More","blocks":[` + paragraph(`"hidden"`) + `]},
				{"type":"blockquote","blocks":[` + paragraph(`"Hoot"`) + `],"credit":"Owl"},{"type":"footer","text":"end"}`),
			reading{text: "## Plan\n\n```go\nf()\n```\n\n---\n\nMore\n\nhidden\n\n> Hoot\n> — Owl\n\nend"},
		},
		"nested list": {
			rich(`{"type":"list","items":[{"label":"1.","type":"1","blocks":[` + paragraph(`"shop"`) + `,
				{"type":"list","items":[{"label":"•","has_checkbox":true,"is_checked":true,"blocks":[` + paragraph(`"milk"`) + `]}]}]}]}`),
			reading{text: "1. shop\n   - [x] milk"},
		},
		"merged cells": {
			rich(`{"type":"table","caption":"Rota","cells":[[{"text":"a","colspan":2},{"text":"b"}],[{"text":"c","rowspan":2},{},{"text":"d|e"}],[{"text":"f"}]]}`),
			reading{text: "| a |  | b |\n| --- | --- | --- |\n| c |  | d\\|e |\n|  | f |  |\n\nRota"},
		},
		"media": {
			rich(`{"type":"collage","blocks":[{"type":"photo","photo":[{}]},{"type":"voice_note","voice_note":{}}],"caption":{"text":"Trip","credit":"Ben"}},
				{"type":"map","location":{"latitude":1,"longitude":2}}`),
			reading{text: "Trip\n— Ben\n\n[Location: 1.000000, 2.000000]", files: "image:photo.jpg voice note:voice.ogg"},
		},
		"leading mention": {rich(paragraph(`[` + mention + `,", hi"]`)), reading{text: "hi", addressed: true}},
		"later mention":   {rich(paragraph(`["hi ",` + mention + `]`)), reading{text: "hi @roost_test_bot", addressed: true}},
		"command":         {rich(paragraph(`{"type":"bot_command","text":"/new@roost_test_bot"}`)), reading{text: "/new", addressed: true}},
		"unknown block":   {rich(`{"type":"star_chart","text":"Orion"}`), reading{text: "Orion", files: "attachment:star chart"}},
		"damaged text":    {rich(paragraph(`["a",7]`)), reading{text: "a", files: "attachment:part of the message"}},
	})
}

func TestEveryKindOfContentIsReadOrNamed(t *testing.T) {
	checkReadings(t, readings{
		"quiz": {
			`"poll":{"type":"quiz","question":"Owl?","total_voter_count":3,"correct_option_ids":[1],"explanation":"It hoots",
				"options":[{"text":"no","voter_count":1},{"text":"yes","voter_count":2,"media":{"link":{"url":"https://a.test"}}}]}`,
			reading{text: "[Quiz] Owl?\n- no (votes: 1)\n- yes https://a.test (votes: 2) (correct)\nIt hoots"},
		},
		"checklist":  {`"checklist":{"title":"Shop","tasks":[{"text":"milk","completion_date":5},{"text":"tea"}]}`, reading{text: "[Checklist] Shop\n- [x] milk\n- [ ] tea"}},
		"contact":    {`"contact":{"first_name":"Ben","phone_number":"+1555","vcard":"EMAIL:b@a.test"}`, reading{text: "[Contact] Ben, +1555\nEMAIL:b@a.test"}},
		"dice":       {`"dice":{"emoji":"🎲","value":4}`, reading{text: "[Dice: 🎲 shows 4]"}},
		"sticker":    {`"sticker":{"emoji":"😀"}`, reading{text: "[Sticker: 😀]"}},
		"game":       {`"game":{"title":"Snake","description":"Eat"}`, reading{text: "[Game] Snake\nEat"}},
		"invoice":    {`"invoice":{"title":"Tea","currency":"EUR","total_amount":250}`, reading{text: "[Invoice] Tea\nTotal: 250 in the smallest unit of EUR"}},
		"music":      {`"audio":{"performer":"Owls","title":"Hoot"}`, reading{text: "[Audio: Owls – Hoot]", files: "file:audio"}},
		"video note": {`"video_note":{}`, reading{files: "file:video.mp4"}},
		"story":      {`"story":{"id":1}`, reading{files: "attachment:story"}},
		"giveaway": {
			`"giveaway":{"chats":[{"title":"Owls"}],"winner_count":2,"winners_selection_date":1800000000,"prize_description":"A mug"}`,
			reading{text: "[Giveaway] Owls\nWinners: 2, drawn on 2027-01-15 08:00 UTC\nA mug"},
		},
		"paid media": {
			`"caption":"new","paid_media":{"paid_media":[{"type":"preview"},{"type":"photo","photo":[{}]}]}`,
			reading{text: "new", files: "attachment:paid media image:photo.jpg"},
		},
		"buttons": {
			`"text":"news","reply_markup":{"inline_keyboard":[[{"text":"Read","url":"https://a.test"}],[{"text":"Like","callback_data":"x"}]]}`,
			reading{text: "news\n[Buttons: [Read](https://a.test) | Like]"},
		},
		"unknown kind":     {`"smell_note":{},"caption":"roses","effect_id":"1"`, reading{text: "roses", files: "attachment:smell note"}},
		"no content":       {`"effect_id":"1"`, reading{files: "attachment:message of an unknown kind"}},
		"unknown metadata": {`"text":"hi","mood":"calm"`, reading{text: "hi"}},
		"damaged field":    {`"text":"hi","photo":7`, reading{text: "hi", files: "attachment:part of the message"}},
	})
}

func TestRepliesCarryWhatTheyAnswer(t *testing.T) {
	replyTo := func(fields string) string { return `"text":"?","reply_to_message":{"from":{"id":2},` + fields + `}` }
	checkReadings(t, readings{
		"rich message": {replyTo(rich(paragraph(`"plan"`))), reading{text: "?", quote: "plan"}},
		"link":         {replyTo(styled("a", span("text_link", 0, 1, `"url":"https://a.test"`))), reading{text: "?", quote: "[a](https://a.test)"}},
		"mention":      {replyTo(styled("@roost_test_bot hi")), reading{text: "?", quote: "@roost_test_bot hi"}},
		"venue":        {replyTo(`"venue":{"title":"Zoo","location":{"latitude":1}}`), reading{text: "?", quote: "[Location: 1.000000, 0.000000] Zoo"}},
		"one task": {
			replyTo(`"checklist":{"title":"Shop","tasks":[{"id":1,"text":"milk"},{"id":2,"text":"tea"}]}`) + `,"reply_to_checklist_task_id":2`,
			reading{text: "?", quote: "[Task in the checklist Shop] tea"},
		},
		"one option": {
			replyTo(`"poll":{"question":"When?","options":[{"persistent_id":"a","text":"now"}]}`) + `,"reply_to_poll_option_id":"a"`,
			reading{text: "?", quote: "[Option in the poll When?] now"},
		},
		"story": {`"text":"?","reply_to_story":{"chat":{"title":"Owls"}}`, reading{text: "?", quote: "[Not readable: story]"}},
		"another chat": {
			`"text":"?","quote":{"text":"sale"},"external_reply":{"origin":{"chat":{"title":"Owls"}},"photo":[{"file_id":"f"}]}`,
			reading{text: "?", quote: "sale", files: "image:photo.jpg"},
		},
		"the bot in another topic": {
			`"text":"?","external_reply":{"origin":{"sender_user":` + theBot + `}}`,
			reading{text: "?", quote: "[A message in another chat]", addressed: true},
		},
	})
}

func TestAChatIsDirectOnlyIfTelegramSaysSo(t *testing.T) {
	const untyped = `"chat":{"id":700000001},"from":{"id":700000001},"user":{"id":700000001},"message_id":7`
	intake := after(t,
		`{"message":{`+untyped+`,"text":"hi"}}`,
		`{"edited_message":{`+untyped+`,"text":"ho","edit_date":1}}`,
		`{"message_reaction":{`+untyped+`,"new_reaction":[{"type":"emoji","emoji":"👍"}]}}`,
		`{"callback_query":{"id":"1","from":{"id":700000001},"data":"/stop","message":{`+untyped+`}}}`,
	)
	all := slices.Concat(intake.Messages, intake.Events)
	if len(all) != 4 || slices.ContainsFunc(all, func(m channels.Message) bool { return m.Address.Direct() || m.Bot != "5550001" }) {
		t.Errorf("want four from this bot, and none direct: %+v", all)
	}
}
