// Package discord is the adapter for Discord bots: the gateway for listening, REST for the rest.
package discord

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"roost/channels"
	"roost/channels/markdown"
)

const (
	defaultAPIRoot = "https://discord.com"
	// Discord answers a heartbeat about every 41 s, so this forgives one lost answer.
	defaultDeafAfter = 90 * time.Second
)

// Options configures a Bot.
type Options struct {
	Token     string
	APIRoot   string        // the part before /api/; empty means Discord's own
	DeafAfter time.Duration // the silence that ends a connection; zero means 90 s
	Unpaced   bool          // lifts the limit on calls a second, for a server that has none
	Proxy     channels.Proxy
}

// Bot is one Discord account: a channels.Channel with every optional ability.
type Bot struct {
	rest      *rest
	proxy     channels.Proxy
	deafAfter time.Duration

	directChats directChats
	webhooks    webhooks

	// What follows outlives a call of Listen, so that the next one can resume.
	listening sync.Mutex
	session   *session // nil when there is none to resume
	feed      feed
	intake    *intake
}

// New returns a bot that has not yet spoken to Discord.
func New(options Options) *Bot {
	token := strings.TrimPrefix(strings.TrimSpace(options.Token), "Bot ")
	b := &Bot{
		rest:      newREST(token, options),
		proxy:     options.Proxy,
		deafAfter: cmp.Or(options.DeafAfter, defaultDeafAfter),
		feed:      newFeed(),
	}
	b.intake = newIntake(b.rest, b.feed.events, &b.directChats)
	return b
}

// Identify implements channels.Channel.
func (b *Bot) Identify(ctx context.Context) (channels.Identity, error) {
	me, err := get[user](ctx, b.rest, "users/@me")
	if err != nil {
		return channels.Identity{}, err
	}
	return channels.Identity{ID: me.ID, Name: me.Username}, nil
}

// Render implements channels.Channel.
func (*Bot) Render(src string) []channels.Part { return markdown.Render(src, markdown.Discord) }

// Pace implements channels.Channel. Discord counts five messages in a window of
// five seconds, which a burst of two and the three that follow it cannot exceed.
func (*Bot) Pace() channels.Pace {
	chat := channels.Rate{Every: 1300 * time.Millisecond, Burst: 2}
	return channels.Pace{Account: channels.Rate{Every: time.Second / 50, Burst: 1}, Direct: chat, Group: chat}
}
