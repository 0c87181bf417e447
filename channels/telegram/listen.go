package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"roost/channels"
)

// albumGrace is the wait for the rest of an album, whose end Telegram does not mark.
const albumGrace = 250 * time.Millisecond

// Listen implements channels.Channel.
//
// It keeps no marks. Telegram offers an update until a poll's offset confirms it, and
// the sink drops what it has seen. An offset is used once and forgotten, because ids
// start afresh after an idle week and an old offset could confirm new updates unread.
func (b *Bot) Listen(ctx context.Context, sink channels.Sink) error {
	updates, err := b.firstPoll(ctx)
	if err != nil {
		return err
	}
	me, err := b.self(ctx)
	if err != nil {
		return err
	}
	var acks sync.WaitGroup
	defer acks.Wait()
	for {
		sink.Alive()
		if updates, err = b.awaitAlbums(ctx, updates); err != nil {
			return err
		}
		if messages := updates.messages(me); len(messages) > 0 {
			if err := sink.Accept(messages, nil); err != nil {
				return fmt.Errorf("storing messages: %w", err)
			}
		}
		for i := range updates {
			if p := updates[i].Press; p != nil {
				acks.Go(func() { b.acknowledge(ctx, p) })
			}
		}
		if updates, err = b.poll(ctx, updates.confirmation(), b.hold); err != nil {
			return err
		}
	}
}

// awaitAlbums returns a batch once its albums have stopped growing.
func (b *Bot) awaitAlbums(ctx context.Context, updates batch) (_ batch, err error) {
	for seen := 0; updates.albumItems() > seen; {
		if !channels.Pause(ctx, albumGrace) {
			return nil, ctx.Err()
		}
		seen = updates.albumItems()
		// Unconfirmed, the same updates come again with whatever has followed them.
		if updates, err = b.poll(ctx, 0, 0); err != nil {
			return nil, err
		}
	}
	return updates.withoutCutAlbum(), nil
}

// firstPoll does not wait for news, so the connection is proved at once.
func (b *Bot) firstPoll(ctx context.Context) (batch, error) {
	updates, err := b.poll(ctx, 0, 0)
	if !webhookIsSet(err) {
		return updates, err
	}
	if _, err := call[bool](ctx, b.api, "deleteWebhook", nil); err != nil {
		return nil, err
	}
	return b.poll(ctx, 0, 0)
}

func (b *Bot) poll(ctx context.Context, offset int64, hold time.Duration) (batch, error) {
	// Left out, allowed_updates would stay as the token's previous user set it.
	params := tgbotapi.Params{"allowed_updates": `["message","callback_query"]`}
	params.AddNonZero64("offset", offset)
	params.AddNonZero("timeout", int(hold/time.Second))
	raw, err := b.api.request(ctx, b.deafAfter, "getUpdates", params)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		b.api.transport.CloseIdleConnections() // they took the same route
		return nil, fmt.Errorf("%w: no answer from Telegram in %v: %w", channels.ErrDeaf, b.deafAfter, err)
	}
	if err != nil {
		return nil, err
	}
	// Unmarshal skips a value of an unexpected type and reads on, so an odd update
	// spoils only itself. A batch is unusable only if it cannot be confirmed.
	var updates batch
	if err := json.Unmarshal(raw, &updates); err != nil && updates.confirmation() == 0 {
		return nil, fmt.Errorf("getUpdates: unreadable answer: %w", err)
	}
	return updates, nil
}
