package slack

import (
	"context"
	"iter"

	slackapi "github.com/slack-go/slack"

	"roost/channels"
)

const pageSize = 100

// archive is a chat's top level, which Slack pages newest first, or one of its threads.
type archive struct {
	chat   channels.ChatID
	thread timestamp
	oldest timestamp // if set, only what is later
	// patient readers wait out a 429 and keep their place.
	patient bool
}

// pages reads an archive until it ends or an error is yielded.
func (b *Bot) pages(ctx context.Context, a archive) iter.Seq2[[]slackapi.Message, error] {
	return func(yield func([]slackapi.Message, error) bool) {
		for cursor := ""; ; {
			page, next, err := b.page(ctx, a, cursor)
			if a.patient && channels.FailedAs(err, channels.Throttled) && channels.Pause(ctx, channels.Classify(err).RetryAfter) {
				continue
			}
			if !yield(page, err) || err != nil || next == "" {
				return
			}
			cursor = next
		}
	}
}

func (b *Bot) page(ctx context.Context, a archive, cursor string) (page []slackapi.Message, next string, err error) {
	if a.thread != "" {
		page, _, next, err = b.api.GetConversationRepliesContext(ctx, &slackapi.GetConversationRepliesParameters{
			ChannelID: string(a.chat), Timestamp: string(a.thread), Oldest: string(a.oldest),
			Cursor: cursor, Limit: pageSize, IncludeAllMetadata: true,
		})
		return page, next, classify("conversations.replies", err)
	}
	history, err := b.api.GetConversationHistoryContext(ctx, &slackapi.GetConversationHistoryParameters{
		ChannelID: string(a.chat), Oldest: string(a.oldest),
		Cursor: cursor, Limit: pageSize, IncludeAllMetadata: true,
	})
	if err != nil {
		return nil, "", classify("conversations.history", err)
	}
	return history.Messages, history.ResponseMetaData.NextCursor, nil
}
