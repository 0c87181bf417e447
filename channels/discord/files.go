package discord

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"path"
	"strings"
	"time"

	"roost/channels"
)

const (
	maxUpload       = 10 << 20 // what every server allows
	transferTimeout = 10 * time.Minute
)

// ref is a file's signed link, which expires, and where to get another: "LINK MESSAGE_PATH/FILE_ID".
func (m message) ref(f file) string {
	return fmt.Sprintf("%s %s/%s", f.URL, messagePath(channelPath(m.Channel), m.ID.String()), f.ID)
}

// Download implements channels.Downloader.
func (b *Bot) Download(ctx context.Context, attachment channels.Attachment, w io.Writer) error {
	link, source, ok := strings.Cut(attachment.Ref, " ")
	if !ok {
		return channels.Refuse(errors.New("this is no file that Discord can hand over"))
	}
	content, err := fetch(ctx, link)
	if channels.FailedAs(err, channels.Refused) {
		content, err = b.fetchAnew(ctx, source)
	}
	if err != nil {
		return err
	}
	defer content.Close()
	if _, err := io.Copy(w, content); err != nil {
		return fmt.Errorf("downloading from Discord: %w", err)
	}
	return nil
}

// fetchAnew reads a file's message again, which renews its links.
func (b *Bot) fetchAnew(ctx context.Context, source string) (io.ReadCloser, error) {
	m, err := get[message](ctx, b.rest, path.Dir(source))
	if err != nil {
		return nil, err
	}
	for _, f := range m.files() {
		if f.ID == path.Base(source) {
			return fetch(ctx, f.URL)
		}
	}
	return nil, channels.Refuse(errors.New("the file has been removed from its message"))
}

// fetch sends no token: the link's signature is all that the file server asks for.
func fetch(ctx context.Context, link string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return nil, channels.Refuse(fmt.Errorf("unusable link from Discord: %w", withoutURL(err)))
	}
	response, err := (&http.Client{Timeout: transferTimeout}).Do(request)
	if err != nil {
		return nil, fmt.Errorf("downloading from Discord: %w", withoutURL(err))
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	response.Body.Close()
	err = fmt.Errorf("downloading from Discord: %s", response.Status)
	if response.StatusCode == http.StatusForbidden || response.StatusCode == http.StatusNotFound {
		return nil, channels.Refuse(err)
	}
	return nil, err
}

// Upload implements channels.Uploader. Discord itself shows an image as one.
func (b *Bot) Upload(ctx context.Context, out channels.Outgoing, file channels.Upload) (channels.Uploaded, error) {
	return channels.Uploaded{}, b.upload(ctx, out, file)
}

func (b *Bot) upload(ctx context.Context, out channels.Outgoing, file channels.Upload) error {
	if file.Content.Size() > maxUpload {
		return channels.Refuse(fmt.Errorf("%s is over Discord's limit of %d MB", file.Name, maxUpload>>20))
	}
	_, err := b.create(ctx, out, func(path string, draft newMessage) (message, error) {
		body, err := formOf(draft, file)
		if err != nil {
			return message{}, fmt.Errorf("reading %s: %w", file.Name, err)
		}
		return call[message](ctx, b.rest, http.MethodPost, path, body)
	})
	return err
}

func formOf(draft newMessage, file channels.Upload) (payload, error) {
	encoded, err := json.Marshal(draft)
	if err != nil {
		return payload{}, err
	}
	var body bytes.Buffer
	body.Grow(int(file.Content.Size()) + len(encoded) + 1024)
	form := multipart.NewWriter(&body)
	_ = form.WriteField("payload_json", string(encoded)) // a buffer takes any write
	part, _ := form.CreateFormFile("files[0]", file.Name)
	_, err = io.Copy(part, io.NewSectionReader(file.Content, 0, file.Content.Size()))
	_ = form.Close()
	return payload{form.FormDataContentType(), body.Bytes(), transferTimeout}, err
}
