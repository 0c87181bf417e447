package discord

import (
	"context"
	"fmt"
	"slices"

	"roost/channels"
)

// directory asks Discord for what a message leaves out: its channel's parent and
// guild, its author's roles, and which role is the bot's own.
type directory struct {
	rest     *rest
	bot      user
	channels memo[channels.ChatID, channel]
	botRoles memo[channels.GuildID, channels.RoleID]
	members  memo[string, member] // by path
}

// complete translates a person's message.
func (d *directory) complete(ctx context.Context, in chat, m message) (channels.Message, error) {
	bot := persona{user: d.bot}
	if in.direct {
		return m.translate(channel{ID: in.id}, member{}, bot), nil
	}
	place, err := d.channels.recall(in.id, func() (channel, error) { return get[channel](ctx, d.rest, channelPath(in.id)) })
	if err != nil {
		return channels.Message{}, err
	}
	author, err := d.author(ctx, place.Guild, m)
	if err == nil && len(m.MentionRoles) > 0 {
		bot.role, err = d.botRole(ctx, place.Guild)
	}
	return m.translate(place, author, bot), err
}

func (d *directory) author(ctx context.Context, guild channels.GuildID, m message) (member, error) {
	if m.Member != nil {
		return *m.Member, nil
	}
	path := fmt.Sprintf("guilds/%s/members/%s", guild, m.Author.ID)
	return d.members.recall(path, func() (member, error) {
		author, err := get[member](ctx, d.rest, path)
		if channels.FailedAs(err, channels.Refused) {
			return member{}, nil // the author has left, and so has no roles
		}
		return author, err
	})
}

func (d *directory) botRole(ctx context.Context, guild channels.GuildID) (channels.RoleID, error) {
	return d.botRoles.recall(guild, func() (channels.RoleID, error) {
		roles, err := get[[]role](ctx, d.rest, fmt.Sprintf("guilds/%s/roles", guild))
		if i := slices.IndexFunc(roles, func(r role) bool { return r.Tags.Bot == d.bot.ID }); i >= 0 {
			return roles[i].ID, nil
		}
		return "", err
	})
}

// memo remembers recent answers, and starts afresh when full. The zero value is ready.
type memo[K comparable, V any] map[K]V

func (m *memo[K, V]) recall(key K, ask func() (V, error)) (V, error) {
	const capacity = 512
	if value, ok := (*m)[key]; ok {
		return value, nil
	}
	value, err := ask()
	if err != nil {
		return value, err
	}
	if *m == nil || len(*m) >= capacity {
		*m = memo[K, V]{}
	}
	(*m)[key] = value
	return value, nil
}
