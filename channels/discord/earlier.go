package discord

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"roost/channels"
)

// Earlier implements channels.Historian. It gives the opening post even if it
// is the bot's own, since that says what the thread is about.
func (b *Bot) Earlier(ctx context.Context, thread channels.Address, before channels.MessageID, limit int) ([]channels.Message, error) {
	if thread.Thread == "" {
		return nil, nil
	}
	me, err := get[user](ctx, b.rest, "users/@me")
	if err != nil {
		return nil, err
	}
	opening, err := b.opening(ctx, thread)
	if err != nil {
		return nil, err
	}
	end := parseSnowflake(string(before))
	var posts []message // newest first
	for cursor, more := end, true; more && len(posts) < limit; {
		page, err := get[[]message](ctx, b.rest, fmt.Sprintf("%s/messages?limit=%d&before=%s", channelPath(channels.ChatID(thread.Thread)), pageSize, cursor))
		if err != nil {
			return nil, err
		}
		for _, m := range page {
			if cursor = m.ID; m.isPost() && m.ID != opening.ID && m.Author.ID != me.ID && len(posts) < limit {
				posts = append(posts, m)
			}
		}
		more = len(page) == pageSize
	}
	if opening.ID != 0 && opening.ID < end {
		posts = append(posts, opening)
	}
	var messages []channels.Message
	for _, m := range slices.Backward(posts) {
		messages = append(messages, m.recollect(persona{user: me}))
	}
	return messages, nil
}

// opening finds the message that a thread was started from, which has the thread's
// id, or else the first post within it. It is zero if there is neither.
func (b *Bot) opening(ctx context.Context, thread channels.Address) (message, error) {
	starter, err := get[message](ctx, b.rest, messagePath(channelPath(thread.Chat), string(thread.Thread)))
	if !channels.FailedAs(err, channels.Refused) {
		return starter, err
	}
	first, err := get[[]message](ctx, b.rest, channelPath(channels.ChatID(thread.Thread))+"/messages?limit=5&after=0")
	if first = slices.DeleteFunc(first, func(m message) bool { return !m.isPost() }); len(first) == 0 {
		return message{}, err
	}
	return slices.MinFunc(first, func(x, y message) int { return cmp.Compare(x.ID, y.ID) }), nil
}

func (m message) recollect(bot persona) channels.Message {
	full := m.translate(channel{}, member{}, bot)
	words := []string{full.Text}
	for _, e := range m.Embeds { // where alerting bots put most of what they say
		words = append(words, e.Title, e.Description)
	}
	text := strings.Join(slices.DeleteFunc(words, func(s string) bool { return s == "" }), "\n")
	return channels.Message{ID: full.ID, Sender: full.Sender, Text: text, Sent: full.Sent}
}
