package slack

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"time"

	"roost/channels"
)

const transferTimeout = 10 * time.Minute

// file is an upload, a snippet, a canvas, an email or a link to another service.
type file struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Title       string `json:"title"`
	Mimetype    string `json:"mimetype"`
	Subtype     string `json:"subtype"`
	Mode        string `json:"mode"`
	Access      string `json:"file_access"`
	Size        int64  `json:"size"`
	External    bool   `json:"is_external"` // a link to Google Drive or the like
	URL         string `json:"url_private"`
	DownloadURL string `json:"url_private_download"`
}

// isPage reports a file whose content Slack serves as HTML.
func (f file) isPage() bool {
	return f.Mimetype == "text/html" || f.Mimetype == "application/vnd.slack-docs" // a canvas
}

func (f file) attachment() channels.Attachment {
	if f.Mode == "tombstone" || f.Mode == "hidden_by_limit" {
		return channels.Unreadable("file that Slack has deleted or hidden")
	}
	a := channels.Attachment{Kind: channels.File, Name: cmp.Or(f.Name, f.Title), Size: f.Size}
	media, _, _ := strings.Cut(f.Mimetype, "/")
	switch {
	case media == "image":
		a.Kind = channels.Image
	case media == "audio" || f.Subtype == "slack_audio": // a recorded clip may have a video's type
		a.Kind = channels.Voice
	case f.isPage() && !strings.Contains(strings.ToLower(a.Name), ".htm"): // a canvas or an email
		a.Name = cmp.Or(f.Title, f.Name) + ".html"
	}
	if !f.External {
		a.Ref = f.ID
	}
	return a
}

// describe completes a file from a channel shared with another company, whose events give only its id.
func (b *Bot) describe(ctx context.Context, f file) file {
	if f.Access != "check_file_info" {
		return f
	}
	info, err := b.fileInfo(ctx, f.ID)
	if err != nil {
		return f // Download tries again, and reports the failure
	}
	return info.file
}

// fileInfo is a file and the posts that hold it.
type fileInfo struct {
	file
	Shares struct {
		Public, Private map[channels.ChatID][]struct{ TS channels.MessageID }
	} `json:"shares"`
}

func (b *Bot) fileInfo(ctx context.Context, id string) (fileInfo, error) {
	body, err := b.raw.call(ctx, "files.info", url.Values{"file": {id}})
	if err != nil {
		return fileInfo{}, classify("files.info", err)
	}
	var answer struct {
		File fileInfo `json:"file"`
	}
	decodeLeniently(body, &answer)
	return answer.File, nil
}
