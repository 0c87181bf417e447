package telegram

import (
	"cmp"
	"slices"
	"strings"

	"roost/channels"
)

// maxBatch is the most updates that one poll returns.
const maxBatch = 100

// batch is the answer to one poll.
type batch []update

// confirmation is the offset that makes Telegram forget the batch, or zero if it is empty.
func (b batch) confirmation() (offset int64) {
	for _, u := range b {
		if u.ID != 0 {
			offset = max(offset, u.ID+1)
		}
	}
	return offset
}

func (b batch) albumItems() (count int) {
	for i := range b {
		if b[i].Message.MediaGroupID != "" {
			count++
		}
	}
	return count
}

// withoutCutAlbum leaves for the next poll an album that a full batch may have only begun.
func (b batch) withoutCutAlbum() batch {
	if len(b) < maxBatch {
		return b
	}
	last := b[len(b)-1].Message.MediaGroupID
	if start := slices.IndexFunc(b, func(u update) bool { return u.Message.MediaGroupID == last }); last != "" && start > 0 {
		return b[:start]
	}
	return b
}

// messages makes one message of each album.
func (b batch) messages(me user) []channels.Message {
	type album struct {
		chat, sender int64
		id           string
	}
	messages := make([]channels.Message, 0, len(b))
	places := map[album]int{}
	for i := range b {
		m, ok := b[i].translate(me)
		if !ok {
			continue
		}
		if raw := &b[i].Message; raw.MediaGroupID != "" {
			key := album{raw.Chat.ID, raw.From.ID, raw.MediaGroupID}
			if place, begun := places[key]; begun {
				extend(&messages[place], m)
				continue
			}
			places[key] = len(messages)
		}
		messages = append(messages, m)
	}
	return messages
}

// extend adds an item to an album. The album takes the item's id, so that one
// which is offered again with more items is not dropped as seen.
func extend(album *channels.Message, item channels.Message) {
	album.ID = item.ID
	for _, attachment := range item.Attachments {
		if attachment.Ref == "" || !slices.Contains(album.Attachments, attachment) { // each item has those of what the album replies to
			album.Attachments = append(album.Attachments, attachment)
		}
	}
	album.Addressed = album.Addressed || item.Addressed
	album.Text = strings.TrimSpace(album.Text + "\n" + item.Text)
	album.Quote = cmp.Or(album.Quote, item.Quote)
}
