package discord

import (
	"cmp"
	"context"
	"net/url"
	"sync"

	"roost/channels"
)

// directChats holds the channels that Discord has said are this bot's DMs.
type directChats struct {
	mu     sync.Mutex
	byUser memo[channels.UserID, channels.ChatID]
}

// note takes an address that was just built from Discord's own description of a channel.
func (d *directChats) note(at channels.Address) {
	if !at.Direct() {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.byUser.put(at.User, at.Chat)
}

func (d *directChats) find(person channels.UserID) (channels.ChatID, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	id, ok := d.byUser[person]
	return id, ok
}

// channelOf finds the Discord channel that an address means. It never trusts the Chat of a
// direct address, which in a stored address may be a public channel or another bot's DM.
func (b *Bot) channelOf(ctx context.Context, at channels.Address) (channels.ChatID, error) {
	if !at.Direct() {
		return cmp.Or(channels.ChatID(at.Thread), at.Chat), nil
	}
	if id, ok := b.directChats.find(at.User); ok {
		return id, nil
	}
	type recipient struct {
		ID channels.UserID `json:"recipient_id"`
	}
	dm, err := post[channel](ctx, b.rest, "users/@me/channels", recipient{at.User})
	if err != nil {
		return "", err
	}
	b.directChats.note(channels.Address{Chat: dm.ID, User: at.User})
	return dm.ID, nil
}

func channelPath(id channels.ChatID) string { return "channels/" + url.PathEscape(string(id)) }

func messagePath(chat channels.ChatID, id channels.MessageID) string {
	return channelPath(chat) + "/messages/" + url.PathEscape(string(id))
}
