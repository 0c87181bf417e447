package slack

import (
	"context"
	"fmt"

	slackapi "github.com/slack-go/slack"

	"roost/channels"
)

const maxLabel = 75

// Edit needs no plain fallback, as Slack shows any mrkdwn.
func (b *Bot) Edit(ctx context.Context, id channels.MessageID, out channels.Outgoing) error {
	return b.inChat(ctx, out.To, func(at channels.Address) error {
		return b.withTables(out.Part, func(blocks []slackapi.Block) error {
			// An edit keeps the old blocks unless it lists none.
			_, _, _, err := b.api.UpdateMessageContext(ctx, string(at.Chat), string(id), content(out), slackapi.MsgOptionBlocks(blocks...))
			return classify("chat.update", err)
		})
	})
}

// Delete removes one of the bot's posts.
func (b *Bot) Delete(ctx context.Context, at channels.Address, id channels.MessageID) error {
	err := b.inChat(ctx, at, func(at channels.Address) error {
		_, _, err := b.api.DeleteMessageContext(ctx, string(at.Chat), string(id))
		return classify("chat.delete", err)
	})
	if answered(err, "message_not_found", "channel_not_found") {
		return nil
	}
	return err
}

// content is what a post and an edit have in common. Buttons ride in an attachment, because
// blocks in the message itself would replace its text, and a block holds less than a part.
func content(out channels.Outgoing) slackapi.MsgOption {
	attachments := []slackapi.Attachment{} // an edit keeps the old ones unless it lists none
	if blocks := buttonBlocks(out.Buttons); blocks != nil {
		attachments = append(attachments, slackapi.Attachment{Fallback: "Buttons", Blocks: slackapi.Blocks{BlockSet: blocks}})
	}
	return slackapi.MsgOptionCompose(
		slackapi.MsgOptionText(out.Part.Markup, false),
		slackapi.MsgOptionParse(false), // for an edit the default is to read the text as if a person had typed it
		slackapi.MsgOptionDisableLinkUnfurl(),
		slackapi.MsgOptionDisableMediaUnfurl(),
		slackapi.MsgOptionAttachments(attachments...),
	)
}

func buttonBlocks(buttons []channels.Button) []slackapi.Block {
	if len(buttons) == 0 {
		return nil
	}
	elements := make([]slackapi.BlockElement, len(buttons))
	for i, b := range buttons {
		elements[i] = slackapi.NewButtonBlockElement(fmt.Sprint("button-", i), b.Command, plainText(fmt.Sprintf("%.*s", maxLabel, b.Label)))
	}
	return []slackapi.Block{slackapi.NewActionBlock("", elements...)}
}

func plainText(text string) *slackapi.TextBlockObject {
	return &slackapi.TextBlockObject{Type: slackapi.PlainTextType, Text: text}
}
