package discord

import (
	"encoding/json"
	"fmt"

	"roost/channels"
)

type messageFlags int

const (
	suppressEmbedsFlag messageFlags = 1 << 2
	ephemeralFlag      messageFlags = 1 << 6
	voiceFlag          messageFlags = 1 << 13
)

type messageType int

const (
	plainMessage       messageType = 0
	replyMessage       messageType = 19
	slashCommandAnswer messageType = 20
	menuCommandAnswer  messageType = 23
	// Every type up to a poll's result is a post or a notice. Only one later type is documented.
	pollResult        messageType = 46
	streamingUpgraded messageType = 55
)

// isPost reports a type that carries its author's own words.
func (t messageType) isPost() bool {
	return t == plainMessage || t == replyMessage || t == slashCommandAnswer || t == menuCommandAnswer
}

// isNotice reports a type that Discord writes in a person's name, as for a pin or a join.
// A type that is neither a post nor a notice is unknown.
func (t messageType) isNotice() bool {
	return t == streamingUpgraded || !t.isPost() && t > 0 && t <= pollResult
}

type message struct {
	ID      snowflake       `json:"id"`
	Type    messageType     `json:"type"`
	Flags   messageFlags    `json:"flags"`
	Channel channels.ChatID `json:"channel_id"`
	Author  user            `json:"author"`
	Webhook string          `json:"webhook_id"`
	Edited  string          `json:"edited_timestamp"`

	// Only gateway events have these three, and any of them may be missing.
	ChannelType channelType      `json:"channel_type"`
	Guild       channels.GuildID `json:"guild_id"`
	Member      *member          `json:"member"`

	Content      string            `json:"content"`
	Mentions     []mention         `json:"mentions"`
	MentionRoles []channels.RoleID `json:"mention_roles"`
	RepliesTo    *message          `json:"referenced_message"`
	Snapshots    []snapshot        `json:"message_snapshots"`
	Attachments  []file            `json:"attachments"`
	Embeds       []embed           `json:"embeds"`
	Components   []component       `json:"components"`
	Stickers     []named           `json:"sticker_items"`
	Poll         *poll             `json:"poll"`
	Activity     *struct{}         `json:"activity"`
	Application  named             `json:"application"`
	Theme        *struct{}         `json:"shared_client_theme"`

	damaged bool // a field had an unexpected shape
}

// UnmarshalJSON keeps what it can read and never fails, so that one odd message spoils no page of history.
func (m *message) UnmarshalJSON(data []byte) error {
	type fields message
	err := json.Unmarshal(data, (*fields)(m))
	m.damaged = err != nil
	return nil
}

// skipReason says why a message needs no answer. It is empty for a person's post.
func (m *message) skipReason() string {
	switch {
	case m.Type.isNotice(), m.Author.System:
		return fmt.Sprintf("it is a notice from Discord (type %d)", m.Type)
	case m.Webhook != "":
		return "a webhook or an app posted it"
	case m.Author.Bot:
		return "another bot wrote it"
	case m.Author.ID == "":
		return "its author could not be read"
	default:
		return ""
	}
}

// snapshot is a forwarded message. It has no id, channel or author.
type snapshot struct {
	Message message `json:"message"`
}

type mention struct {
	user
	Member member `json:"member"`
}

type named struct {
	Name string `json:"name"`
}

type file struct {
	ID          string `json:"id"`
	Filename    string `json:"filename"`
	Title       string `json:"title"`
	Description string `json:"description"`
	ContentType string `json:"content_type"`
	Size        int64  `json:"size"`
	URL         string `json:"url"`
}

type embed struct {
	Title       string `json:"title"`
	URL         string `json:"url"`
	Description string `json:"description"`
	Timestamp   string `json:"timestamp"`
	Provider    source `json:"provider"`
	Author      source `json:"author"`
	Fields      []struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	} `json:"fields"`
	Footer struct {
		Text string `json:"text"`
	} `json:"footer"`
	Image      media       `json:"image"`
	Thumbnail  media       `json:"thumbnail"`
	Video      media       `json:"video"`
	Components []component `json:"components"`
}

type source struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

type media struct {
	URL         string `json:"url"`
	Description string `json:"description"`
	ContentType string `json:"content_type"`
	Attachment  string `json:"attachment_id"` // set if the file was uploaded to Discord
}

type componentType int

const (
	buttonComponent    componentType = 2
	separatorComponent componentType = 14
)

// component has the fields of every type of component, and of a menu's options and a gallery's
// items. Discord reuses these names, so the words of a new type are likely to be found too.
type component struct {
	Type        componentType `json:"type"`
	Content     string        `json:"content"`
	Label       string        `json:"label"`
	Emoji       emoji         `json:"emoji"`
	URL         string        `json:"url"`
	Placeholder string        `json:"placeholder"`
	Description string        `json:"description"`
	Name        string        `json:"name"`
	Size        int64         `json:"size"`
	Media       media         `json:"media"`
	File        media         `json:"file"`
	Components  []component   `json:"components"`
	Options     []component   `json:"options"`
	Items       []component   `json:"items"`
	Accessory   *component    `json:"accessory"`
}

type poll struct {
	Question pollText `json:"question"`
	Answers  []struct {
		ID   int      `json:"answer_id"`
		Text pollText `json:"poll_media"`
	} `json:"answers"`
	Results struct {
		Counts []struct {
			Answer int `json:"id"`
			Votes  int `json:"count"`
		} `json:"answer_counts"`
	} `json:"results"`
}

type pollText struct {
	Text  string `json:"text"`
	Emoji emoji  `json:"emoji"`
}

type emoji struct {
	ID   string `json:"id"` // set for a server's own emoji
	Name string `json:"name"`
}

func (e emoji) String() string {
	switch {
	case e.ID == "":
		return e.Name
	case e.Name == "": // it has been deleted
		return ":emoji:"
	default:
		return ":" + e.Name + ":"
	}
}
