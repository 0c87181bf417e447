package slack

import (
	"context"
	"time"

	slackapi "github.com/slack-go/slack"

	"roost/channels"
)

const (
	workingEmoji    = "eyes"
	reactionTimeout = 3 * time.Second
)

// Type reacts to the message being answered, as Slack gives apps no typing indicator.
func (b *Bot) Type(ctx context.Context, at channels.Address, answering channels.MessageID) time.Duration {
	if at.Chat == "" || answering == "" {
		return 0
	}
	// Neither call ends with ctx: an abandoned add could land after the removal.
	react := func(call func(context.Context, string, slackapi.ItemRef) error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reactionTimeout)
		defer cancel()
		_ = call(ctx, workingEmoji, slackapi.NewRefToMessage(string(at.Chat), string(answering)))
	}
	react(b.api.AddReactionContext)
	context.AfterFunc(ctx, func() { react(b.api.RemoveReactionContext) })
	return 0
}
