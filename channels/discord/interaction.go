package discord

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"

	"roost/channels"
)

const (
	buttonsPerRow = 5
	maxLabel      = 80
	ackTimeout    = 3 * time.Second // after which Discord takes no answer
	// interactionsPath is outside Discord's overall rate limit.
	interactionsPath = "interactions/"
)

// rowsOf is never nil, since only an empty list takes an edited message's buttons away.
func rowsOf(buttons []channels.Button) []discordgo.ActionsRow {
	all := make([]discordgo.MessageComponent, len(buttons))
	for i, b := range buttons {
		// The number is there because no two buttons of a message may share an id.
		all[i] = discordgo.Button{Style: discordgo.SecondaryButton, Label: fmt.Sprintf("%.*s", maxLabel, b.Label), CustomID: fmt.Sprintf("%d:%s", i, b.Command)}
	}
	rows := []discordgo.ActionsRow{}
	for row := range slices.Chunk(all, buttonsPerRow) {
		rows = append(rows, discordgo.ActionsRow{Components: row})
	}
	return rows
}

// interaction is a button press or a slash command. It needs no look-up to translate.
type interaction struct {
	ID      snowflake                 `json:"id"`
	Type    discordgo.InteractionType `json:"type"`
	Token   string                    `json:"token"`
	Guild   channels.GuildID          `json:"guild_id"`
	Channel channel                   `json:"channel"`
	Member  member                    `json:"member"` // in a guild
	User    user                      `json:"user"`   // in a DM
	Data    struct {
		Button  string `json:"custom_id"`
		Command string `json:"name"`
		Options [1]struct {
			Value string `json:"value"`
		} `json:"options"`
	} `json:"data"`
}

// translate reports false for the kinds of interaction that Roost does not offer.
func (i *interaction) translate() (channels.Message, bool) {
	var text string
	switch i.Type {
	case discordgo.InteractionApplicationCommand:
		text = strings.TrimSpace("/" + i.Data.Command + " " + i.Data.Options[0].Value)
	case discordgo.InteractionMessageComponent:
		_, text, _ = strings.Cut(i.Data.Button, ":")
	default:
	}
	place, person := i.Channel, cmp.Or(i.Member.User, i.User)
	place.Guild = i.Guild
	m := message{ID: i.ID, Author: person}.heading(place, i.Member)
	m.Kind, m.Text, m.Addressed = channels.Invoked, text, true
	return m, strings.HasPrefix(text, "/") && person.ID != "" && place.ID != ""
}

// attend stores and acknowledges interactions until ctx ends or the store fails. It runs
// beside the intake, which may wait on a page of history for longer than Discord would.
func (b *Bot) attend(ctx context.Context, sink channels.Sink) error {
	var acks sync.WaitGroup
	defer acks.Wait()
	for ctx.Err() == nil {
		err := b.feed.interactions.drain(func(i *interaction) error {
			m, ok := i.translate()
			if !ok {
				return nil
			}
			if err := sink.Accept([]channels.Message{m}, nil); err != nil {
				return err
			}
			acks.Go(func() { b.acknowledge(ctx, i) })
			return nil
		})
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
		case <-b.feed.interactions.arrived:
		}
	}
	return nil
}

// acknowledge outlasts the connection, or Discord would call a stored command failed.
func (b *Bot) acknowledge(ctx context.Context, i *interaction) {
	type note struct {
		Content string                 `json:"content"`
		Flags   discordgo.MessageFlags `json:"flags"`
	}
	type callback struct {
		Type discordgo.InteractionResponseType `json:"type"`
		Note note                              `json:"data,omitzero"`
	}
	answer := callback{Type: discordgo.InteractionResponseDeferredMessageUpdate}
	if i.Type == discordgo.InteractionApplicationCommand {
		answer = callback{discordgo.InteractionResponseChannelMessageWithSource, note{"Got it.", discordgo.MessageFlagsEphemeral}}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ackTimeout)
	defer cancel()
	path := fmt.Sprintf("%s%s/%s/callback", interactionsPath, i.ID, url.PathEscape(i.Token))
	if _, err := post[struct{}](ctx, b.rest, path, answer); err != nil {
		slog.Warn("A Discord interaction went unacknowledged", "error", withoutURL(err)) // which holds its token
	}
}
