package discord

import (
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

// markFirstConnection sets the line that keeps a new bot from answering old conversations.
func markFirstConnection(sink channels.Sink, marks channels.Marks) error {
	if marks[sinceMark] != "" {
		return nil
	}
	return sink.Accept(nil, channels.Marks{sinceMark: snowflakeAt(time.Now().Add(-clockSkew)).String()})
}
