package matrix

import (
	"cmp"
	"encoding/json"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"roost/channels"
)

// stampField is the name of content.Stamp in JSON.
const stampField = "roost.post"

// content is that of a message, in or out.
type content struct {
	event.MessageEventContent
	// Replacement hides the embedded NewContent, so that an edit can carry a stamp.
	Replacement *content `json:"m.new_content,omitempty"`
	Stamp       stamp    `json:"roost.post,omitzero"`
	Place       place    `json:"org.matrix.msc3488.location,omitzero"`
	// Fallback is a poll in words.
	Fallback string `json:"org.matrix.msc1767.text,omitempty"`
	// Details hides the embedded Info, whose own decoder would give up on the whole message at one odd field.
	Details fileDetails `json:"info,omitzero"`
}

// stamp marks a post as a Roost bot's. Apps keep it when they forward the post.
type stamp struct {
	By id.UserID `json:"by"`
	// Key is that of channels.Outgoing.
	Key     string   `json:"key,omitempty"`
	Buttons []button `json:"buttons,omitempty"`
}

type fileDetails struct {
	MediaType    string `json:"mimetype,omitempty"`
	Size         int64  `json:"size"`
	Width        int    `json:"w,omitempty"`
	Height       int    `json:"h,omitempty"`
	Milliseconds int    `json:"duration,omitempty"`
}

type place struct {
	Description string `json:"description"`
}

// byBot reports a program's post. Other programs write notices; Roost does not, since those notify nobody.
func (c *content) byBot(sender id.UserID) bool {
	return c.MsgType == event.MsgNotice || c.Stamp.By == sender
}

// isPost reports an event that people see as a message.
func isPost(evt *event.Event) bool {
	return evt.Type == event.EventMessage || evt.Type == event.EventSticker || strings.HasSuffix(evt.Type.Type, ".poll.start")
}

// envelope is a message with all but its content.
func (r *room) envelope(evt *event.Event, relation *event.RelatesTo) channels.Message {
	m := channels.Message{
		Address: r.address(relation), ID: channels.MessageID(evt.ID), Sender: r.sender(evt.Sender), Sent: time.UnixMilli(evt.Timestamp),
	}
	if !r.direct {
		m.ChatTitle = r.name
	}
	return m
}

func skipped(m channels.Message, reason string) channels.Message {
	m.Kind, m.Reason = channels.Skipped, reason
	return m
}

// message is a post, without what would take a request to find out.
func (r *room) message(evt *event.Event, c content, me id.UserID) channels.Message {
	m := r.envelope(evt, c.RelatesTo)
	if c.RelatesTo.GetReplyTo() != "" { // older apps start a reply with a copy of what it quotes
		c.Body, c.FormattedBody = event.TrimReplyFallbackText(c.Body), event.TrimReplyFallbackHTML(c.FormattedBody)
	}
	c.Body = cmp.Or(c.Body, c.Fallback)
	switch {
	case c.MsgType.IsMedia() || evt.Type == event.EventSticker:
		m.Text, m.Attachments = c.GetCaption(), []channels.Attachment{attachmentOf(c)}
	case c.MsgType == event.MsgLocation && locationOf(c) != nil:
		m.Location = locationOf(c)
	case c.MsgType == event.MsgEmote:
		m.Text = "* " + m.Sender.Name + " " + c.Body
	case c.Body == "":
		m.Attachments = []channels.Attachment{channels.Unreadable("message")}
	default: // the body of a kind that is not known stands in for it
		m.Text = c.Body
	}
	if c.Stamp.By != "" && c.Stamp.By != evt.Sender {
		m.ForwardedFrom = r.sender(c.Stamp.By).Name
	}
	if m.Addressed = c.mentions(me); m.Addressed {
		m.Text = cutMention(m.Text, me, r.sender(me).Name)
	}
	return m
}

// mentions goes by the list that newer apps send, and by the text only if there is none.
func (c *content) mentions(user id.UserID) bool {
	if _, typed := cutName(c.Body, string(user)); typed { // an id that was typed out is on no list
		return true
	}
	if c.Mentions != nil {
		return c.Mentions.Has(user)
	}
	links := strings.NewReplacer("%40", "@", "%3A", ":").Replace(c.FormattedBody)
	return strings.Contains(c.Body, string(user)) || strings.Contains(links, "matrix.to/#/"+string(user))
}

// cutMention takes a mention off the start of a text, in any of the ways that apps write one.
func cutMention(text string, user id.UserID, name string) string {
	spellings := []string{string(user), name, "@" + name}
	if link, _, isLink := strings.Cut(text, ")"); isLink && strings.HasPrefix(link, "[") {
		if target, _ := url.PathUnescape(link); strings.Contains(target, "](https://matrix.to/#/"+string(user)) {
			spellings = append(spellings, link+")")
		}
	}
	for _, spelling := range spellings {
		if rest, found := cutName(text, spelling); found {
			return rest
		}
	}
	return text
}

// cutName takes a name off the start of a text, unless it is only the start of a longer word.
func cutName(text, name string) (rest string, found bool) {
	rest, found = strings.CutPrefix(text, name)
	return strings.TrimSpace(strings.TrimLeft(rest, ":,")), found && (rest == "" || strings.ContainsAny(rest[:1], ":, \n"))
}

// fileRef is an attachment's Ref. It has the key to a file in an encrypted room.
type fileRef struct {
	URL  id.ContentURIString      `json:"url,omitempty"`
	File *event.EncryptedFileInfo `json:"file,omitempty"`
}

func attachmentOf(c content) channels.Attachment {
	ref, _ := json.Marshal(fileRef{URL: c.URL, File: c.File}) // it has only strings
	a := channels.Attachment{Kind: channels.File, Name: cmp.Or(c.GetFileName(), "file"), Size: c.Details.Size, Ref: string(ref)}
	switch {
	case c.MsgType == event.MsgImage || !c.MsgType.IsMedia(): // the latter is a sticker
		a.Kind = channels.Image
	case c.MSC3245Voice != nil:
		a.Kind = channels.Voice
	}
	return a
}

// locationOf reads an address like geo:38.7,-9.1;u=35. It returns nil for any other.
func locationOf(c content) *channels.Location {
	point, _, _ := strings.Cut(strings.TrimPrefix(c.GeoURI, "geo:"), ";")
	coordinates := strings.Split(point, ",")
	if len(coordinates) < 2 {
		return nil
	}
	latitude, errLatitude := strconv.ParseFloat(coordinates[0], 64)
	longitude, errLongitude := strconv.ParseFloat(coordinates[1], 64)
	if onEarth := math.Abs(latitude) <= 90 && math.Abs(longitude) <= 180; errLatitude != nil || errLongitude != nil || !onEarth {
		return nil
	}
	return &channels.Location{Latitude: latitude, Longitude: longitude, Title: c.Place.Description}
}
