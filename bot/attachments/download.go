package attachments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"roost/agents/tools"
	"roost/agents/workspace"
	"roost/channels"
	"roost/internal/wait"
)

func (u *Unpacker) download(ctx context.Context, c *tools.Caller, attachment channels.Attachment, index int) (workspace.File, error) {
	name := fmt.Sprintf("%d-%d-%s", c.Item.ID, index+1, fileName(attachment))
	file := workspace.File{Folder: c.Folders.Private, Name: filepath.Join(Dir, name)}
	if attachment.Ref == "" {
		return file, errors.New("it is not a document, an image or speech")
	}
	if attachment.Size > maxAttachment {
		return file, errTooLarge
	}
	account := c.Item.ReplyTo.Account
	err := u.fetch(ctx, account, attachment, file)
	switch {
	case err == nil:
		return keep(ctx, c.Config.Home, file, c.Item.From.Role)
	case errors.Is(err, errTooLarge):
		return file, errTooLarge
	default:
		u.Log.Warn("could not download an attachment", "account", account, "error", err)
		return file, fmt.Errorf("%s would not hand it over", account.Platform)
	}
}

// fetch fills a file, in a few attempts if the failures are passing ones.
func (u *Unpacker) fetch(ctx context.Context, account channels.Account, attachment channels.Attachment, file workspace.File) error {
	const attempts = 4
	endpoint, enabled := u.Endpoints.Endpoint(account)
	if !enabled {
		return errors.New("the account is not enabled")
	}
	downloader, downloads := endpoint.Channel.(channels.Downloader)
	if !downloads {
		return errors.New("the platform has no downloads")
	}
	retries := wait.Backoff(500*time.Millisecond, 5*time.Second)
	for attempt := 1; ; attempt++ {
		err := file.Fill(func(w io.Writer) error { return downloader.Download(ctx, attachment, &cappedWriter{w, maxAttachment}) })
		if err == nil || errors.Is(err, errTooLarge) || attempt == attempts {
			return err
		}
		failure := channels.Classify(err)
		if failure.Kind == channels.Refused || failure.Kind == channels.Misconfigured {
			return err
		}
		if !channels.Pause(ctx, max(retries.NextBackOff(), failure.RetryAfter)) {
			return err
		}
	}
}

// fileName keeps of a sender's name for a file only what is safe in a path and in a command.
func fileName(attachment channels.Attachment) string {
	return workspace.SafeName(cmp.Or(attachment.Name, string(attachment.Kind)))
}

// cappedWriter refuses a download that turns out larger than it said.
type cappedWriter struct {
	to   io.Writer
	room int
}

func (w *cappedWriter) Write(p []byte) (int, error) {
	w.room -= len(p)
	if w.room < 0 {
		return 0, errTooLarge
	}
	return w.to.Write(p)
}
