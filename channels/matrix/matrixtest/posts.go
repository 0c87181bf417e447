package matrixtest

import (
	"cmp"
	"context"
	"strings"
	"time"

	"golang.org/x/net/html"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
	"roost/channels/channeltest"
)

const legendStart = "React to choose: "

type postContent = event.MessageEventContent

// record notes an event of the bot's that the homeserver has taken.
func (p *proxy) record(room channels.ChatID, sent id.EventID, content postContent) {
	switch relation := content.RelatesTo; {
	case relation.GetAnnotationID() != "":
		reaction := channeltest.Reaction{Message: channels.MessageID(relation.EventID), Emoji: relation.Key}
		p.transcript.Record(func(a *channeltest.Activity) { a.Reactions = append(a.Reactions, reaction) })
	case content.NewContent != nil:
		p.transcript.RecordEdit(p.postOf(room, relation.EventID, *content.NewContent))
	default:
		p.transcript.RecordPost(p.postOf(room, sent, content))
	}
}

// postOf reads a message as a person would. Its buttons are what its legend says.
func (p *proxy) postOf(room channels.ChatID, sent id.EventID, content postContent) channeltest.Post {
	post := channeltest.Post{
		ID: channels.MessageID(sent), Chat: room,
		Thread: channels.ThreadID(content.RelatesTo.GetThreadParent()), ReplyTo: channels.MessageID(content.RelatesTo.GetNonFallbackReplyTo()),
		// Without a list of mentions, the words of the body decide who is notified.
		Pinged: content.Mentions == nil || content.Mentions.Room || len(content.Mentions.UserIDs) > 0 || strings.Contains(content.Body, "@room"),
	}
	words, legend, _ := strings.Cut(content.Body, legendStart)
	for choice := range strings.SplitSeq(legend, " · ") {
		if key, label, found := strings.Cut(choice, " "); found {
			post.Buttons = append(post.Buttons, channeltest.Button{Label: label, Data: key})
		}
	}
	if content.MsgType.IsMedia() {
		post.File = p.fileOf(content)
		return post
	}
	post.Text = strings.TrimSpace(words)
	markup, _, _ := strings.Cut(content.FormattedBody, "<br><br>"+legendStart)
	if post.Raw = cmp.Or(markup, post.Text); markup != "" {
		post.Text = visible(markup)
	}
	return post
}

func (p *proxy) fileOf(content postContent) *channeltest.File {
	file := &channeltest.File{Name: content.GetFileName(), Kind: channels.File}
	file.Content, _ = p.bot.DownloadBytes(context.Background(), content.URL.ParseOrIgnore()) // the test misses the content
	switch {
	case content.MsgType == event.MsgImage:
		file.Kind = channels.Image
	case content.MSC3245Voice != nil:
		file.Kind, file.Length = channels.Voice, time.Duration(content.GetInfo().Duration)*time.Millisecond
	}
	return file
}

// visible is the text of some HTML, in which a line breaks only at a tag or within code.
func visible(markup string) string {
	var text strings.Builder
	inCode := false
	for tokens := html.NewTokenizer(strings.NewReader(markup)); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); {
		case token.Type == html.TextToken && inCode:
			text.WriteString(token.Data)
		case token.Type == html.TextToken:
			text.WriteString(strings.ReplaceAll(token.Data, "\n", " "))
		case token.Data == "pre":
			inCode = token.Type == html.StartTagToken
			text.WriteString("\n")
		case token.Data == "br":
			text.WriteString("\n")
		}
	}
	return text.String()
}
