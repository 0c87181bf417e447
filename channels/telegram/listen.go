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

const (
	// albumGrace is the wait for the rest of an album, whose end Telegram does not mark.
	// It must exceed half a second: a poll that repeats an offset sooner gets only one update.
	albumGrace = 550 * time.Millisecond
	// minIdlePoll keeps a server that does not hold polls from being asked in a tight loop.
	minIdlePoll = 250 * time.Millisecond
	// Left out, allowed_updates would stay as the token's previous user set it.
	allowedUpdates = `["message","edited_message","message_reaction","callback_query"]`
)

// Listen implements channels.Channel.
//
// It keeps no cursors. Telegram offers an update until a poll's offset confirms it, and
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
	translator := translator{me: me}
	var acks sync.WaitGroup
	defer acks.Wait()
	for {
		sink.Alive()
		updates, err = b.awaitAlbums(ctx, updates)
		if err != nil {
			return err
		}
		b.noteForums(updates)
		if messages := translator.messages(updates); len(messages) > 0 {
			if err := sink.Accept(messages, nil); err != nil {
				return fmt.Errorf("storing messages: %w", err)
			}
		}
		for _, u := range updates {
			if u.Press != nil {
				acks.Go(func() { b.acknowledge(ctx, u.Press) })
			}
		}
		updates, err = b.nextPoll(ctx, updates.confirmation())
		if err != nil {
			return err
		}
	}
}

// awaitAlbums returns a batch once its albums have stopped growing.
func (b *Bot) awaitAlbums(ctx context.Context, updates batch) (batch, error) {
	for seen := 0; updates.albumItems() > seen; {
		if !channels.Pause(ctx, albumGrace) {
			return nil, ctx.Err()
		}
		seen = updates.albumItems()
		// Unconfirmed, the same updates come again with whatever has followed them.
		later, err := b.poll(ctx, 0, 0)
		if err != nil {
			return nil, err
		}
		updates = updates.with(later)
	}
	return updates.withoutCutAlbums(), nil
}

// noteForums records which groups have topics, for Type.
func (b *Bot) noteForums(updates batch) {
	for _, u := range updates {
		if in := u.chat(); in.isSupergroup() {
			b.forums.Store(in.address().Chat, in.IsForum)
		}
	}
}

// nextPoll confirms the updates before offset, and waits for news.
func (b *Bot) nextPoll(ctx context.Context, offset int64) (batch, error) {
	earliest := time.Now().Add(minIdlePoll)
	updates, err := b.poll(ctx, offset, b.hold)
	if err != nil {
		return nil, err
	}
	if len(updates) == 0 && !channels.Pause(ctx, time.Until(earliest)) {
		return nil, ctx.Err()
	}
	return updates, nil
}

// firstPoll asks not to wait for news, so that the connection is soon proved.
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
	params := tgbotapi.Params{"allowed_updates": allowedUpdates}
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
	var updates batch
	if err := json.Unmarshal(raw, &updates); err != nil {
		return nil, fmt.Errorf("getUpdates: unreadable answer: %w", err)
	}
	if len(updates) > 0 && updates.confirmation() == 0 {
		return nil, errors.New("getUpdates: unreadable answer: no update has an id")
	}
	return updates, nil
}
