package discord

import (
	"cmp"
	"strconv"
	"time"

	"roost/channels"
)

// These types hold only the fields that Roost reads. The library's own fail to
// decode a message that has a component newer than the library.

// snowflake is an id that sorts by the time at which it was made.
type snowflake uint64

const (
	epochMillis = 1420070400000 // the start of 2015
	timeShift   = 22
)

// snowflakeAt is lower than every id made after t.
func snowflakeAt(t time.Time) snowflake {
	return snowflake(max(t.UnixMilli()-epochMillis, 0)) << timeShift
}

// parseSnowflake returns zero for anything that is not one.
func parseSnowflake(text string) snowflake {
	n, _ := strconv.ParseUint(text, 10, 64)
	return snowflake(n)
}

func (s *snowflake) UnmarshalText(text []byte) error {
	*s = parseSnowflake(string(text))
	return nil
}

func (s snowflake) String() string  { return strconv.FormatUint(uint64(s), 10) }
func (s snowflake) time() time.Time { return time.UnixMilli(int64(s>>timeShift) + epochMillis) }

func (s snowflake) messageID() channels.MessageID { return channels.MessageID(s.String()) }

type user struct {
	ID         channels.UserID `json:"id"`
	Username   string          `json:"username"`
	GlobalName string          `json:"global_name"`
	Bot        bool            `json:"bot"`
	System     bool            `json:"system"`
}

func (u user) name() string { return cmp.Or(u.GlobalName, u.Username) }

type member struct {
	User  user              `json:"user"` // absent from a message
	Nick  string            `json:"nick"`
	Roles []channels.RoleID `json:"roles"`
}

type role struct {
	ID   channels.RoleID `json:"id"`
	Name string          `json:"name"`
	Tags struct {
		Bot channels.UserID `json:"bot_id"`
	} `json:"tags"`
}

type channelType int

const (
	textChannel        channelType = 0
	directChannel      channelType = 1 // a group DM has another type
	voiceChannel       channelType = 2
	announcements      channelType = 5
	announcementThread channelType = 10
	publicThread       channelType = 11
	privateThread      channelType = 12
	stageChannel       channelType = 13
)

func (t channelType) isThread() bool {
	return t == announcementThread || t == publicThread || t == privateThread
}

// holdsMessages is false for categories and forums, which hold only other channels.
func (t channelType) holdsMessages() bool {
	return t.isThread() || t == textChannel || t == voiceChannel || t == announcements || t == stageChannel
}

type channel struct {
	ID          channels.ChatID  `json:"id"`
	Type        channelType      `json:"type"`
	Name        string           `json:"name"`
	Guild       channels.GuildID `json:"guild_id"`
	Parent      channels.ChatID  `json:"parent_id"` // a thread's channel, or a channel's category
	LastMessage snowflake        `json:"last_message_id"`
}

func (c channel) isDirect() bool { return c.Type == directChannel }

// ready opens a fresh session.
type ready struct {
	User user `json:"user"`
}

// guild follows ready, once for each server.
type guild struct {
	Joined   time.Time `json:"joined_at"`
	Channels []channel `json:"channels"`
	Threads  []channel `json:"threads"` // the active ones
}
