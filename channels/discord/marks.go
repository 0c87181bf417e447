package discord

import (
	"fmt"
	"strings"
	"time"

	"roost/channels"
)

// The marks of an account:
//
//	dm:ID, channel:ID  the message up to which that chat has been read with no gap
//	ahead:ID           the first live message stored while that chat's gap could not be read
//	since              the first connection, before which nothing is read
//	identifies         when the budget of identifies will be full again
const (
	directPrefix  = "dm:"
	channelPrefix = "channel:"
	aheadPrefix   = "ahead:"
	sinceMark     = "since"
	budgetMark    = "identifies"
)

// chat is a DM, a guild channel or a thread.
type chat struct {
	id     channels.ChatID
	direct bool
}

func (c chat) mark() string {
	if c.direct {
		return directPrefix + string(c.id)
	}
	return channelPrefix + string(c.id)
}

func (c chat) aheadMark() string { return aheadPrefix + string(c.id) }

func chatOfMark(key string) (chat, bool) {
	if id, ok := strings.CutPrefix(key, directPrefix); ok {
		return chat{id: channels.ChatID(id), direct: true}, true
	}
	id, ok := strings.CutPrefix(key, channelPrefix)
	return chat{id: channels.ChatID(id)}, ok
}

// Discord resets the token of a bot that identifies 1,000 times in 24 hours.
// This budget allows 100 at once and 720 more over the day.
const (
	identifyBurst = 100
	identifyEvery = 2 * time.Minute
)

// budget is the account's identifies, kept in its marks so that a crash does not refill it.
type budget struct {
	sink channels.Sink
	full time.Time
}

func loadBudget(sink channels.Sink, marks channels.Marks) *budget {
	full, _ := time.Parse(time.RFC3339, marks[budgetMark]) // absent means full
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
	return b.sink.Accept(nil, channels.Marks{budgetMark: full.UTC().Format(time.RFC3339Nano)})
}

// markFirstConnection sets the line that keeps a new bot from answering old conversations.
func markFirstConnection(sink channels.Sink, marks channels.Marks) error {
	if marks[sinceMark] != "" {
		return nil
	}
	return sink.Accept(nil, channels.Marks{sinceMark: snowflakeAt(time.Now().Add(-clockSkew)).String()})
}
