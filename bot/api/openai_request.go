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
// for sampling and length are let pass, since the agent's config decides those.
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

func invalid(param, format string, args ...any) *chatError {
	return &chatError{status: http.StatusBadRequest, Message: fmt.Sprintf(format, args...), Param: &param}
}

func (r chatRequest) exchange() (x local.CompletionRequest, refusal *chatError) {
	switch {
	case r.N > 1:
		return x, invalid("n", "an agent gives one answer")
	case len(r.Tools)+len(r.Functions) > 0:
		return x, invalid("tools", "an agent calls its own tools and cannot call the client's: leave them out")
	case r.ResponseFormat.Type != "" && r.ResponseFormat.Type != "text":
		return x, invalid("response_format", "an agent answers in text: ask for the format in a message")
	}
	x.Agent = r.Model
	for i, m := range r.Messages {
		message, err := m.read()
		last := len(x.Messages) - 1
		switch {
		case err != nil:
			return x, invalid(fmt.Sprintf("messages[%d]", i), "%v", err)
		case m.Role == "system" || m.Role == "developer":
			x.Instructions = paragraphs(x.Instructions, message.Text)
		case strings.TrimSpace(message.Text) == "" && len(message.Images) == 0:
		case last >= 0 && x.Messages[last].Speaker == message.Speaker: // which some models' templates refuse
			x.Messages[last].Text = paragraphs(x.Messages[last].Text, message.Text)
			x.Messages[last].Images = append(x.Messages[last].Images, message.Images...)
		default:
			x.Messages = append(x.Messages, message)
		}
	}
	if len(x.Messages) == 0 || x.Messages[len(x.Messages)-1].Speaker != store.User {
		return x, invalid("messages", "the messages must end with one from the user that is not empty")
	}
	return x, nil
}

func (m chatMessage) read() (message store.Message, err error) {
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
