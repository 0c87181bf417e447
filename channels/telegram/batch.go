package telegram

import (
	"slices"

	"roost/channels"
)

// maxBatch is the most updates that one poll returns.
const maxBatch = 100

// batch is the answer to one poll.
type batch []update

// confirmation is the offset that makes Telegram forget the batch, or zero if it is empty.
func (b batch) confirmation() int64 {
	var offset int64
	for _, u := range b {
		if u.ID != 0 {
			offset = max(offset, u.ID+1)
		}
	}
	return offset
}

// chat is zero for a kind of update that was not asked for.
func (u update) chat() chat {
	switch {
	case u.Message != nil:
		return u.Message.Chat
	case u.Edit != nil:
		return u.Edit.Chat
	case u.Press != nil:
		return u.Press.Message.Chat
	case u.Reaction != nil:
		return u.Reaction.Chat
	}
	return chat{}
}

func (b batch) supergroups() map[channels.ChatID]bool {
	found := map[channels.ChatID]bool{}
	for _, u := range b {
		if in := u.chat(); in.isSupergroup() {
			found[in.address().Chat] = true
		}
	}
	return found
}

// albumID is empty for an update that is no item of an album.
func (u update) albumID() string {
	if u.Message == nil {
		return ""
	}
	return u.Message.MediaGroupID
}

func (b batch) albumItems() int {
	count := 0
	for _, u := range b {
		if u.albumID() != "" {
			count++
		}
	}
	return count
}

// with adds the updates of a later poll that the batch lacks.
func (b batch) with(later batch) batch {
	for _, u := range later {
		if !slices.ContainsFunc(b, func(old update) bool { return old.ID == u.ID }) {
			b = append(b, u)
		}
	}
	return b
}

// withoutCutAlbums leaves for the next poll the albums that a full batch may have only begun.
// Other chats' updates can come between an album's items, so any album near the end counts.
func (b batch) withoutCutAlbums() batch {
	const nearEnd = 20
	if len(b) < maxBatch {
		return b
	}
	cut := len(b)
	for i := len(b) - 1; i >= min(cut, len(b)-nearEnd); i-- {
		if id := b[i].albumID(); id != "" {
			first := slices.IndexFunc(b, func(u update) bool { return u.albumID() == id })
			cut = min(cut, first)
		}
	}
	if cut == 0 {
		return b
	}
	return b[:cut]
}
