package discord

import (
	"fmt"
	"time"

	"roost/channels"
)

// Discord resets the token of a bot that identifies 1,000 times in 24 hours.
// This budget allows 100 at once and 720 more over the day.
const (
	identifyBurst = 100
	identifyEvery = 2 * time.Minute
)

// budget is the account's identifies, kept in its cursors so that a crash does not refill it.
type budget struct {
	sink channels.Sink
	full time.Time
}

func loadBudget(sink channels.Sink, cursors channels.Cursors) *budget {
	full, _ := time.Parse(time.RFC3339, cursors[budgetMark]) // absent means full
	return &budget{sink: sink, full: full}
}

// check fails while the budget is empty.
func (b *budget) check() error {
	if limit := time.Now().Add(identifyBurst * identifyEvery); b.full.After(limit) {
		// The clock was set back, which must not lock the bot out.
		if err := b.store(limit); err != nil {
			return err
		}
	}
	wait := b.owed() - (identifyBurst-1)*identifyEvery
	if wait <= 0 {
		return nil
	}
	return &channels.Failure{Kind: channels.Throttled, RetryAfter: wait, Err: fmt.Errorf(
		"waiting %s to connect: the bot has reconnected so often that Discord might reset its token", wait.Round(time.Second))}
}

// owed is the time until the budget is full.
func (b *budget) owed() time.Duration { return max(time.Until(b.full), 0) }

func (b *budget) spend() error {
	return b.store(time.Now().Add(b.owed() + identifyEvery))
}

func (b *budget) store(full time.Time) error {
	b.full = full
	return b.sink.Accept(nil, channels.Cursors{budgetMark: full.UTC().Format(time.RFC3339Nano)})
}
