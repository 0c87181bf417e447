package discord

import (
	"context"
	"net/http"

	"github.com/bwmarrin/discordgo"

	"roost/channels"
)

// contentFlags are the two ways to have the Message Content Intent: verified, or switched on.
const contentFlags = 1<<18 | 1<<19

type application struct {
	ID       snowflake `json:"id"`
	Flags    int       `json:"flags"`
	Endpoint string    `json:"interactions_endpoint_url"`
}

func (b *Bot) application(ctx context.Context) (application, error) {
	return get[application](ctx, b.rest, "applications/@me")
}

type slashCommand struct {
	Name        string        `json:"name"`
	Description string        `json:"description"`
	Options     []slashOption `json:"options"`
	// These two keep a command to where the bot can answer it.
	Installs []int `json:"integration_types"`
	Contexts []int `json:"contexts"`
}

type slashOption struct {
	Type        discordgo.ApplicationCommandOptionType `json:"type"`
	Name        string                                 `json:"name"`
	Description string                                 `json:"description"`
}

// Register implements channels.Registrar. Only commands that are new count towards Discord's daily limit.
func (b *Bot) Register(ctx context.Context, commands []channels.Command) error {
	const (
		guildInstall = 0
		inGuild      = 0
		inBotsDM     = 1
	)
	app, err := b.application(ctx)
	if err != nil {
		return err
	}
	menu := make([]slashCommand, len(commands))
	for i, c := range commands {
		menu[i] = slashCommand{
			Name:        c.Name,
			Description: c.Help,
			Options:     []slashOption{{discordgo.ApplicationCommandOptionString, "text", "What follows the command"}},
			Installs:    []int{guildInstall},
			Contexts:    []int{inGuild, inBotsDM},
		}
	}
	_, err = submit[[]struct{}](ctx, b.rest, http.MethodPut, "applications/"+app.ID.String()+"/commands", menu)
	return err
}

// Examine implements channels.Examiner.
func (b *Bot) Examine(ctx context.Context) (findings []channels.Finding, err error) {
	app, err := b.application(ctx)
	if err != nil {
		return nil, err
	}
	if app.Flags&contentFlags == 0 {
		findings = append(findings, channels.Finding{Problem: noContent, Fix: fixContent})
	}
	if app.Endpoint != "" {
		findings = append(findings, channels.Finding{
			Problem: "Discord sends the bot's commands and button presses to another program",
			Fix:     "clear Interactions Endpoint URL on the Developer Portal's General Information page",
		})
	}
	return findings, nil
}
