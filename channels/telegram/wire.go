package telegram

import (
	"encoding/json"
	"maps"
	"slices"
)

// The library's types predate topics and quotes. These hold only the fields that are read.

type update struct {
	ID       int64           `json:"update_id"`
	Message  *message        `json:"message"`
	Edit     *message        `json:"edited_message"`
	Press    *press          `json:"callback_query"`
	Reaction *reactionChange `json:"message_reaction"`

	raw json.RawMessage
}

// UnmarshalJSON never fails, so an odd update spoils only itself.
func (u *update) UnmarshalJSON(data []byte) error {
	type plain update
	_ = json.Unmarshal(data, (*plain)(u)) // a value of the wrong type is skipped, and the rest is read
	u.raw = slices.Clone(data)
	return nil
}

type press struct {
	ID      string  `json:"id"`
	From    user    `json:"from"`
	Message message `json:"message"` // the one with the button
	Data    string  `json:"data"`
}

type reactionChange struct {
	Chat      chat       `json:"chat"`
	MessageID int64      `json:"message_id"`
	User      user       `json:"user"`
	ActorChat *chat      `json:"actor_chat"` // set in place of User for an anonymous admin
	Date      int64      `json:"date"`
	Old       []reaction `json:"old_reaction"`
	New       []reaction `json:"new_reaction"`
}

type reaction struct {
	Type     string `json:"type"`
	Emoji    string `json:"emoji,omitempty"`
	CustomID string `json:"custom_emoji_id,omitempty"`
}

type message struct {
	ID       int64 `json:"message_id"`
	Date     int64 `json:"date"`
	EditDate int64 `json:"edit_date"`
	Chat     chat  `json:"chat"`

	From             user   `json:"from"`
	SenderChat       *chat  `json:"sender_chat"`
	AuthorSignature  string `json:"author_signature"`
	AutomaticForward bool   `json:"is_automatic_forward"`
	ViaBot           *user  `json:"via_bot"`

	ThreadID     int64  `json:"message_thread_id"`
	InTopic      bool   `json:"is_topic_message"`
	MediaGroupID string `json:"media_group_id"`

	MovedTo   int64 `json:"migrate_to_chat_id"`
	MovedFrom int64 `json:"migrate_from_chat_id"`

	Origin          *origin        `json:"forward_origin"`
	ReplyTo         *message       `json:"reply_to_message"`
	ExternalReply   *externalReply `json:"external_reply"`
	ReplyToStory    *story         `json:"reply_to_story"`
	ReplyToTaskID   int64          `json:"reply_to_checklist_task_id"`
	ReplyToOptionID string         `json:"reply_to_poll_option_id"`
	Quote           struct {
		Text     string   `json:"text"`
		Entities []entity `json:"entities"`
	} `json:"quote"`

	Text            string   `json:"text"`
	Entities        []entity `json:"entities"`
	Caption         string   `json:"caption"`
	CaptionEntities []entity `json:"caption_entities"`
	Rich            struct {
		Blocks []richBlock `json:"blocks"`
	} `json:"rich_message"`
	Preview     linkPreview `json:"link_preview_options"`
	ReplyMarkup struct {
		Rows [][]inlineButton `json:"inline_keyboard"`
	} `json:"reply_markup"`
	media

	fields  []string // the names of all the fields that were sent, sorted
	damaged bool     // a field had a value of the wrong type
}

// UnmarshalJSON never fails: it reads what it can, and notes any damage.
func (m *message) UnmarshalJSON(data []byte) error {
	type plain message
	err := json.Unmarshal(data, (*plain)(m))
	m.damaged = err != nil

	var fields map[string]json.RawMessage
	_ = json.Unmarshal(data, &fields) // what is no object has no fields
	m.fields = slices.Sorted(maps.Keys(fields))
	return nil
}

// origin is who wrote a message that is forwarded, or quoted from another chat. One field is set.
type origin struct {
	User       user   `json:"sender_user"`
	HiddenUser string `json:"sender_user_name"`
	SenderChat chat   `json:"sender_chat"`
	Channel    chat   `json:"chat"`
}

// externalReply is a message in another chat or topic. Its words come only as the reply's quote.
type externalReply struct {
	Origin  origin      `json:"origin"`
	Preview linkPreview `json:"link_preview_options"`
	media
}

type linkPreview struct {
	Disabled bool   `json:"is_disabled"`
	URL      string `json:"url"`
}

type inlineButton struct {
	Text   string `json:"text"`
	URL    string `json:"url"`
	Login  link   `json:"login_url"`
	WebApp link   `json:"web_app"`
	Copy   struct {
		Text string `json:"text"`
	} `json:"copy_text"`
}

type link struct {
	URL string `json:"url"`
}

type chat struct {
	ID        int64  `json:"id"`
	Type      string `json:"type"`
	Title     string `json:"title"`
	FirstName string `json:"first_name"`
	IsForum   bool   `json:"is_forum"`
	// IsChannelInbox marks the chat in which a channel's admins get private messages from its readers.
	IsChannelInbox bool `json:"is_direct_messages"`
}

type user struct {
	ID        int64  `json:"id"`
	IsBot     bool   `json:"is_bot"`
	FirstName string `json:"first_name"`
	LastName  string `json:"last_name"`
	Username  string `json:"username"`

	// Only getMe gives these.
	JoinsGroups bool `json:"can_join_groups"`
	ReadsGroups bool `json:"can_read_all_group_messages"`
}
