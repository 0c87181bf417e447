package model

import (
	"encoding/base64"

	"roost/config"
	"roost/store"
)

// About what providers charge for a photo, and for the picture and text of a PDF's page.
const (
	imageWeight = 1100 * token
	pageWeight  = 2500 * token
)

func weighImage(image store.Image) weight {
	if image.IsPDF() {
		return weight(image.Pages) * pageWeight
	}
	return imageWeight
}

// ReadsPDFs reports whether a model is sent PDFs themselves. Every model gets their text.
func (p *Pool) ReadsPDFs(ref config.ModelRef) bool {
	id, _ := ref.Split()
	provider, known := p.providers[id]
	return known && provider.call(p.models.Describe(ref), &Request{}).readsPDFs()
}

func (c *call) readsPDFs() bool {
	switch {
	case c.api() == config.Completions, !c.model.MaySee():
		return false
	case c.model.Catalogued != nil:
		return c.model.Catalogued.PDFs
	default:
		return isClaude(c.model.ID) || gptVersion(c.model.ID) >= 500
	}
}

// visibleImages lists those of a message's images that have been loaded, less the PDFs that the model cannot read.
func (c *call) visibleImages(message store.Message) []store.Image {
	var images []store.Image
	for _, image := range message.Images {
		if image.Loaded() && (!image.IsPDF() || c.readsPDFs()) {
			images = append(images, image)
		}
	}
	return images
}

func dataURL(image store.Image) string {
	return "data:" + image.MIME + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}
