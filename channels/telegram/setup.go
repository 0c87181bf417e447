package telegram

import (
	"context"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"roost/channels"
)

// Register implements channels.Registrar.
func (b *Bot) Register(ctx context.Context, commands []channels.Command) error {
	menu := make([]tgbotapi.BotCommand, len(commands))
	for i, c := range commands {
		menu[i] = tgbotapi.BotCommand{Command: c.Name, Description: c.Help}
	}
	params := tgbotapi.Params{}
	if err := params.AddInterface("commands", menu); err != nil {
		return err
	}
	_, err := call[bool](ctx, b.api, "setMyCommands", params)
	return err
}

// Examine implements channels.Examiner.
func (b *Bot) Examine(ctx context.Context) (findings []channels.Finding, err error) {
	me, err := b.self(ctx)
	if err != nil {
		return nil, err
	}
	webhook, err := call[tgbotapi.WebhookInfo](ctx, b.api, "getWebhookInfo", nil)
	if err != nil {
		return nil, err
	}
	if me.JoinsGroups && !me.ReadsGroups {
		findings = append(findings, channels.Finding{
			Problem:    "privacy mode is on, so the bot does not see @mentions in groups where it is not an admin",
			Fix:        "send /setprivacy to @BotFather and choose Disable, then remove the bot from each group and add it again",
			GroupsOnly: true,
		})
	}
	if webhook.IsSet() { // its address often holds a secret
		findings = append(findings, channels.Finding{
			Problem: "the bot has a webhook, so another program gets its messages",
			Fix:     "stop that program or give Roost a bot of its own; Roost removes the webhook when it connects",
		})
	}
	return findings, nil
}
