package telegram

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"roost/channels"
)

const (
	maxUpload       = 50 << 20
	maxPhoto        = 10 << 20
	transferTimeout = 10 * time.Minute
)

// Download implements channels.Downloader. A Ref is a file_id, which does not expire.
func (b *Bot) Download(ctx context.Context, attachment channels.Attachment, w io.Writer) error {
	located, err := call[tgbotapi.File](ctx, b.api, "getFile", tgbotapi.Params{"file_id": attachment.Ref})
	if refusedFor(err, http.StatusBadRequest, "too big") {
		return channels.Refuse(errors.New("the file is over Telegram's limit of 20 MB for a bot's downloads"))
	}
	if err != nil {
		return err
	}
	return b.api.download(ctx, located.FilePath, w)
}

// Upload implements channels.Uploader. Like Send, it has no use for Key or MaybeSent.
func (b *Bot) Upload(ctx context.Context, out channels.Outgoing, file channels.Upload) (channels.Uploaded, error) {
	return channels.Uploaded{}, b.upload(ctx, out, file)
}

func (b *Bot) upload(ctx context.Context, out channels.Outgoing, file channels.Upload) error {
	size := file.Content.Size()
	if size > maxUpload {
		return channels.Refuse(fmt.Errorf("%s is over Telegram's limit of %d MB", file.Name, maxUpload>>20))
	}
	photo := size <= maxPhoto && slices.Contains([]string{".jpg", ".jpeg", ".png", ".webp"}, strings.ToLower(path.Ext(file.Name)))
	return b.deliver(out, func(params tgbotapi.Params) error {
		if photo {
			// One that is too tall or not what its name says can still go as a document.
			if err := b.api.upload(ctx, "sendPhoto", params, "photo", file); !refusedFor(err, http.StatusBadRequest, "photo", "image") {
				return err
			}
		}
		return b.api.upload(ctx, "sendDocument", params, "document", file)
	})
}

func (a *api) upload(ctx context.Context, method string, params tgbotapi.Params, field string, file channels.Upload) error {
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	content := tgbotapi.FileReader{Name: file.Name, Reader: io.NewSectionReader(file.Content, 0, file.Content.Size())}
	// The library may still be reading its parameters after an early answer.
	response, err := a.within(ctx).UploadFiles(method, maps.Clone(params), []tgbotapi.RequestFile{{Name: field, Data: content}})
	if refusal, ok := errors.AsType[*tgbotapi.Error](err); ok {
		refusal.Code = response.ErrorCode // which the library leaves out
	}
	if err != nil {
		return classify(method, err, a.library.Token)
	}
	return nil
}

// download follows no redirect, since the address holds the token.
func (a *api) download(ctx context.Context, filePath string, w io.Writer) error {
	const method = "download"
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, a.root+"/file/bot"+a.library.Token+"/"+filePath, nil)
	if err != nil {
		return classify(method, err, a.library.Token)
	}
	response, err := a.transport.RoundTrip(request)
	if err != nil {
		return classify(method, err, a.library.Token)
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusNotFound:
		return channels.Refuse(errors.New("the file is no longer on Telegram's server"))
	default:
		return classify(method, foreignStatus(response.StatusCode), a.library.Token)
	}
	if _, err := io.Copy(w, response.Body); err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	return nil
}
