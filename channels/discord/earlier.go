package discord

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"roost/channels"
)

// Earlier implements channels.Historian.
func (b *Bot) Earlier(ctx context.Context, at channels.Address, before channels.MessageID, limit int) ([]channels.Message, error) {
	me, err := get[user](ctx, b.rest, "users/@me")
	if err != nil {
		return nil, err
	}
	chat, err := b.channelOf(ctx, at)
	if err != nil {
		return nil, err
	}
	d := directory{rest: b.rest, bot: me}
	place, err := d.channel(ctx, chat)
	if err != nil {
		return nil, err
	}
	opening, err := b.opening(ctx, place)
	if err != nil {
		return nil, err
	}
	end := parseSnowflake(string(before))
	posts, err := b.latest(ctx, chat, end, limit, func(m message) bool {
		return !m.Type.isNotice() && m.ID != opening.ID && (m.Author.ID != me.ID || before == "")
	})
	if err != nil {
		return nil, err
	}
	if opening.ID != 0 && (before == "" || opening.ID < end) {
		posts = append(posts, opening)
	}

	var messages []channels.Message
	for _, m := range slices.Backward(posts) {
		names, err := d.namesIn(ctx, place.Guild, &m)
		if err != nil {
			return nil, err
		}
		translated := m.translate(place, member{}, names)
		translated.Address = at
		messages = append(messages, translated)
	}
	return messages, nil
}

// latest returns up to limit wanted messages, newest first. A zero before starts from the newest of all.
func (b *Bot) latest(ctx context.Context, chat channels.ChatID, before snowflake, limit int, wanted func(message) bool) ([]message, error) {
	var found []message
	for len(found) < limit {
		path := fmt.Sprintf("%s/messages?limit=%d", channelPath(chat), pageSize)
		if before != 0 {
			path += "&before=" + before.String()
		}
		page, err := get[[]message](ctx, b.rest, path)
		if err != nil {
			return nil, err
		}
		previous := before
		for _, m := range page {
			if m.ID == 0 {
				continue
			}
			before = m.ID
			if wanted(m) && len(found) < limit {
				found = append(found, m)
			}
		}
		if len(page) < pageSize || before == previous {
			break
		}
	}
	return found, nil
}

// opening finds the message that a thread was started from, which has the thread's
// id, or else the first post within it. It is zero if there is neither, and outside threads.
func (b *Bot) opening(ctx context.Context, place channel) (message, error) {
	if !place.Type.isThread() {
		return message{}, nil
	}
	starter, err := getIfAllowed[message](ctx, b.rest, messagePath(place.Parent, channels.MessageID(place.ID)))
	if err != nil {
		return message{}, err
	}
	if starter.ID != 0 && !starter.Type.isNotice() {
		return starter, nil
	}
	first, err := get[[]message](ctx, b.rest, channelPath(place.ID)+"/messages?limit=5&after=0")
	if err != nil {
		return message{}, err
	}
	first = slices.DeleteFunc(first, func(m message) bool { return m.Type.isNotice() })
	if len(first) == 0 {
		return message{}, nil
	}
	return slices.MinFunc(first, byID), nil
}

func byID(x, y message) int { return cmp.Compare(x.ID, y.ID) }
