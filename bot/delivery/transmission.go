package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"roost/bot/accounts"
	"roost/channels"
	"roost/store"
)

const (
	sendTimeout   = time.Minute
	uploadTimeout = 10 * time.Minute
	// stalePreview is the age past which a preview is replaced instead of edited:
	// the chat has moved on, and an edit notifies nobody.
	stalePreview = time.Minute
	// maxEditWait is the longest that an answer waits to be allowed its edit.
	maxEditWait = 3 * time.Second
)

// transmission is a reply on its way. Each call of step makes one request of the platform.
type transmission struct {
	reply  store.Reply
	to     channels.Address // the reply's address, less a thread that could not be started
	folder string           // of the copies of files
	// pacing bounds the waits before its requests, which may be cut short when a request may not.
	pacing context.Context

	parts     []channels.Part
	firstKey  string // if set, overrides the key of the first part
	maybeSent bool
	// asFile reports that the text has too many parts, so that a file is to follow the first.
	asFile bool
	// preview is the message that the first part takes the place of, until it has.
	preview *store.Preview
	// deletePreview is set once editing the preview has failed.
	deletePreview bool

	// diverted reports that a private answer is going to its reader's direct chat, since the group could not show it to them alone.
	diverted bool
	// bot is the endpoint's, as of the latest step.
	bot channels.UserID

	posted        []channels.MessageID
	threadRefusal error
	done          bool
}

// notice is a sentence about this transmission, for the same chat. Every call gives it the same key.
func (t *transmission) notice(text string) *transmission {
	return &transmission{
		reply: store.Reply{To: t.reply.To, Markdown: text, Tone: channels.Interim, Queued: t.reply.Queued},
		to:    t.to, pacing: t.pacing, firstKey: sendKey(t.reply.Queued, t.reply.ID, 0) + "-n", maybeSent: true,
	}
}

func (t *transmission) step(ctx context.Context, via *accounts.Endpoint) error {
	t.dropForeignIDs(via)
	switch {
	case t.reply.NewThread != "":
		return t.startThread(ctx, via.Channel)
	case t.reply.Reaction != "":
		return t.react(ctx, via.Channel)
	case t.reply.File != nil:
		return t.upload(ctx, via)
	default:
		return t.sendPart(ctx, via)
	}
}

func (t *transmission) sendPart(ctx context.Context, via *accounts.Endpoint) error {
	if t.parts == nil {
		t.render(via.Channel)
	}
	if t.fileIsDue() {
		return t.sendAsFile(ctx, via)
	}
	editor, edits := via.Channel.(channels.Editor)
	if t.reply.Sent > 0 || !edits {
		t.preview = nil
	}
	if t.reply.Sent >= len(t.parts) && t.preview == nil {
		t.done = true
		return nil
	}
	if err := via.Pacer.Wait(t.pacing, t.to); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	if t.preview != nil {
		return t.replacePreview(ctx, via.Channel, editor)
	}
	id, err := via.Channel.Send(ctx, t.outgoing())
	if err != nil {
		return err
	}
	t.arrived(id)
	return nil
}

// arrived moves on to the next part.
func (t *transmission) arrived(id channels.MessageID) {
	if id != "" {
		t.posted = append(t.posted, id)
	}
	t.reply.Sent++
	t.maybeSent = false
	t.preview = nil
	t.done = t.reply.Sent >= len(t.parts)
}

func (t *transmission) outgoing() channels.Outgoing {
	r := t.reply
	out := channels.Outgoing{
		To: t.to, Key: sendKey(r.Queued, r.ID, r.Sent), MaybeSent: t.maybeSent,
		Queued: r.Queued, Tone: r.Tone, Invocation: r.Invocation, Invoker: r.Invoker,
	}
	if r.Sent < len(t.parts) {
		out.Part = t.parts[r.Sent]
	}
	if r.Sent == 0 {
		out.ReplyTo = r.Quoting
		out.Key = cmp.Or(t.firstKey, out.Key)
	}
	if r.Sent == len(t.parts)-1 {
		out.Buttons = r.Buttons
	}
	return out
}

// replacePreview turns the preview into the first part, or takes it away so that the part is sent afresh.
func (t *transmission) replacePreview(ctx context.Context, channel channels.Channel, editor channels.Editor) error {
	switch {
	case t.preview.Message == "":
		return t.findPreview(ctx, channel)
	case t.deletePreview || len(t.parts) == 0 || time.Since(t.preview.At) > stalePreview:
		err := editor.Delete(ctx, t.to, t.preview.Message)
		if err != nil && !channels.FailedAs(err, channels.Refused) {
			return err
		}
		t.preview = nil
		return nil
	}
	err := editor.Edit(ctx, t.preview.Message, t.outgoing())
	if err == nil {
		t.arrived(t.preview.Message)
		return nil
	}
	if failure := channels.Classify(err); failure.Kind == channels.Refused || failure.RetryAfter > maxEditWait {
		t.deletePreview = true
		return nil
	}
	return err
}

