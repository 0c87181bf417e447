package delivery

import (
	"context"
	"io"
	"strings"

	"roost/bot/accounts"
	"roost/channels"
)

// A text of more than maxPosts parts goes as its first part, a file with all of it, and a closing
// line that has the reply's buttons. If the file cannot be sent, the other parts are sent after all.
// The file counts as all the parts, so the reply's progress alone says where to go on after a restart.

const (
	maxPosts     = 10
	longFileName = "answer.md"
	longClosing  = "That is too long for a chat, so I have sent its opening here and all of it as `" + longFileName + "`."
)

// render splits the reply into parts, and decides whether a file takes the place of most of them.
func (t *transmission) render(channel channels.Channel) {
	t.parts = channel.Render(t.reply.Markdown)
	_, uploads := channel.(channels.Uploader)
	// The whole group would see a file, where only one person is to see the reply.
	private := t.reply.Invocation != "" && !t.to.Direct()
	t.asFile = len(t.parts) > maxPosts && uploads && !private
	if t.asFile && t.reply.Sent == len(t.parts) {
		t.addClosing(channel)
	}
}

func (t *transmission) fileIsDue() bool { return t.asFile && t.reply.Sent > 0 }

func (t *transmission) sendAsFile(ctx context.Context, via *accounts.Endpoint) error {
	r := t.reply
	out := channels.Outgoing{To: t.to, Key: sendKey(r.Queued, r.ID, 0) + "-f", MaybeSent: t.maybeSent, Queued: r.Queued, Tone: r.Tone}
	content := io.NewSectionReader(strings.NewReader(r.Markdown), 0, int64(len(r.Markdown)))
	id, err := t.sendFile(ctx, via, out, channels.Upload{Name: longFileName, Content: content})
	if channels.FailedAs(err, channels.Misconfigured) {
		return channels.Refuse(err) // a missing scope for files does not keep the bot from writing
	}
	if err != nil {
		return err
	}
	t.reply.Sent = len(t.parts) - 1
	t.addClosing(via.Channel)
	t.arrived(id)
	return nil
}

func (t *transmission) addClosing(channel channels.Channel) {
	t.asFile = false
	t.parts = append(t.parts, channel.Render(longClosing)...)
}
