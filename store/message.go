package store

import (
	"encoding/json"

	"roost/config"
)

// Speaker is the author of a history message, as model APIs name it.
type Speaker string

const (
	User      Speaker = "user"
	Assistant Speaker = "assistant"
	Tool      Speaker = "tool"
)

// CallID ties a tool's result to its call.
type CallID string

// Message is one entry of a session's history.
type Message struct {
	Speaker Speaker    `json:"role"`
	Text    string     `json:"text,omitempty"`
	Calls   []ToolCall `json:"calls,omitempty"`
	Answers CallID     `json:"answers,omitempty"` // for a Tool message
	Replay  Replay     `json:"replay,omitzero"`
	Images  []Image    `json:"images,omitempty"`
	Run     Seq        `json:"run,omitempty"` // that added it; set by Append
	// Spans say where in Text the words of people's messages are, in order.
	Spans []Span `json:"spans,omitempty"`
}

// Span is a range of bytes that holds the words of the message with a Receipt.
type Span struct {
	Receipt Seq `json:"receipt"`
	Start   int `json:"start"`
	End     int `json:"end"`
}

// Image is a picture in a conversation's private folder.
type Image struct {
	Path string `json:"path"`
	MIME string `json:"mime"`
	Data []byte `json:"-"` // loaded for a request
}

// Loaded reports that the image has its data.
func (i Image) Loaded() bool { return len(i.Data) > 0 }

// ToolCall is a model's request to run a tool.
type ToolCall struct {
	ID        CallID          `json:"id"`
	Name      config.ToolName `json:"name"`
	Arguments string          `json:"arguments"` // as the model wrote them, so perhaps not JSON
}

// Replay is what a provider wants back with an assistant message in later requests,
// such as reasoning and signatures. It goes to no other provider and to no chat.
type Replay struct {
	Provider config.ProviderID `json:"provider"`
	Data     json.RawMessage   `json:"data"`
}
