package slack

import (
	"context"
	"fmt"
	"io"
	"mime"
	"path"
	"slices"
	"time"

	slackapi "github.com/slack-go/slack"

	"roost/channels"
)

const (
	maxUpload = 1 << 30
	// Slack posts a file a moment after it has accepted the upload.
	shareChecks   = 4
	shareInterval = 500 * time.Millisecond
)

// Upload marks the file's caption with the Key, since such a post can carry no metadata.
func (b *Bot) Upload(ctx context.Context, out channels.Outgoing, upload channels.Upload) (channels.Uploaded, error) {
	size := upload.Content.Size()
	if size == 0 || size > maxUpload {
		err := fmt.Errorf("%s has %d bytes, and Slack takes files from 1 byte to %d GB", upload.Name, size, maxUpload>>30)
		return channels.Uploaded{}, channels.Refuse(err)
	}
	var uploaded channels.Uploaded
	err := b.postingTo(ctx, out.To, func(at channels.Address) error {
		earlier, err := b.earlierAttempt(ctx, at, out)
		if err != nil {
			return err
		}
		if earlier != nil && len(earlier.Files) > 0 {
			uploaded = channels.Uploaded{Message: channels.MessageID(earlier.TS), Attachment: earlier.Files[0].attachment()}
			return nil
		}
		id, err := b.transfer(ctx, at, out, upload)
		if err != nil {
			return err
		}
		sent := file{ID: id, Name: upload.Name, Size: size, Mimetype: mime.TypeByExtension(path.Ext(upload.Name))}
		uploaded = channels.Uploaded{Message: b.postHolding(ctx, id, at.Chat), Attachment: sent.attachment()}
		return nil
	})
	return uploaded, err
}

// transfer sends a file's content, has Slack post the file, and returns the file's id.
func (b *Bot) transfer(ctx context.Context, at channels.Address, out channels.Outgoing, upload channels.Upload) (string, error) {
	size := upload.Content.Size()
	slot, err := b.api.GetUploadURLExternalContext(ctx, slackapi.GetUploadURLExternalParameters{FileName: upload.Name, FileSize: int(size)})
	if err != nil {
		return "", classify("files.getUploadURLExternal", err)
	}
	err = b.uploads.UploadToURL(ctx, slackapi.UploadToURLParameters{
		UploadURL: slot.UploadURL, Filename: upload.Name, Reader: io.NewSectionReader(upload.Content, 0, size),
	})
	if err != nil {
		return "", fmt.Errorf("slack upload: %w", err) // the next attempt gets a new slot
	}
	caption := slackapi.NewSectionBlock(plainText(upload.Name), nil, nil, slackapi.SectionBlockOptionBlockID(out.Key))
	_, err = b.api.CompleteUploadExternalContext(ctx, slackapi.CompleteUploadExternalParameters{
		Files:           []slackapi.FileSummary{{ID: slot.FileID, Title: upload.Name}},
		Channel:         string(at.Chat),
		ThreadTimestamp: string(at.Thread),
		Blocks:          slackapi.Blocks{BlockSet: slices.Insert(buttonBlocks(out.Buttons), 0, slackapi.Block(caption))},
	})
	return slot.FileID, classify("files.completeUploadExternal", err)
}

// postHolding finds the post that holds an uploaded file. It gives "" if Slack does not say in time,
// since the upload has succeeded all the same.
func (b *Bot) postHolding(ctx context.Context, fileID string, chat channels.ChatID) channels.MessageID {
	for check := 1; ; check++ {
		info, err := b.fileInfo(ctx, fileID)
		if err != nil {
			return ""
		}
		if shares := slices.Concat(info.Shares.Public[chat], info.Shares.Private[chat]); len(shares) > 0 {
			return shares[0].TS
		}
		if check == shareChecks || !channels.Pause(ctx, shareInterval) {
			return ""
		}
	}
}
