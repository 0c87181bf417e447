package agents

import (
	"io"
	"slices"

	"roost/agents/workspace"
	"roost/store"
)

// Images are sent again with every request, so only recent ones are.
const (
	imageMessages = 20
	imageBytes    = 16 << 20

	// MaxPDFPages is how many pages of PDFs a model is shown at once. Each costs about as much as two photos.
	MaxPDFPages = 20

	textCannotSee = "My model cannot see images, or not that one, so I go by the words alone."
	// textImagesLeftOut keeps the model from describing what it has not seen.
	textImagesLeftOut = "[The pictures or pages of this message are left out, because your model does not take them.]"
)

// withImages returns the history with its recent images loaded, and reports whether there are any.
// history starts at the session's floor, and is not changed.
func withImages(history []store.Message, session store.Session, folders workspace.Folders, readsPDFs func() bool) ([]store.Message, bool) {
	found := false
	cloned := false
	room := imageBytes
	pagesLeft := MaxPDFPages
	// Leaving an image out voids the provider's cache from there on, so the limit moves in steps.
	oldest := max(0, len(history)-imageMessages) / imageMessages * imageMessages
	for i := len(history) - 1; i >= oldest; i-- {
		if len(history[i].Images) == 0 {
			continue
		}
		if !cloned {
			cloned = true
			history = slices.Clone(history)
		}
		if session.Floor+store.Seq(i) < session.ImageFloor {
			history[i] = withoutImages(history[i])
			continue
		}
		history[i].Images = slices.Clone(history[i].Images)
		for j, image := range history[i].Images {
			if image.IsPDF() && (image.Pages > pagesLeft || !readsPDFs()) {
				continue // the message has its text
			}
			found = true
			pagesLeft -= image.Pages
			if data := readImage(folders, image, room); len(data) <= room {
				history[i].Images[j].Data = data
				room -= len(data)
			}
		}
	}
	return history, found
}

// withoutImages is a message that says that its images are left out, if it has any.
func withoutImages(message store.Message) store.Message {
	if len(message.Images) > 0 {
		message.Text = paragraphs(textImagesLeftOut, message.Text)
		message.Images = nil
	}
	return message
}

// readImage goes through the caller's folders, as a command may have swapped the file
// for a link. An image that is gone is left out; its message still names it.
func readImage(folders workspace.Folders, image store.Image, most int) []byte {
	located, err := folders.Locate(image.Path)
	if err != nil {
		return nil
	}
	file, _, err := located.Open()
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, int64(most)+1))
	return data
}

// dropImages stops sending the images so far, and tells whoever has just sent one.
func (t *turn) dropImages() error {
	floor := t.session.Floor + store.Seq(len(t.history))
	return t.save(func(tx *store.Tx) error {
		if i := slices.IndexFunc(t.Items, func(item store.Item) bool { return len(item.Images) > 0 }); i >= 0 {
			if err := tx.Post(Notice(t.Items[i], textCannotSee)); err != nil {
				return err
			}
		}
		return tx.EditSession(t.Run.Session, func(s *store.Session) { s.ImageFloor = floor })
	})
}
