package discord

import (
	"cmp"
	"strings"
	"time"

	"roost/channels"
)

// The cursors of an account:
//
//	dm:ID, channel:ID  the message up to which that chat has been read with no gap
//	ahead:ID           the first live message stored while that chat's gap could not be read
//	since              the first connection, before which nothing is read
//	identifies         when the budget of identifies will be full again
//
// The prefix dm: is no proof that a chat is direct. A store may have it on a public channel or on
// the DM of a replaced bot, so each session checks such marks with Discord and clears the wrong ones.
const (
	directPrefix  = "dm:"
	channelPrefix = "channel:"
	aheadPrefix   = "ahead:"
	sinceMark     = "since"
	budgetMark    = "identifies"
)

func directMark(id channels.ChatID) string  { return directPrefix + string(id) }
func channelMark(id channels.ChatID) string { return channelPrefix + string(id) }
func aheadMark(id channels.ChatID) string   { return aheadPrefix + string(id) }

func markOf(place channel) string {
	if place.isDirect() {
		return directMark(place.ID)
	}
	return channelMark(place.ID)
}

func chatOfMark(key string) (channels.ChatID, bool) {
	id, ok := strings.CutPrefix(key, directPrefix)
	if !ok {
		id, ok = strings.CutPrefix(key, channelPrefix)
	}
	return channels.ChatID(id), ok
}

// readUpTo is the message up to which a chat has no gap, or zero if the chat has no mark.
func readUpTo(cursors channels.Cursors, id channels.ChatID) snowflake {
	return parseSnowflake(cmp.Or(cursors[channelMark(id)], cursors[directMark(id)]))
}

// correctMark replaces the dm: mark, if there is one, of a channel that is not direct.
func (in *intake) correctMark(sink channels.Sink, place channel) error {
	if place.isDirect() || in.cursors[directMark(place.ID)] == "" {
		return nil
	}
	return in.storeCursors(sink, channels.Cursors{
		directMark(place.ID):  "",
		channelMark(place.ID): readUpTo(in.cursors, place.ID).String(),
	})
}

// markFirstConnection sets the line that keeps a new bot from answering old conversations.
func markFirstConnection(sink channels.Sink, cursors channels.Cursors) error {
	if cursors[sinceMark] != "" {
		return nil
	}
	return sink.Accept(nil, channels.Cursors{sinceMark: snowflakeAt(time.Now().Add(-clockSkew)).String()})
}
