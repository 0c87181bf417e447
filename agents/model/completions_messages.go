package model

import (
	"bytes"
	"encoding/json"

	"github.com/sashabaranov/go-openai"

	"roost/config"
	"roost/store"
)

// chatMessage stands in for go-openai's, which has no room for the fields that providers want back,
// and whose own MarshalJSON has every text scanned a second time.
type chatMessage struct {
	Role       store.Speaker     `json:"role"`
	Text       string            `json:"content,omitempty"`
	ToolCalls  []json.RawMessage `json:"tool_calls,omitempty"`
	ToolCallID string            `json:"tool_call_id,omitempty"`

	parts []chatPart // in place of Text
	extra fields
}

type chatPart struct {
	openai.ChatMessagePart
	Cache json.RawMessage `json:"cache_control,omitempty"`
}

// splitIntoParts makes the text the first of a list of parts, unless the message has parts already.
func (m *chatMessage) splitIntoParts() {
	if len(m.parts) == 0 {
		m.parts = []chatPart{{ChatMessagePart: openai.ChatMessagePart{Type: openai.ChatMessagePartTypeText, Text: m.Text}}}
		m.Text = ""
	}
}

func (c *completions) chatMessages() []chatMessage {
	history := sendable(c.imagesAfterResults(c.Messages))
	if c.provider.Preset == config.Mistral || isMistral(c.model.ID) {
		history = acknowledgeResults(history)
	}
	messages := make([]chatMessage, 0, len(history)+1)
	if c.System != "" {
		messages = append(messages, chatMessage{Role: openai.ChatMessageRoleSystem, Text: c.System})
	}
	for i := range history {
		messages = append(messages, c.chatMessage(history[i]))
	}
	return messages
}

func (c *completions) chatMessage(message store.Message) chatMessage {
	chat := chatMessage{Role: message.Speaker, Text: message.Text}
	switch message.Speaker {
	case store.Tool:
		chat.ToolCallID = c.callID(message.Answers)
	case store.Assistant:
		replay := c.replayOf(message)
		chat.extra = replay.Fields.over(c.provider.quirks.messageNeeds)
		chat.ToolCalls = c.toolCalls(message.Calls, replay)
	case store.User:
	}
	for _, image := range c.visibleImages(message) {
		chat.splitIntoParts()
		part := openai.ChatMessagePart{Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: c.dataURL(image)}}
		chat.parts = append(chat.parts, chatPart{ChatMessagePart: part})
	}
	return chat
}

// toolCalls encodes calls with the fields that their provider wrote, or requires.
func (c *completions) toolCalls(calls []store.ToolCall, replay replay) []json.RawMessage {
	var encoded []json.RawMessage
	for i, call := range calls {
		extra := replay.Calls[call.ID]
		if i == 0 {
			extra = extra.over(c.provider.quirks.callNeeds)
		}
		data, _ := json.Marshal(openai.ToolCall{ // strings, which always encode
			ID:       c.callID(call.ID),
			Type:     openai.ToolTypeFunction,
			Function: openai.FunctionCall{Name: plain(call.Name, maxNameLength), Arguments: sendableArguments(call.Arguments)},
		})
		encoded = append(encoded, extra.appendTo(data[:len(data)-1]))
	}
	return encoded
}

func (c *completions) callID(id store.CallID) string {
	switch quirks := c.provider.quirks; {
	case quirks.nineCharacterIDs:
		return digest(string(id), 10)[:9]
	case quirks.plainIDs:
		return plain(id, maxIDLength)
	default:
		return string(id)
	}
}

// likelySize is seldom less than the bytes that messages take as JSON.
func likelySize(messages []chatMessage) int {
	const overhead = 48 // of a message's role and punctuation
	size := 0
	for i := range messages {
		message := &messages[i]
		size += len(message.Text) + len(message.Text)/16 + message.extra.size() + overhead
		for _, call := range message.ToolCalls {
			size += len(call) + overhead
		}
	}
	return size
}

// appendMessages adds messages to a body, as a JSON array.
func appendMessages(body []byte, messages []chatMessage) ([]byte, error) {
	list := append(body, '[')
	var one bytes.Buffer
	encoder := json.NewEncoder(&one)
	for i := range messages {
		message := &messages[i]
		one.Reset()
		if err := encoder.Encode(message); err != nil {
			return nil, err
		}
		extra := message.extra
		if len(message.parts) > 0 {
			content, err := json.Marshal(message.parts)
			if err != nil {
				return nil, err
			}
			extra = fields{"content": content}.over(extra)
		}
		if i > 0 {
			list = append(list, ',')
		}
		list = append(list, bytes.TrimSuffix(one.Bytes(), []byte("}\n"))...)
		list = extra.appendTo(list)
	}
	return append(list, ']'), nil
}
