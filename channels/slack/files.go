package slack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"

	"roost/channels"
)

const (
	maxUpload       = 1 << 30
	transferTimeout = 10 * time.Minute
)

type file struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Mimetype string `json:"mimetype"`
	Size     int    `json:"size"`
	External bool   `json:"is_external"` // a link to Google Drive or the like
}

func filesOf(listed []slackapi.File) (files []file) {
	for _, f := range listed {
		files = append(files, file{ID: f.ID, Name: f.Name, Mimetype: f.Mimetype, Size: f.Size, External: f.IsExternal})
	}
	return files
}

func (f file) attachment() channels.Attachment {
	a := channels.Attachment{Kind: channels.File, Name: f.Name, Size: int64(f.Size)}
	switch media, _, _ := strings.Cut(f.Mimetype, "/"); media {
	case "image":
		a.Kind = channels.Image
	case "audio":
		a.Kind = channels.Voice
	}
	if !f.External {
		a.Ref = f.ID
	}
	return a
}

// Download takes a file's id as its Ref. The library sends the token to no host but Slack's.
func (b *Bot) Download(ctx context.Context, attachment channels.Attachment, w io.Writer) error {
	info, _, _, err := b.api.GetFileInfoContext(ctx, attachment.Ref, 1, 1)
	if err != nil {
		return classify("files.info", err)
	}
	if info.IsExternal || info.URLPrivate == "" {
		return channels.Refuse(errors.New("slack download: Slack does not hold the file's content"))
	}
	err = b.transfers.GetFileContext(ctx, info.URLPrivate, w)
	if status, ok := errors.AsType[slackapi.StatusCodeError](err); ok && status.Code < http.StatusInternalServerError && status.Code != http.StatusTooManyRequests {
		// A redirect is among these: it leads to the sign-in page.
		return channels.Refuse(fmt.Errorf("slack download: the bot may not read the file: %w", err))
	}
	return classify("download", err)
}

// Upload marks the file's caption with the Key, since such a post can carry no metadata.
func (b *Bot) Upload(ctx context.Context, out channels.Outgoing, file channels.Upload) (channels.Uploaded, error) {
	return channels.Uploaded{}, b.upload(ctx, out, file)
}

func (b *Bot) upload(ctx context.Context, out channels.Outgoing, file channels.Upload) error {
	size := file.Content.Size()
	if size == 0 || size > maxUpload {
		return channels.Refuse(fmt.Errorf("%s has %d bytes, and Slack takes files from 1 byte to %d GB", file.Name, size, maxUpload>>30))
	}
	chat, sent, err := b.prepare(ctx, out)
	if sent != "" || err != nil {
		return err
	}
	slot, err := b.api.GetUploadURLExternalContext(ctx, slackapi.GetUploadURLExternalParameters{FileName: file.Name, FileSize: int(size)})
	if err != nil {
		return classify("files.getUploadURLExternal", err)
	}
	err = b.transfers.UploadToURL(ctx, slackapi.UploadToURLParameters{
		UploadURL: slot.UploadURL, Filename: file.Name, Reader: io.NewSectionReader(file.Content, 0, size),
	})
	if err != nil {
		return fmt.Errorf("slack upload: %w", err) // the next attempt gets a new slot
	}
	caption := slackapi.NewSectionBlock(plainText(file.Name), nil, nil, slackapi.SectionBlockOptionBlockID(out.Key))
	_, err = b.api.CompleteUploadExternalContext(ctx, slackapi.CompleteUploadExternalParameters{
		Files:           []slackapi.FileSummary{{ID: slot.FileID, Title: file.Name}},
		Channel:         string(chat),
		ThreadTimestamp: string(out.To.Thread),
		Blocks:          slackapi.Blocks{BlockSet: slices.Insert(buttonBlocks(out.Buttons), 0, slackapi.Block(caption))},
	})
	return classify("files.completeUploadExternal", err)
}
