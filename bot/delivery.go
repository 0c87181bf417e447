package bot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"roost/channels"
	"roost/store"
)

const (
	sendTimeout   = time.Minute
	uploadTimeout = 10 * time.Minute
	// stalePreview is the age past which a preview is replaced instead of edited:
	// the chat has moved on, and an edit notifies nobody.
	stalePreview = time.Minute
	// patientEdit is the longest that an answer waits to be allowed its edit.
	patientEdit = 3 * time.Second
)

var errNoAccount = errors.New("the account is not in the config, or is not enabled")

// delivery is a reply on its way. Each call of step makes one request of the platform.
type delivery struct {
	store.Reply
	folder    string // of enclosures
	parts     []channels.Part
	maybeSent bool
	// preview is what the first part takes the place of, until it has.
	preview *store.Preview
	replace bool
	done    bool
}

func (d *delivery) step(ctx context.Context, via carrier) error {
	if via.channel == nil {
		return &channels.Failure{Kind: channels.Misconfigured, Err: errNoAccount}
	}
	if d.parts == nil {
		d.parts = via.channel.Render(d.Markdown)
	}
	editor, edits := via.channel.(channels.Editor)
	if d.Sent > 0 || !edits {
		d.preview = nil
	}
	if d.done = d.Sent >= len(d.parts) && d.preview == nil && d.File == nil; d.done {
		return nil
	}
	if err := via.await(ctx, d.To); err != nil {
		return err
	}
	if d.File != nil {
		return d.upload(ctx, via.channel)
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	if d.preview != nil {
		return d.finishPreview(ctx, via.channel, editor)
	}
	_, err := via.channel.Send(ctx, d.outgoing())
	return d.count(err)
}

func (d *delivery) count(err error) error {
	if err == nil {
		d.Sent, d.maybeSent, d.preview = d.Sent+1, false, nil
		d.done = d.Sent >= len(d.parts)
	}
	return err
}

func (d *delivery) outgoing() channels.Outgoing {
	out := channels.Outgoing{To: d.To, Key: sendKey(d.Queued, d.ID, d.Sent), MaybeSent: d.maybeSent, Queued: d.Queued, Tone: d.Tone}
	if d.Sent < len(d.parts) {
		out.Part = d.parts[d.Sent]
	}
	if d.Sent == 0 {
		out.ReplyTo = d.Quoting
	}
	if d.Sent == len(d.parts)-1 {
		out.Buttons = d.Buttons
	}
	return out
}

// finishPreview turns the preview into the first part, or takes it away so that the part is sent afresh.
func (d *delivery) finishPreview(ctx context.Context, channel outlet, editor channels.Editor) (err error) {
	preview, out := d.preview, d.outgoing()
	switch {
	case preview.Message == "" && len(d.parts) == 0:
		d.preview = nil
	case preview.Message == "":
		// Sending under the preview's own key finds it, if it arrived and the platform can tell.
		out.Key, out.Queued, out.MaybeSent = previewKey(*preview), preview.At, true
		preview.Message, err = channel.Send(ctx, out)
		preview.At = time.Now()
	case d.replace || len(d.parts) == 0 || time.Since(preview.At) > stalePreview:
		if err = editor.Delete(ctx, d.To, preview.Message); err == nil || channels.FailedAs(err, channels.Refused) {
			d.preview, err = nil, nil
		}
	default:
		err = d.count(editor.Edit(ctx, preview.Message, out))
		if failure := channels.Classify(err); err != nil && (failure.Kind == channels.Refused || failure.RetryAfter > patientEdit) {
			d.replace, err = true, nil
		}
	}
	return err
}

func (d *delivery) upload(ctx context.Context, channel outlet) error {
	uploader, uploads := channel.(channels.Uploader)
	if !uploads {
		return channels.Refuse(fmt.Errorf("%s takes no files", d.To.Platform))
	}
	file, err := os.Open(filepath.Join(d.folder, d.File.Copy))
	if err != nil {
		return channels.Refuse(errors.New("its copy is gone"))
	}
	defer file.Close()
	ctx, cancel := context.WithTimeout(ctx, uploadTimeout)
	defer cancel()
	_, err = uploader.Upload(ctx, d.outgoing(), channels.Upload{Name: d.File.Name, Content: io.NewSectionReader(file, 0, d.File.Size)})
	return d.count(err)
}

// sendKey includes the time, to keep keys apart across stores, whose ids all start at 1.
func sendKey(at time.Time, id store.Seq, part int) string {
	return strconv.FormatInt(at.UnixMilli(), 36) + "-" + strconv.FormatUint(uint64(id), 36) + "-" + strconv.FormatInt(int64(part), 36)
}
