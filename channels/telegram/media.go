package telegram

import (
	"cmp"
	"strings"

	"roost/channels"
)

func (m *media) attachments() []channels.Attachment {
	named := cmp.Or(m.Document, m.Audio, m.Video)
	switch {
	case len(m.Photo) > 0:
		return m.Photo[len(m.Photo)-1].attached(channels.Image, "photo.jpg")
	case m.Voice != nil:
		return m.Voice.attached(channels.Voice, "voice.ogg")
	case named != nil && strings.HasPrefix(named.MediaType, "image/"): // sent without compression
		return named.attached(channels.Image, named.Name)
	case named != nil:
		return named.attached(channels.File, named.Name)
	case bool(m.VideoNote || m.Sticker || m.Poll || m.Checklist || m.Contact || m.Dice || m.Game || m.Story || m.PaidMedia):
		return []channels.Attachment{{Kind: channels.Other}}
	}
	return nil
}

func (f *file) attached(kind channels.AttachmentKind, name string) []channels.Attachment {
	return []channels.Attachment{{Kind: kind, Name: name, Size: f.Size, Ref: f.ID}}
}

func (m *media) location() *channels.Location {
	if m.Location == nil {
		return nil
	}
	title := strings.Trim(m.Venue.Title+", "+m.Venue.Address, ", ")
	return &channels.Location{Latitude: m.Location.Latitude, Longitude: m.Location.Longitude, Title: title}
}
