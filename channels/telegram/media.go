package telegram

import (
	"cmp"
	"fmt"
	"strings"

	"roost/channels"
)

// media is what a message can hold besides its text. Quotes from other chats, polls, paid
// media and rich blocks have some of the same fields.
type media struct {
	Photo     []file `json:"photo"` // its sizes, smallest first
	LivePhoto *struct {
		file
		Photo []file `json:"photo"`
	} `json:"live_photo"`
	Voice     *file `json:"voice"`
	Document  *file `json:"document"`
	Animation *file `json:"animation"`
	Audio     *file `json:"audio"`
	Video     *file `json:"video"`
	VideoNote *file `json:"video_note"`
	PaidMedia *struct {
		Items []media `json:"paid_media"`
	} `json:"paid_media"`

	Location *location `json:"location"`
	Venue    *struct {
		Location location `json:"location"`
		Title    string   `json:"title"`
		Address  string   `json:"address"`
	} `json:"venue"`

	Sticker *struct {
		Emoji string `json:"emoji"`
	} `json:"sticker"`
	Dice *struct {
		Emoji string `json:"emoji"`
		Value int    `json:"value"`
	} `json:"dice"`
	Link            *link      `json:"link"`
	Story           *story     `json:"story"`
	Poll            *poll      `json:"poll"`
	Checklist       *checklist `json:"checklist"`
	Contact         *contact   `json:"contact"`
	Game            *game      `json:"game"`
	Invoice         *invoice   `json:"invoice"`
	Giveaway        *giveaway  `json:"giveaway"`
	GiveawayWinners *giveaway  `json:"giveaway_winners"`
}

type file struct {
	ID        string `json:"file_id"`
	Name      string `json:"file_name"`
	Size      int64  `json:"file_size"`
	MediaType string `json:"mime_type"`
	// Only music has these.
	Performer string `json:"performer"`
	Title     string `json:"title"`
}

type location struct {
	Latitude   float64 `json:"latitude"`
	Longitude  float64 `json:"longitude"`
	LivePeriod int     `json:"live_period"`
}

// story is all that a bot learns of one.
type story struct {
	Chat chat `json:"chat"`
}

func (r *reader) attach(a channels.Attachment) { r.attachments = append(r.attachments, a) }

// media attaches any file, and returns any words. A location is left to the caller.
func (r *reader) media(m *media) string {
	if attachment, ok := m.attachment(); ok {
		r.attach(attachment)
	}
	switch {
	case m.Audio != nil && m.Audio.Performer+m.Audio.Title != "":
		return "[Audio: " + joined(" – ", m.Audio.Performer, m.Audio.Title) + "]"
	case m.PaidMedia != nil:
		r.paidMedia(m.PaidMedia.Items)
	case m.Story != nil:
		r.attach(channels.Unreadable("story"))
	case m.Sticker != nil && m.Sticker.Emoji == "":
		r.attach(channels.Unreadable("sticker"))
	case m.Sticker != nil:
		return "[Sticker: " + m.Sticker.Emoji + "]"
	case m.Dice != nil:
		return fmt.Sprintf("[Dice: %s shows %d]", m.Dice.Emoji, m.Dice.Value)
	case m.Link != nil:
		return m.Link.URL
	case m.Poll != nil:
		return r.poll(m.Poll)
	case m.Checklist != nil:
		return m.Checklist.words()
	case m.Contact != nil:
		return m.Contact.words()
	case m.Game != nil:
		return m.Game.words()
	case m.Invoice != nil:
		return m.Invoice.words()
	case m.Giveaway != nil:
		return m.Giveaway.words()
	case m.GiveawayWinners != nil:
		return m.GiveawayWinners.words()
	}
	return ""
}

// paidMedia attaches the items that are unlocked. The rest are only blurred previews.
func (r *reader) paidMedia(items []media) {
	for i := range items {
		attachment, ok := items[i].attachment()
		if !ok {
			attachment = channels.Unreadable("paid media")
		}
		r.attach(attachment)
	}
}

// attachment returns the file that can be downloaded, if there is one.
func (m *media) attachment() (channels.Attachment, bool) {
	photo := m.Photo
	if len(photo) == 0 && m.LivePhoto != nil {
		photo = m.LivePhoto.Photo
	}
	switch {
	case len(photo) > 0:
		return photo[len(photo)-1].attached(channels.Image, "photo.jpg"), true
	case m.Voice != nil:
		return m.Voice.attached(channels.Voice, "voice.ogg"), true
	case m.Document != nil && strings.HasPrefix(m.Document.MediaType, "image/"): // sent without compression
		return m.Document.attached(channels.Image, "image"), true
	case m.Document != nil:
		return m.Document.attached(channels.File, "document"), true
	case m.Audio != nil:
		return m.Audio.attached(channels.File, "audio"), true
	case m.LivePhoto != nil:
		return m.LivePhoto.attached(channels.File, "video.mp4"), true
	}
	if video := cmp.Or(m.Video, m.VideoNote, m.Animation); video != nil {
		return video.attached(channels.File, "video.mp4"), true
	}
	return channels.Attachment{}, false
}

func (f *file) attached(kind channels.AttachmentKind, defaultName string) channels.Attachment {
	return channels.Attachment{Kind: kind, Name: cmp.Or(f.Name, defaultName), Size: f.Size, Ref: f.ID}
}

func (m *media) place() *channels.Location {
	at := m.Location
	title := ""
	switch {
	case m.Venue != nil:
		at = cmp.Or(at, &m.Venue.Location)
		title = joined(", ", m.Venue.Title, m.Venue.Address)
	case at == nil:
		return nil
	case at.LivePeriod > 0:
		title = "A live location, whose later moves are not reported"
	}
	return &channels.Location{Latitude: at.Latitude, Longitude: at.Longitude, Title: title}
}

// placeText is for a location within other content, where Message.Location cannot hold it.
func placeText(place *channels.Location) string {
	if place == nil {
		return ""
	}
	return joined(" ", fmt.Sprintf("[Location: %.6f, %.6f]", place.Latitude, place.Longitude), place.Title)
}
