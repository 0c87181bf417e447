package api

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"roost/bot/attachments"
	"roost/bot/local"
	"roost/config"
	"roost/store"
)

// chatRequest is what is read of a request to /v1/chat/completions. Settings
// for sampling and length are ignored, since the agent's config decides those.
type chatRequest struct {
	Model         config.AgentID `json:"model"`
	Messages      []chatMessage  `json:"messages"`
	Stream        bool           `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`

	// These are read only to be refused.
	N              int               `json:"n"`
	Tools          []json.RawMessage `json:"tools"`
	Functions      []json.RawMessage `json:"functions"`
	ResponseFormat struct {
		Type string `json:"type"`
	} `json:"response_format"`
}

type chatMessage struct {
	Role    string  `json:"role"`
	Content content `json:"content"`
}

// content is a list of parts, for which a bare string may stand.
type content []contentPart

type contentPart struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	ImageURL struct {
		URL string `json:"url"`
	} `json:"image_url"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]contentPart)(c))
}

func badParameter(param, format string, args ...any) *chatError {
	return &chatError{status: http.StatusBadRequest, Message: fmt.Sprintf(format, args...), Param: &param}
}

// checkSupported refuses the settings that an agent cannot honour.
func (r chatRequest) checkSupported() *chatError {
	switch {
	case r.N > 1:
		return badParameter("n", "an agent gives one answer")
	case len(r.Tools)+len(r.Functions) > 0:
		return badParameter("tools", "an agent calls its own tools and cannot call the client's: leave them out")
	case r.ResponseFormat.Type != "" && r.ResponseFormat.Type != "text":
		return badParameter("response_format", "an agent answers in text: ask for the format in a message")
	default:
		return nil
	}
}

func (r chatRequest) conversation() (local.CompletionRequest, *chatError) {
	request := local.CompletionRequest{Agent: r.Model}
	if refusal := r.checkSupported(); refusal != nil {
		return request, refusal
	}
	for i, m := range r.Messages {
		message, err := m.read()
		if err != nil {
			return request, badParameter(fmt.Sprintf("messages[%d]", i), "%v", err)
		}
		if m.Role == "system" || m.Role == "developer" {
			request.Instructions = paragraphs(request.Instructions, message.Text)
		} else {
			request.Messages = appendMessage(request.Messages, message)
		}
	}
	if n := len(request.Messages); n == 0 || request.Messages[n-1].Speaker != store.User {
		return request, badParameter("messages", "the messages must end with one from the user that is not empty")
	}
	return request, nil
}

// appendMessage skips an empty message, and merges two in a row from one speaker, which some models' templates refuse.
func appendMessage(messages []store.Message, message store.Message) []store.Message {
	if strings.TrimSpace(message.Text) == "" && len(message.Images) == 0 {
		return messages
	}
	if len(messages) == 0 || messages[len(messages)-1].Speaker != message.Speaker {
		return append(messages, message)
	}
	last := &messages[len(messages)-1]
	last.Text = paragraphs(last.Text, message.Text)
	last.Images = append(last.Images, message.Images...)
	return messages
}

func (m chatMessage) read() (store.Message, error) {
	var message store.Message
	switch m.Role {
	case "system", "developer", "user", "assistant":
		message.Speaker = store.Speaker(m.Role)
	default:
		return message, fmt.Errorf("the role %q is not supported: use system, developer, user or assistant", m.Role)
	}
	for _, part := range m.Content {
		switch {
		case part.Type == "text":
			message.Text = paragraphs(message.Text, part.Text)
		case part.Type == "image_url" && message.Speaker == store.User:
			image, err := imageAt(part.ImageURL.URL)
			if err != nil {
				return message, err
			}
			message.Images = append(message.Images, image)
		default:
			return message, fmt.Errorf("a part of type %q is not supported here: send text, or from the user an image_url", part.Type)
		}
	}
	return message, nil
}

func imageAt(url string) (store.Image, error) {
	head, encoded, found := strings.Cut(url, ";base64,")
	data, err := base64.StdEncoding.DecodeString(encoded)
	if !found || !strings.HasPrefix(head, "data:") || err != nil {
		return store.Image{}, fmt.Errorf("send an image as data:image/png;base64,DATA, not as %.40q", url)
	}
	return attachments.ImageOf(data)
}

func paragraphs(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n\n" + second
}
