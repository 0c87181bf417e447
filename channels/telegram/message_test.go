package telegram_test

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"roost/channels"
)

const theBot = `{"id":5550001,"is_bot":true,"first_name":"Roost"}`

// inGroup is a message from Ana with more fields. A repeated field overrides.
func inGroup(fields string) string {
	return `{"message_id":7,"date":1800000000,"chat":{"id":-1009007199254740993,"type":"supergroup"},` +
		`"from":{"id":700000001,"first_name":"Ana","last_name":"Lima"},` + fields + `}`
}

func marked(text, kind string, offset, length int) string {
	return fmt.Sprintf(`"text":%q,"entities":[{"type":%q,"offset":%d,"length":%d}]`, text, kind, offset, length)
}

func heard(t *testing.T, fields string) []channels.Message {
	return after(t, posted(fields)).Messages
}

func TestMessagesAreTranslated(t *testing.T) {
	type message = channels.Message
	attached := func(kind channels.AttachmentKind, name string) []channels.Attachment {
		return []channels.Attachment{{Kind: kind, Name: name}}
	}
	inTopic := channels.Address{Thread: "42"}
	for name, test := range map[string]struct {
		fields string
		want   message
	}{
		"leading mention":     {marked("@Roost_Test_Bot, hi", "mention", 0, 15), message{Text: "hi", Addressed: true}},
		"bare mention":        {marked("@roost_test_bot", "mention", 0, 15), message{Addressed: true}},
		"mention after emoji": {marked("🦉🦉 @roost_test_bot hi", "mention", 5, 15), message{Text: "🦉🦉 @roost_test_bot hi", Addressed: true}},
		"a longer name":       {marked("@roost_test_bot2 hi", "mention", 0, 16), message{Text: "@roost_test_bot2 hi"}},
		"name within code":    {marked("@roost_test_bot", "code", 0, 15), message{Text: "`@roost_test_bot`"}},
		"entity past the end": {marked("hi", "mention", 1, 15), message{Text: "hi"}},
		"our command":         {marked("/new@roost_test_bot 🦉", "bot_command", 0, 19), message{Text: "/new 🦉", Addressed: true, Kind: channels.Invoked}},
		"another's command":   {marked("/new@other_bot", "bot_command", 0, 14), message{Text: "/new@other_bot"}},
		"anyone's command":    {marked("/new", "bot_command", 0, 4), message{Text: "/new"}},
		"mention by id": {
			`"text":"Roost hi","entities":[{"type":"text_mention","offset":0,"length":5,"user":` + theBot + `}]`,
			message{Text: "hi", Addressed: true},
		},
		"mention in a caption": {
			`"photo":[{}],"caption":"@roost_test_bot look","caption_entities":[{"type":"mention","offset":0,"length":15}]`,
			message{Text: "look", Addressed: true, Attachments: attached(channels.Image, "photo.jpg")},
		},
		"topic that the bot opened": {
			`"text":"hi","is_topic_message":true,"message_thread_id":42,"reply_to_message":{"from":` + theBot + `,"forum_topic_created":{}}`,
			message{Text: "hi", Address: inTopic},
		},
		"chain of replies": {
			`"text":"hi","message_thread_id":42,"reply_to_message":{"from":{"id":2,"first_name":"Ben"},"text":"my cat"}`,
			message{Text: "hi", Quote: channels.Quote{Author: "Ben", Text: "my cat"}},
		},
		"reply to part of the bot's words": {
			`"text":"why?","quote":{"text":"two"},"reply_to_message":{"from":` + theBot + `,"text":"one two"}`,
			message{Text: "why?", Addressed: true, Quote: channels.Quote{Author: "Roost", Text: "two"}},
		},
		"anonymous admin": {
			`"text":"hi","from":{"id":1087968824,"is_bot":true},"sender_chat":{"id":-1005,"title":"Family"}`,
			message{Text: "hi", Sender: channels.Sender{ID: "-1005", Name: "Family"}},
		},
		"forwarded command": {
			marked("/new@roost_test_bot", "bot_command", 0, 19) + `,"forward_origin":{"type":"hidden_user","sender_user_name":"Carla"}`,
			message{Text: "/new@roost_test_bot", ForwardedFrom: "Carla"},
		},
		"forward from a channel": {`"text":"news","forward_origin":{"type":"channel","chat":{"title":"Owls"}}`, message{Text: "news", ForwardedFrom: "Owls"}},
		"uncompressed image":     {`"document":{"file_name":"a.png","mime_type":"image/png"}`, message{Attachments: attached(channels.Image, "a.png")}},
		"voice":                  {`"voice":{}`, message{Attachments: attached(channels.Voice, "voice.ogg")}},
		"video":                  {`"video":{"file_name":"a.mp4"}`, message{Attachments: attached(channels.File, "a.mp4")}},
		"sticker":                {`"sticker":{}`, message{Attachments: attached(channels.Other, "sticker")}},
	} {
		t.Run(name, func(t *testing.T) {
			want := test.want
			want.Address.Platform, want.Address.Chat = channels.Telegram, "-1009007199254740993"
			want.ID = "7"
			want.Sent = time.Unix(1800000000, 0)
			if want.Sender.ID == "" {
				want.Sender = channels.Sender{ID: "700000001", Name: "Ana Lima"}
			}
			if got := heard(t, test.fields); !reflect.DeepEqual(got, []message{want}) {
				t.Errorf("got  %#v\nwant %#v", got, want)
			}
		})
	}
}

func TestEitherNoticeTellsOfAMove(t *testing.T) {
	for _, fields := range []string{
		`"chat":{"id":-5,"type":"group"},"migrate_to_chat_id":-1005`,
		`"chat":{"id":-1005,"type":"supergroup"},"from":{"id":1087968824,"is_bot":true},"migrate_from_chat_id":-5`,
	} {
		if got := heard(t, fields); len(got) != 1 || got[0].MovedFrom != "-5" || got[0].Address.Chat != "-1005" {
			t.Errorf("%s came as %+v", fields, got)
		}
	}
}
