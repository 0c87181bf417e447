package telegram

// The library's types predate topics and quotes. These hold only the fields that are read.

type update struct {
	ID      int64   `json:"update_id"`
	Message message `json:"message"` // zero for an edit or any other kind of update
	Press   *press  `json:"callback_query"`
}

type press struct {
	ID      string  `json:"id"`
	From    user    `json:"from"`
	Message message `json:"message"` // the one with the button
	Data    string  `json:"data"`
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

	MovedTo   int64 `json:"migrate_to_chat_id"`
	MovedFrom int64 `json:"migrate_from_chat_id"`

	Origin  *origin  `json:"forward_origin"`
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

// origin is who wrote a forwarded message. One field is set.
type origin struct {
	User       user   `json:"sender_user"`
	HiddenUser string `json:"sender_user_name"`
	SenderChat chat   `json:"sender_chat"`
	Channel    chat   `json:"chat"`
}

type media struct {
	MediaGroupID string `json:"media_group_id"`

	Photo    []file `json:"photo"` // its sizes, smallest first
	Voice    *file  `json:"voice"`
	Document *file  `json:"document"` // also set for an animation
	Audio    *file  `json:"audio"`
	Video    *file  `json:"video"`

	Location *struct {
		Latitude  float64 `json:"latitude"`
		Longitude float64 `json:"longitude"`
	} `json:"location"` // also set for a venue
	Venue struct {
		Title   string `json:"title"`
		Address string `json:"address"`
	} `json:"venue"`

	VideoNote present `json:"video_note"`
	Sticker   present `json:"sticker"`
	Poll      present `json:"poll"`
	Checklist present `json:"checklist"`
	Contact   present `json:"contact"`
	Dice      present `json:"dice"`
	Game      present `json:"game"`
	Story     present `json:"story"`
	PaidMedia present `json:"paid_media"`
}

type file struct {
	ID        string `json:"file_id"`
	Name      string `json:"file_name"`
	Size      int64  `json:"file_size"`
	MediaType string `json:"mime_type"`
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

	// Only getMe gives these.
	JoinsGroups bool `json:"can_join_groups"`
	ReadsGroups bool `json:"can_read_all_group_messages"`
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
