package channels

import (
	"fmt"
	"time"
)

// MessageKind says what happened in a chat.
type MessageKind int

const (
	// Posted is a message that a person wrote.
	Posted MessageKind = iota
	// Invoked is a button press or a native command. Text is the command as it would be
	// typed, Addressed is true, and ID is unique but names nothing to quote.
	Invoked
	// Edited is a person's message after they changed it. ID is the original's, Sent is the
	// time of the change, and the content is complete. A change by the platform, such as
	// a link preview that it adds, is no edit.
	Edited
	// Reacted is a person's reaction to the message Target, which may be one of the bot's.
	// Text is the emoji, and ID is unique to the event. Address may lack the thread.
	Reacted
	// Unreacted takes a reaction back, and has the fields of Reacted.
	Unreacted
	// Moved is the news that Address.Chat used to have the id MovedFrom.
	Moved
	// Skipped is an event that needs no answer: another bot's post, a platform's notice, or
	// something too damaged to answer. It gets a receipt with Reason. ID is unique to the
	// event, and Address and Sender are filled as far as they are known.
	Skipped
)

// Message is something that happened in a chat. Adapters never report the bot's own posts.
type Message struct {
	Kind MessageKind
	// Address is where the answer belongs. In a Slack channel that is always a
	// thread: the message's own, or the one that the answer will start under it.
	// Only a slash command, or a press outside any thread, has none.
	// It is direct only if the platform has said so, never because a field is missing.
	Address Address
	ID      MessageID
	// Bot is set where each bot has its own numbering of messages. If the account's
	// token is replaced by another bot's, the same ID then names another message.
	Bot    UserID
	Sender Sender
	Guild  GuildID
	Team   TeamID // the workspace that the bot is installed in
	// ChatTitle is the name of a group, and not of its thread, if the platform gives that with its messages.
	ChatTitle string
	// Text is all the words that the person sees, with structure such as tables and the
	// addresses of links in Markdown. Platform escapes are undone, and the bot's own
	// name is removed from a leading mention and from "/command@bot".
	Text string
	// Addressed reports a mention of this bot or a reply to one of its messages.
	Addressed bool
	// ByThread reports that a message is Addressed only because one of the bot's posts opens its thread.
	ByThread    bool
	Quote       Quote
	Attachments []Attachment
	Sent        time.Time
	// ForwardedFrom names the author of a message that the sender only passed on.
	ForwardedFrom string
	Location      *Location
	// MayContinue reports text so near the platform's limit that the app may have split a paste here.
	MayContinue bool

	Target    MessageID // for Reacted and Unreacted, and for Skipped the message that a Notice quotes
	MovedFrom ChatID    // for Moved
	Reason    string    // for Skipped, worded to follow "it was ignored because"
	// Notice, for Skipped, is what the sender must be told. They are, if they have any standing with the bot.
	Notice string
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

// Label names the attachment in a sentence.
func (a Attachment) Label() string {
	if a.Name == "" {
		return string(a.Kind)
	}
	return fmt.Sprintf("%s %q", a.Kind, a.Name)
}

// Unreadable stands for content that the adapter cannot put into words, such as a kind of
// message that it does not know. The sender and the model are both told of it by name.
func Unreadable(name string) Attachment { return Attachment{Kind: Other, Name: name} }

// AttachmentKind is worded for use in a sentence.
type AttachmentKind string

// The kinds of attachment. Other covers what is no file, such as a game.
const (
	Image AttachmentKind = "image"
	Voice AttachmentKind = "voice note"
	File  AttachmentKind = "file"
	Other AttachmentKind = "attachment"
)
