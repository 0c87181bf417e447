package agents

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"roost/agents/workspace"
	"roost/store"
)

// Images are sent again with every request, so only recent ones are.
const (
	imageMessages = 20
	imageBytes    = 16 << 20
	maxImages     = 50

	// MaxPDFPages is how many pages of PDFs a model is shown at once. Each costs about as much as two photos.
	MaxPDFPages = 20

	textCannotSee = "My model cannot see images, or not that one, so I go by the words alone."
	// textImagesLeftOut keeps the model from describing what it has not seen.
	textImagesLeftOut = "[The pictures or pages of this message are left out, because your model does not take them.]"
	textImagesExpired = "[The pictures or pages of this message are no longer shown. Read their files if you need to see them again.]"
)

// withImages returns the history with its recent images ready to be sent, and reports whether there are any.
// A message says which of its images are not sent. history starts at the session's floor, and is not changed.
func withImages(history []store.Message, session store.Session, folders workspace.Folders, readsPDFs func() bool) ([]store.Message, bool) {
	if !slices.ContainsFunc(history, func(message store.Message) bool { return len(message.Images) > 0 }) {
		return history, false
	}
	history = slices.Clone(history)
	loader := imageLoader{folders: folders, readsPDFs: readsPDFs}
	// Leaving an image out voids the provider's cache from there on, so the limit moves in steps.
	oldest := max(0, len(history)-imageMessages) / imageMessages * imageMessages
	for i, message := range slices.Backward(history) {
		switch {
		case len(message.Images) == 0:
		case session.Floor+store.Seq(i) < session.ImageFloor:
			history[i] = withoutImages(message)
		case i < oldest:
			history[i].Text = paragraphs(textImagesExpired, message.Text)
		default:
			history[i] = loader.load(message)
		}
	}
	return history, loader.count > 0
}

// imageLoader shares out one request's room for images.
type imageLoader struct {
	folders   workspace.Folders
	readsPDFs func() bool
	// What the images so far have taken.
	count, pages int
	bytes        int64
}

// load readies as many of a message's images as there is room for, and has the message name the others.
func (l *imageLoader) load(message store.Message) store.Message {
	var shown []store.Image
	var notes []string
	for _, image := range message.Images {
		image, whyNot := l.admit(image)
		if whyNot == "" {
			shown = append(shown, image)
		} else {
			notes = append(notes, fmt.Sprintf("[You are not shown %s: %s.]", image.Path, whyNot))
		}
	}
	message.Images = shown
	message.Text = paragraphs(strings.Join(notes, "\n"), message.Text)
	return message
}

// admit goes through the caller's folders, as a command may have swapped the file for a link.
func (l *imageLoader) admit(image store.Image) (_ store.Image, whyNot string) {
	if image.IsPDF() && !l.readsPDFs() {
		return image, "your model takes only the text of a PDF"
	}
	file, err := l.folders.Locate(image.Path)
	if err != nil {
		return image, "it is outside your folders"
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return image, "the file is gone"
	}
	if l.count == maxImages || l.pages+image.Pages > MaxPDFPages || l.bytes+info.Size() > imageBytes {
		return image, "one request has no room for so many pictures and pages. Read the file if you need it"
	}
	l.count++
	l.pages += image.Pages
	l.bytes += info.Size()
	image.Size = info.Size()
	image.Open = func() (io.ReadCloser, error) {
		content, _, err := file.Open()
		return content, err
	}
	return image, ""
}

// withoutImages is a message that says that its images are left out, if it has any.
func withoutImages(message store.Message) store.Message {
	if len(message.Images) > 0 {
		message.Text = paragraphs(textImagesLeftOut, message.Text)
		message.Images = nil
	}
	return message
}

// dropImages stops sending the images so far, and tells whoever has just sent one.
func (j *journal) dropImages() error {
	floor := j.session.Floor + store.Seq(len(j.history))
	return j.save(func(tx *store.Tx) error {
		if i := slices.IndexFunc(j.Items, func(item store.Item) bool { return len(item.Images) > 0 }); i >= 0 {
			if err := tx.Post(Notice(j.Items[i], textCannotSee)); err != nil {
				return err
			}
		}
		return tx.EditSession(j.Run.Session, func(s *store.Session) { s.ImageFloor = floor })
	})
}
