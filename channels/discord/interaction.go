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
	// othersChat is the context of an interaction in a private chat that the bot is not part of.
	othersChat = 2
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

// interaction is a button press or a slash command.
type interaction struct {
	arrival
	ID          snowflake                 `json:"id"`
	Application snowflake                 `json:"application_id"`
	Type        discordgo.InteractionType `json:"type"`
	Token       string                    `json:"token"`
	Context     int                       `json:"context"`
	Guild       channels.GuildID          `json:"guild_id"`
	ChannelID   channels.ChatID           `json:"channel_id"`
	Channel     channel                   `json:"channel"`
	Member      member                    `json:"member"` // in a guild
	User        user                      `json:"user"`   // elsewhere
	Data        struct {
		Button  string `json:"custom_id"`
		Command string `json:"name"`
		Options [1]struct {
			Value string `json:"value"`
		} `json:"options"`
	} `json:"data"`
}

func (i *interaction) isCommand() bool { return i.Type == discordgo.InteractionApplicationCommand }

// command is the command as it would be typed, or empty if the interaction is not one of Roost's.
func (i *interaction) command() string {
	if i.isCommand() && i.Data.Command != "" {
		return strings.TrimSpace("/" + i.Data.Command + " " + i.Data.Options[0].Value)
	}
	_, command, _ := strings.Cut(i.Data.Button, ":")
	if i.Type == discordgo.InteractionMessageComponent && strings.HasPrefix(command, "/") {
		return command
	}
	return ""
}

// placeOf asks Discord only if the interaction does not describe its channel.
func (b *Bot) placeOf(ctx context.Context, i *interaction) (channel, error) {
	if i.Channel.ID != "" {
		place := i.Channel
		place.Guild = cmp.Or(i.Guild, place.Guild)
		return place, nil
	}
	ctx, cancel := context.WithTimeout(ctx, ackTimeout)
	defer cancel()
	return get[channel](ctx, b.rest, channelPath(i.ChannelID))
}

func (b *Bot) translate(ctx context.Context, i *interaction) channels.Message {
	if i.Context == othersChat {
		return skip(i.envelope(i.ChannelID), "it was used in a private chat that the bot is not part of")
	}
	place, err := b.placeOf(ctx, i)
	if err != nil {
		return skip(i.envelope(i.ChannelID), "its channel could not be looked up: "+err.Error())
	}
	out := i.stamp(envelope(place, cmp.Or(i.Member.User, i.User), i.Member))
	switch {
	case i.command() == "":
		return skip(out, "it is not one of Roost's buttons or commands")
	case i.ID == 0 || out.Sender.ID == "":
		return skip(out, "its id or sender could not be read")
	}
	out.Kind = channels.Invoked
	out.ID = i.ID.messageID()
	out.Sent = i.ID.time()
	out.Text = i.command()
	out.Addressed = true
	return out
}

// serveInteractions stores and acknowledges interactions until ctx ends or the store fails. It
// runs beside the intake, which may wait on a page of history for longer than Discord would.
func (b *Bot) serveInteractions(ctx context.Context, sink channels.Sink) error {
	var responding sync.WaitGroup
	defer responding.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	accept := func(i *interaction) error {
		m := b.translate(ctx, i)
		if m.Kind == channels.Skipped {
			return sink.Accept([]channels.Message{m}, nil)
		}
		b.directChats.note(m.Address)
		// The answer may be sent before Accept returns, so the webhook must be known first.
		hook := newWebhook(i)
		b.webhooks.add(m.ID, hook)
		if err := sink.Accept([]channels.Message{m}, nil); err != nil {
			close(hook.acknowledged)
			return err
		}
		responding.Go(func() { b.respond(ctx, i, hook) })
		return nil
	}
	for ctx.Err() == nil {
		if err := b.feed.interactions.drain(accept); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
		case <-b.feed.interactions.arrived:
		}
	}
	return nil
}

// respond acknowledges an interaction, and sees to it that no command is left "thinking".
func (b *Bot) respond(ctx context.Context, i *interaction, hook *webhook) {
	err := b.acknowledge(ctx, i)
	close(hook.acknowledged)
	if err != nil {
		slog.Warn("A Discord interaction went unacknowledged", "error", err)
	}
	if i.isCommand() && !channels.FailedAs(err, channels.Refused) {
		channels.Pause(ctx, placeholderLife)
		hook.removePlaceholder(ctx, b.rest)
	}
}

// acknowledge outlasts the connection, or Discord would call a stored command failed.
func (b *Bot) acknowledge(ctx context.Context, i *interaction) error {
	type placeholder struct {
		Flags messageFlags `json:"flags"`
	}
	type callback struct {
		Type        discordgo.InteractionResponseType `json:"type"`
		Placeholder placeholder                       `json:"data,omitzero"`
	}
	answer := callback{Type: discordgo.InteractionResponseDeferredMessageUpdate}
	if i.isCommand() {
		answer.Type = discordgo.InteractionResponseDeferredChannelMessageWithSource
		answer.Placeholder.Flags = ephemeralFlag
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ackTimeout)
	defer cancel()
	path := fmt.Sprintf("%s%s/%s/callback", interactionsPath, i.ID, url.PathEscape(i.Token))
	_, err := post[struct{}](ctx, b.rest, path, answer)
	return err
}
