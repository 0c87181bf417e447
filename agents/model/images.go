package model

import (
	"encoding/base64"
	"slices"

	"roost/store"
)

// imageWeight is about what providers charge for a photo.
const imageWeight = 1100 * token

// parts is how a protocol spells the content of a message that has images.
type parts struct{ text, imageOpening, imageClosing string }

// content writes a message's text, together with those of its images that have been loaded.
func (b *body) content(message store.Message, spelling parts) {
	if !slices.ContainsFunc(message.Images, store.Image.Loaded) {
		put(b, `,"content":`, message.Text)
		return
	}
	put(b, `,"content":[{"type":"`+spelling.text+`","text":`, message.Text)
	b.WriteByte('}')
	for _, image := range message.Images {
		if image.Loaded() {
			b.WriteString("," + spelling.imageOpening + `"data:` + image.MIME + ";base64,")
			b.Grow(base64.StdEncoding.EncodedLen(len(image.Data)))
			b.Write(base64.StdEncoding.AppendEncode(b.AvailableBuffer(), image.Data))
			b.WriteString(`"` + spelling.imageClosing)
		}
	}
	b.WriteByte(']')
}
