package slack

import (
	"context"
	"fmt"

	slackapi "github.com/slack-go/slack"

	"roost/channels"
)

// React also takes a name between colons, which reaches every emoji of the workspace.
func (b *Bot) React(ctx context.Context, at channels.Address, id channels.MessageID, emoji string) error {
	unknown := channels.Refuse(fmt.Errorf("slack: no emoji is known as %q: use its Slack name, such as :owl:, or a common emoji such as 👍", emoji))
	name, found := nameOfEmoji(emoji)
	if !found {
		return unknown
	}
	return b.inChat(ctx, at, func(at channels.Address) error {
		if name == workingEmoji { // the reaction must outlast the indicator that looks the same
			b.indicators.forget(indicator{chat: at.Chat, message: id})
		}
		err := b.api.AddReactionContext(ctx, name, slackapi.NewRefToMessage(string(at.Chat), string(id)))
		switch {
		case answered(err, "already_reacted"):
			return nil
		case answered(err, "invalid_name"):
			return unknown
		default:
			return classify("reactions.add", err)
		}
	})
}
