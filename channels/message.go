package channels

import "time"

// Message is what a person wrote. Adapters never report what bots write, their own or others.
type Message struct {
	// Address is where the answer belongs. In a Slack channel that is always a
	// thread: the message's own, or the one that the answer will start under it.
	// Only a slash command, or a press outside any thread, has none.
	Address Address
	ID      MessageID
	Sender  Sender
	Guild   GuildID
	Team    TeamID // the workspace that the bot is installed in
	// Text is the words or the caption as the person sees them: platform escapes
	// undone, and the bot's own name removed from a leading mention and from "/command@bot".
	Text string
	// Addressed reports a mention of this bot or a reply to one of its messages.
	Addressed   bool
	Quote       Quote
	Attachments []Attachment
	Sent        time.Time
	// ForwardedFrom names the author of a message that the sender only passed on.
	ForwardedFrom string
	Location      *Location
	// MayContinue reports text so near the platform's limit that the app may have split a paste here.
	MayContinue bool
	// Invoked reports a button press or a native command. Text is then the command as it
	// would be typed, Addressed is true, and ID is unique but names nothing to quote.
	Invoked bool
	// MovedFrom, if set, makes this no message but the news that Address.Chat used to have that id.
	MovedFrom ChatID
}

// Location is a place that someone shared.
type Location struct {
	Latitude, Longitude float64
	Title               string
}

// Sender is the author of a message.
type Sender struct {
	ID    UserID
	Name  string // chosen by the sender, so never to be trusted
	Roles []RoleID
	// Staff reports a full member of the bot's own Slack workspace: no guest, no outsider.
	Staff bool
}

// Quote is the earlier message that a message replies to, if any.
type Quote struct {
	Author string
	Text   string
}

// Attachment is anything other than text that came with a message.
type Attachment struct {
	Kind AttachmentKind `json:"kind"`
	Name string         `json:"name,omitempty"`
	Size int64          `json:"size,omitempty"` // zero if the platform does not say
	// Ref is how the adapter finds it again, also after a restart. It holds no token,
	// and is empty for what cannot be downloaded.
	Ref string `json:"ref,omitempty"`
}

// AttachmentKind is worded for use in a sentence.
type AttachmentKind string

// The kinds of attachment. Other covers stickers, polls, contacts and the like.
const (
	Image AttachmentKind = "image"
	Voice AttachmentKind = "voice note"
	File  AttachmentKind = "file"
	Other AttachmentKind = "attachment"
)
