package slack

import (
	"context"
	"iter"
	"log/slog"
	"net/url"

	"roost/channels"
)

const pageSize = "100"

// archive is a chat's top level, which Slack pages newest first, or one of its threads.
type archive struct {
	chat   channels.ChatID
	thread timestamp
	oldest timestamp // if set, only what is later
	latest timestamp // if set, only what is earlier
	// patient readers wait out a 429 and keep their place.
	patient bool
}

// pages reads an archive until it ends or an error is yielded.
func (b *Bot) pages(ctx context.Context, a archive) iter.Seq2[[]post, error] {
	return func(yield func([]post, error) bool) {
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

func (b *Bot) page(ctx context.Context, a archive, cursor string) (page []post, next string, err error) {
	method := "conversations.history"
	if a.thread != "" {
		method = "conversations.replies"
	}
	form := url.Values{"channel": {string(a.chat)}, "limit": {pageSize}, "include_all_metadata": {"true"}}
	optional := map[string]string{"ts": string(a.thread), "oldest": string(a.oldest), "latest": string(a.latest), "cursor": cursor}
	for name, value := range optional {
		if value != "" {
			form.Set(name, value)
		}
	}
	body, err := b.raw.call(ctx, method, form)
	if err != nil {
		return nil, "", classify(method, err)
	}
	var answer struct {
		Messages []post `json:"messages"`
		Metadata struct {
			Next string `json:"next_cursor"`
		} `json:"response_metadata"`
	}
	decodeLeniently(body, &answer)
	for _, p := range answer.Messages {
		if !p.TS.valid() {
			slog.Warn("Slack's history has an entry without a timestamp", "chat", a.chat)
			continue
		}
		p.Chat = a.chat
		page = append(page, p)
	}
	return page, answer.Metadata.Next, nil
}
