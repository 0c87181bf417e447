package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"roost/agents/tools"
	"roost/agents/workspace"
	"roost/channels"
	"roost/internal/excerpt"
)

func (h host) download(ctx context.Context, c *tools.Caller, attachment channels.Attachment, index int) (workspace.File, error) {
	name := fmt.Sprintf("%d-%d-%s", c.Item.ID, index+1, fileName(attachment))
	file := workspace.File{Folder: c.Folders.Private, Name: filepath.Join(AttachmentsDir, name)}
	downloader, downloads := h.carrier(c.Item.ReplyTo.Account).channel.(channels.Downloader)
	switch {
	case attachment.Ref == "" || !downloads:
		return file, errors.New("it is not text, a PDF, an image or speech")
	case attachment.Size > maxAttachment:
		return file, errTooLarge
	}
	retries := newBackoff(500*time.Millisecond, 5*time.Second)
	for attempt := 1; ; attempt++ {
		err := file.Fill(func(w io.Writer) error { return downloader.Download(ctx, attachment, &cappedWriter{w, maxAttachment}) })
		switch failure := channels.Classify(err); {
		case err == nil:
			return file, nil
		case errors.Is(err, errTooLarge):
			return file, errTooLarge
		case failure.Kind >= channels.Refused || attempt == 4 || !channels.Pause(ctx, max(retries.NextBackOff(), failure.RetryAfter)):
			h.log.Warn("could not download an attachment", "account", c.Item.ReplyTo.Account, "error", err)
			return file, fmt.Errorf("%s would not hand it over", c.Item.ReplyTo.Platform)
		}
	}
}

// fileName keeps of a sender's name for a file only what is safe in a path and in a command.
func fileName(attachment channels.Attachment) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, cmp.Or(attachment.Name, string(attachment.Kind)))
	extension := excerpt.Clip(filepath.Ext(name), 16)
	return excerpt.Clip(strings.TrimSuffix(name, extension), 100) + extension
}

// cappedWriter refuses a download that turns out larger than it said.
type cappedWriter struct {
	to   io.Writer
	room int
}

func (w *cappedWriter) Write(p []byte) (int, error) {
	if w.room -= len(p); w.room < 0 {
		return 0, errTooLarge
	}
	return w.to.Write(p)
}
