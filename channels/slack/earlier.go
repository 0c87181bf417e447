package slack

import (
	"context"
	"slices"

	"roost/channels"
)

// Earlier leaves out Slack's notices, unless one opens the thread.
func (b *Bot) Earlier(ctx context.Context, at channels.Address, before channels.MessageID, limit int) ([]channels.Message, error) {
	if before != "" && string(before) == string(at.Thread) {
		return nil, nil
	}
	self, err := b.whoAmI(ctx)
	if err != nil {
		return nil, err
	}
	var end timestamp
	if timestamp(before).valid() { // the id of a press is no timestamp
		end = timestamp(before)
	}
	wanted := func(p post) bool {
		return !p.isNotice() && (before == "" || !p.isOwn(self))
	}
	var posts []post
	err = b.inChat(ctx, at, func(at channels.Address) error {
		source := archive{chat: at.Chat, thread: timestamp(at.Thread), latest: end}
		if at.Thread == "" {
			posts, err = b.latestInChat(ctx, source, max(limit, 0), wanted)
		} else {
			posts, err = b.latestInThread(ctx, source, max(limit, 0), wanted)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var messages []channels.Message
	for _, p := range posts {
		message := b.read(ctx, self, p)
		message.Sender = p.nominalSender()
		if message.Sender.Name == "" {
			message.Sender.Name = b.people.namer(ctx)(message.Sender.ID)
		}
		messages = append(messages, message)
	}
	return messages, nil
}

func (b *Bot) latestInChat(ctx context.Context, source archive, limit int, wanted func(post) bool) ([]post, error) {
	var posts []post
	for page, err := range b.pages(ctx, source) {
		if err != nil {
			return nil, err
		}
		for _, p := range page {
			if len(posts) < limit && wanted(p) {
				posts = append(posts, p)
			}
		}
		if len(posts) == limit {
			break
		}
	}
	slices.Reverse(posts)
	return posts, nil
}

func (b *Bot) latestInThread(ctx context.Context, source archive, limit int, wanted func(post) bool) ([]post, error) {
	var opening, latest []post
	for page, err := range b.pages(ctx, source) {
		if err != nil {
			return nil, err
		}
		for _, p := range page {
			switch {
			case p.TS == source.thread: // the opening post may head every page
				opening = []post{p}
			case wanted(p) && (source.latest == "" || source.latest.after(p.TS)):
				latest = append(latest, p)
			}
		}
		latest = latest[max(len(latest)-limit, 0):]
	}
	return slices.Concat(opening, latest), nil
}