// findPreview deals with a preview that may or may not have arrived. Sending under
// the preview's own key returns that message if it did, where the platform can tell.
func (t *transmission) findPreview(ctx context.Context, channel channels.Channel) error {
	if len(t.parts) == 0 {
		t.preview = nil
		return nil
	}
	out := t.outgoing()
	out.Key = previewKey(*t.preview)
	out.Queued = t.preview.At
	out.MaybeSent = true
	id, err := channel.Send(ctx, out)
	if err != nil {
		return err
	}
	t.preview.Message = id
	t.preview.At = time.Now()
	return nil
}

func (t *transmission) upload(ctx context.Context, via *accounts.Endpoint) error {
	file, err := os.Open(filepath.Join(t.folder, t.reply.File.Copy))
	if err != nil {
		return channels.Refuse(errors.New("its copy is gone"))
	}
	defer file.Close()
	content := io.NewSectionReader(file, 0, t.reply.File.Size)
	upload := channels.Upload{Name: t.reply.File.Name, Content: content}
	if sender, speaks := via.Channel.(channels.VoiceSender); speaks && t.reply.File.Voice {
		return t.sendVoice(ctx, via.Pacer, sender, upload)
	}
	id, err := t.sendFile(ctx, via, t.outgoing(), upload)
	if err != nil {
		return err
	}
	t.arrived(id)
	return nil
}

func (t *transmission) sendFile(ctx context.Context, via *accounts.Endpoint, out channels.Outgoing, file channels.Upload) (channels.MessageID, error) {
	uploader, uploads := via.Channel.(channels.Uploader)
	if !uploads {
		return "", channels.Refuse(fmt.Errorf("%s takes no files", out.To.Platform))
	}
	if err := via.Pacer.Wait(t.pacing, out.To); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, uploadTimeout)
	defer cancel()
	uploaded, err := uploader.Upload(ctx, out, file)
	return uploaded.Message, err
}

// react falls back to sending the emoji as a message, since the reaction may be the whole answer.
func (t *transmission) react(ctx context.Context, channel channels.Channel) error {
	if reactor, reacts := channel.(channels.Reactor); reacts {
		ctx, cancel := context.WithTimeout(ctx, sendTimeout)
		defer cancel()
		err := reactor.React(ctx, t.to, t.reply.Quoting, t.reply.Reaction)
		if err == nil {
			t.done = true
			return nil
		}
		// A missing scope for reactions does not keep the bot from writing.
		if !channels.FailedAs(err, channels.Refused) && !channels.FailedAs(err, channels.Misconfigured) {
			return err
		}
	}
	t.spellOutReaction()
	return nil
}

func (t *transmission) spellOutReaction() {
	t.reply.Markdown = t.reply.Reaction
	t.reply.Reaction = ""
}

// dropForeignIDs forgets the ids that stem from a bot which this one has replaced. They may now name other messages.
func (t *transmission) dropForeignIDs(via *accounts.Endpoint) {
	t.bot = via.Bot
	if t.preview != nil && !via.Knows(t.preview.Bot) {
		t.preview = nil
	}
	if via.Knows(t.reply.Bot) {
		return
	}
	t.reply.Quoting = ""
	if t.reply.Reaction != "" {
		t.spellOutReaction()
	}
}

func (t *transmission) startThread(ctx context.Context, channel channels.Channel) error {
	if starter, starts := channel.(channels.ThreadStarter); starts {
		ctx, cancel := context.WithTimeout(ctx, sendTimeout)
		defer cancel()
		chat := t.reply.To
		chat.Thread = ""
		err := starter.StartThread(ctx, chat, channels.MessageID(t.reply.To.Thread), t.reply.NewThread)
		if err != nil && !channels.FailedAs(err, channels.Refused) {
			return err
		}
		t.threadRefusal = err
	}
	t.done = true
	return nil
}

// sendKey includes the time, to keep keys apart across stores, whose ids all start at 1.
func sendKey(at time.Time, id store.Seq, part int) string {
	return strconv.FormatInt(at.UnixMilli(), 36) + "-" + strconv.FormatUint(uint64(id), 36) + "-" + strconv.FormatInt(int64(part), 36)
}

func previewKey(p store.Preview) string { return sendKey(p.At, p.Run, 0) }
