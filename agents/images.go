package agents

import (
	"io"
	"slices"

	"roost/channels"
	"roost/store"
)

// Images are sent again with every request, so only recent ones are.
const (
	imageMessages = 20
	imageBytes    = 16 << 20

	textCannotSee = "My model cannot see images, or not that one, so I go by the words alone."
)

// withImages returns the history with its recent images loaded, and reports whether there are any.
func (t *turn) withImages() (history []store.Message, found bool) {
	history, room := t.history, imageBytes
	for i := len(history) - 1; i >= max(0, len(history)-imageMessages) && t.session.Floor+store.Seq(i) >= t.session.ImageFloor; i-- {
		if len(history[i].Images) == 0 {
			continue
		}
		if !found {
			history, found = slices.Clone(history), true
		}
		history[i].Images = slices.Clone(history[i].Images)
		for j, image := range history[i].Images {
			if data := t.readImage(image, room); len(data) <= room {
				history[i].Images[j].Data, room = data, room-len(data)
			}
		}
	}
	return history, found
}

// readImage goes through the caller's folders, as a command may have swapped the file
// for a link. An image that is gone is left out; its message still names it.
func (t *turn) readImage(image store.Image, most int) []byte {
	located, err := t.caller.Folders.Locate(image.Path)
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

// closeEyes stops sending the images so far, and tells whoever has just sent one.
func (t *turn) closeEyes() error {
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

// Notice is a word to an item's sender ahead of the answer.
func Notice(item store.Item, text string) store.Reply {
	notice := store.ReplyTo(item, text)
	notice.Tone = channels.Interim
	return notice
}

func (t *turn) maySee() bool { return t.config.Models.Describe(t.modelChoice().Primary).MaySee() }
