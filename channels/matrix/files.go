package matrix

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"mime"
	"net/http"
	"path"
	"strings"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/crypto/attachment"
	"maunium.net/go/mautrix/event"

	"roost/channels"
	"roost/internal/audio"
)

const anyBytes = "application/octet-stream"

// Download implements channels.Downloader.
func (b *Bot) Download(ctx context.Context, a channels.Attachment, w io.Writer) error {
	var ref fileRef
	_ = json.Unmarshal([]byte(a.Ref), &ref) // what is no reference has no address
	if ref.File != nil {
		ref.URL = ref.File.URL
		if err := ref.File.PrepareForDecryption(); err != nil {
			return channels.Refuse(fmt.Errorf("its key is damaged: %w", err))
		}
	}
	uri, err := ref.URL.Parse()
	if err != nil || !uri.IsValid() {
		return channels.Refuse(errors.New("it has no address at a homeserver"))
	}
	return b.do(ctx, func(s *session) error {
		_, response, err := s.client.MakeFullRequestWithResp(ctx, mautrix.FullRequest{ //nolint:bodyclose // closing body closes it
			Method: http.MethodGet, URL: s.client.BuildClientURL("v1", "media", "download", uri.Homeserver, uri.FileID),
			DontReadResponse: true, Client: s.patient,
		})
		if err != nil {
			return err
		}
		body := response.Body
		if ref.File != nil {
			body = ref.File.DecryptStream(body)
		}
		_, err = io.Copy(w, body)
		if closeErr := body.Close(); err == nil && errors.Is(closeErr, attachment.ErrHashMismatch) {
			return channels.Refuse(errors.New("it is not the file that was sent"))
		}
		return err
	})
}

// Upload implements channels.Uploader.
func (b *Bot) Upload(ctx context.Context, out channels.Outgoing, file channels.Upload) (channels.Uploaded, error) {
	start := make([]byte, 512)
	n, _ := file.Content.ReadAt(start, 0) // a file that cannot be read fails its upload
	var c content
	c.MsgType, c.Details.MediaType = event.MsgFile, http.DetectContentType(start[:n])
	if strings.HasPrefix(c.Details.MediaType, "image/") {
		// Apps leave room for an image whose size they know.
		size, _, _ := image.DecodeConfig(io.NewSectionReader(file.Content, 0, file.Content.Size()))
		c.MsgType, c.Details.Width, c.Details.Height = event.MsgImage, size.Width, size.Height
	} else {
		c.Details.MediaType = cmp.Or(mime.TypeByExtension(path.Ext(file.Name)), c.Details.MediaType)
	}
	return b.sendFile(ctx, out, file, c)
}

// SendVoice implements channels.VoiceSender. It takes only Opus, which is what all apps play.
func (b *Bot) SendVoice(ctx context.Context, out channels.Outgoing, file channels.Upload) (channels.Uploaded, error) {
	recording := audio.Inspect(file.Content)
	if recording.Format != audio.Opus {
		return channels.Uploaded{}, channels.Refuse(errors.New("a voice message on Matrix must be Opus"))
	}
	sound := &event.MSC1767Audio{Duration: int(recording.Duration.Milliseconds())}
	for _, level := range recording.Waveform {
		sound.Waveform = append(sound.Waveform, 4*int(level)) // from 0 to 1024
	}
	var c content
	c.MsgType, c.Details = event.MsgAudio, fileDetails{MediaType: "audio/ogg", Milliseconds: sound.Duration}
	c.MSC1767Audio, c.MSC3245Voice = sound, &event.MSC3245Voice{}
	return b.sendFile(ctx, out, file, c)
}

// sendFile posts a file that c describes.
func (b *Bot) sendFile(ctx context.Context, out channels.Outgoing, file channels.Upload, c content) (uploaded channels.Uploaded, err error) {
	c.Body, c.FileName, c.Details.Size = file.Name, file.Name, file.Content.Size()
	err = b.do(ctx, func(s *session) error {
		posted, err := s.post(ctx, out, func(r *room) (content, error) {
			ref, err := s.upload(ctx, r, file, c.Details.MediaType)
			c.URL, c.File = ref.URL, ref.File
			return c, err
		})
		uploaded = channels.Uploaded{Message: channels.MessageID(posted), Attachment: attachmentOf(c)}
		return err
	})
	return uploaded, err
}

// upload streams a file to the homeserver. For an encrypted room it hides the content, the name and the type.
func (s *session) upload(ctx context.Context, r *room, file channels.Upload, mediaType string) (fileRef, error) {
	size := file.Content.Size()
	// A homeserver that states no limit refuses the upload itself.
	if limits, err := s.client.GetMediaConfig(ctx); err == nil && limits.UploadSize > 0 && size > limits.UploadSize {
		return fileRef{}, channels.Refuse(fmt.Errorf("the homeserver takes files of at most %.3g MB", float64(limits.UploadSize)/(1<<20)))
	}
	request := mautrix.ReqUploadMedia{
		Content: io.NewSectionReader(file.Content, 0, size), ContentLength: size, ContentType: mediaType, FileName: file.Name, Client: s.patient,
	}
	var key *attachment.EncryptedFile
	var sealing io.ReadCloser
	if r.encryption != nil {
		key = attachment.NewEncryptedFile()
		sealing = key.EncryptStream(request.Content)
		request.Content, request.ContentType, request.FileName = sealing, anyBytes, ""
	}
	if size == 0 { // the library would send this without a length, which homeservers refuse
		request.Content, request.ContentBytes = nil, []byte{}
	}
	stored, err := s.client.UploadMedia(ctx, request)
	if err != nil {
		return fileRef{}, err
	}
	if key == nil {
		return fileRef{URL: stored.ContentURI.CUString()}, nil
	}
	err = sealing.Close() // which gives the key its hash
	return fileRef{File: &event.EncryptedFileInfo{EncryptedFile: *key, URL: stored.ContentURI.CUString()}}, err
}
