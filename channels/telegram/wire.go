package telegram

// The library's types predate topics and quotes. These hold only the fields that are read.

type update struct {
	ID      int64   `json:"update_id"`
	Message message `json:"message"` // zero for an edit or any other kind of update
}

type message struct {
	ID   int64 `json:"message_id"`
	Date int64 `json:"date"`
	Chat chat  `json:"chat"`

	From             user   `json:"from"`
	SenderChat       *chat  `json:"sender_chat"`
	AuthorSignature  string `json:"author_signature"`
	AutomaticForward bool   `json:"is_automatic_forward"`

	ThreadID     int64   `json:"message_thread_id"`
	InTopic      bool    `json:"is_topic_message"`
	TopicCreated present `json:"forum_topic_created"`

	ReplyTo *message `json:"reply_to_message"`
	Quote   struct {
		Text string `json:"text"`
	} `json:"quote"`

	Text            string   `json:"text"`
	Entities        []entity `json:"entities"`
	Caption         string   `json:"caption"`
	CaptionEntities []entity `json:"caption_entities"`
	media
}

type media struct {
	MediaGroupID string `json:"media_group_id"`

	Photo    present `json:"photo"`
	Voice    present `json:"voice"`
	Document *file   `json:"document"` // also set for an animation
	Audio    *file   `json:"audio"`
	Video    *file   `json:"video"`

	VideoNote present `json:"video_note"`
	Sticker   present `json:"sticker"`
	Poll      present `json:"poll"`
	Checklist present `json:"checklist"`
	Contact   present `json:"contact"`
	Location  present `json:"location"` // also set for a venue
	Dice      present `json:"dice"`
	Game      present `json:"game"`
	Story     present `json:"story"`
	PaidMedia present `json:"paid_media"`
}

type file struct {
	Name string `json:"file_name"`
}

type chat struct {
	ID    int64  `json:"id"`
	Type  string `json:"type"`
	Title string `json:"title"`
}

type user struct {
	ID        int64  `json:"id"`
	IsBot     bool   `json:"is_bot"`
	FirstName string `json:"first_name"`
	LastName  string `json:"last_name"`
	Username  string `json:"username"`
}

// entity marks a stretch of text, measured in UTF-16 units.
type entity struct {
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
	User   user   `json:"user"`
}

// present records that a field was sent, whatever it held.
type present bool

func (p *present) UnmarshalJSON(value []byte) error {
	*p = string(value) != "null"
	return nil
}
