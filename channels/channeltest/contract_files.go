package channeltest

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"regexp"
	"time"

	"roost/channels"
)

func fileClauses() []clause {
	return []clause{
		{"a document", downloads("please read this", report())},
		{"a web page is a document too", downloads("and this", File{Name: "page.html", Kind: channels.File, Content: []byte("<html>hi</html>")})},
		{"a photo", downloads("what is this?", picture())},
		{"a voice note", downloads("", File{Name: "voice.ogg", Kind: channels.Voice, Content: []byte("OggS hello")})},
		{"an album is one message", downloads("which is best?", picture(), picture(), picture())},
		{"a download stops at its writer's error", stopsDownload},
		{"a deleted file is refused", refusesGoneFile},
		{"uploads a document", uploads(report())},
		{"uploads an image", uploads(picture())},
		{"a false image goes as a document", uploads(File{Name: "not.png", Kind: channels.File, Content: []byte("words")})},
		{"an upload over the limit is refused", refusesHugeUpload},
		{"an upload's rate limit is throttled", throttlesUpload},
		{"an upload's lost response loses nothing", reuploads(LostResponse)},
		{"an upload that never arrived is resent", reuploads(Outage)},
	}
}

func report() File {
	return File{Name: `Q3 "报告".pdf`, Kind: channels.File, Content: bytes.Repeat([]byte("%PDF-\x00\xff"), 20_000)}
}

func picture() File {
	return File{Name: "owl.png", Kind: channels.Image, Content: []byte("\x89PNG\r\n\x1a\nan owl")}
}

func (c *trial) hearFiles(caption string, files ...File) []channels.Attachment {
	c.Helper()
	c.listen()
	u := direct(caption)
	u.Files = files
	attached := c.hear(u).Attachments
	if len(attached) != len(files) {
		c.Fatalf("attachments %+v, want %v", attached, files)
	}
	return attached
}

func (c *trial) download(a channels.Attachment, w io.Writer) error {
	return c.checked(able[channels.Downloader](c).Download(c.Context(), a, w))
}

func downloads(caption string, files ...File) func(*trial) {
	return func(c *trial) {
		if len(files) > 1 {
			c.needs(Albums)
		}
		for i := range files {
			files[i].Content = append(files[i].Content, byte(i)) // to tell an album's apart
		}
		for i, a := range c.hearFiles(caption, files...) {
			want := files[i]
			if a.Kind != want.Kind || a.Size != int64(len(want.Content)) || a.Name == "" || a.Kind == channels.File && a.Name != want.Name {
				c.Errorf("attachment %+v, want %v", a, want)
			}
			c.checkSecrets(errors.New(a.Ref))
			var content bytes.Buffer
			if err := c.download(a, &content); err != nil || !bytes.Equal(content.Bytes(), want.Content) {
				c.Errorf("downloaded %d bytes that are not %v: %v", content.Len(), want, err)
			}
		}
	}
}

func stopsDownload(c *trial) {
	full := errors.New("no room")
	r, w := io.Pipe()
	r.CloseWithError(full)
	if err := c.download(c.hearFiles("large", report())[0], w); !errors.Is(err, full) {
		c.Errorf("Download = %v, want the writer's error", err)
	}
}

func refusesGoneFile(c *trial) {
	gone := report()
	gone.Gone = true
	for _, a := range append(c.hearFiles("oops", gone), channels.Attachment{Kind: channels.Other}) {
		var content bytes.Buffer
		c.failsAs(channels.Refused, c.download(a, &content))
		if content.Len() > 0 {
			c.Errorf("wrote %q for %+v", &content, a)
		}
	}
}

// parcel is an upload's Outgoing, in answer to a message in a thread.
func (c *trial) parcel() channels.Outgoing {
	at, id := c.service.Say(inThread("send it over"))
	out := c.queue(at, "unused")[0]
	out.Part, out.ReplyTo = channels.Part{}, id
	return out
}

func uploadOf(f File) channels.Upload {
	return channels.Upload{Name: f.Name, Content: io.NewSectionReader(bytes.NewReader(f.Content), 0, int64(len(f.Content)))}
}

func (c *trial) upload(out channels.Outgoing, file channels.Upload) error {
	_, err := able[channels.Uploader](c).Upload(c.Context(), out, file)
	return c.checked(err)
}

// uploaded checks that out's thread holds so many copies of a file, and nothing else.
func (c *trial) uploaded(out channels.Outgoing, file File, copies int) {
	c.Helper()
	posts := c.service.Transcript().Now().Posts
	if len(posts) != copies {
		c.Errorf("want %d copies, got %+v", copies, posts)
	}
	for _, post := range posts {
		misquoted := quotes(out.To) && post.ReplyTo != out.ReplyTo
		if !reflect.DeepEqual(post.File, &file) || post.Chat != out.To.Chat || post.Thread != out.To.Thread || post.Pinged || misquoted || len(post.Buttons) != len(out.Buttons) {
			c.Errorf("%v for %#v became %+v", file, out, post)
		}
	}
}

func uploads(file File) func(*trial) {
	return func(c *trial) {
		out := c.parcel()
		out.Buttons = []channels.Button{{Label: "Again", Command: "/retry"}}
		if err := c.upload(out, uploadOf(file)); err != nil {
			c.Fatalf("Upload: %v", err)
		}
		c.uploaded(out, file, 1)
	}
}

func refusesHugeUpload(c *trial) {
	huge := channels.Upload{Name: "huge.bin", Content: io.NewSectionReader(bytes.NewReader(nil), 0, 2<<30)}
	if failure := c.failsAs(channels.Refused, c.upload(c.parcel(), huge)); !regexp.MustCompile(`\d [MG]B`).MatchString(failure.Error()) {
		c.Errorf("%q does not state the limit", failure.Err)
	}
}

func throttlesUpload(c *trial) {
	c.service.FailSends(Fault{Kind: RateLimit, RetryAfter: 7 * time.Second})
	if failure := c.failsAs(channels.Throttled, c.upload(c.parcel(), uploadOf(picture()))); failure.RetryAfter != 7*time.Second {
		c.Errorf("asked to wait %v", failure.RetryAfter)
	}
}

// reuploads sends the same file once beforehand, which must not be taken for the attempt in doubt.
func reuploads(fault FaultKind) func(*trial) {
	return func(c *trial) {
		out, file := c.parcel(), uploadOf(report())
		if err := c.upload(out, file); err != nil {
			c.Fatalf("Upload: %v", err)
		}
		out.Key += "-again"
		c.service.FailSends(Fault{Kind: fault})
		c.failsAs(channels.Transient, c.upload(out, file))
		out.MaybeSent = true
		if err := c.upload(out, file); err != nil {
			c.Fatalf("Upload: %v", err)
		}
		copies := 2
		if fault == LostResponse && c.repeats {
			copies++
		}
		c.uploaded(out, report(), copies)
	}
}
