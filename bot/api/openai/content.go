package openai

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"roost/bot/attachments"
	"roost/store"
)

// Content is a list of parts, for which a bare string may stand.
type Content []contentPart

// contentPart has the fields of both APIs.
type contentPart struct {
	Type     string   `json:"type"`
	Text     string   `json:"text"`
	Refusal  string   `json:"refusal"`
	ImageURL ImageURL `json:"image_url"`
}

// UnmarshalJSON takes a string for one part of text.
func (c *Content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = Content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]contentPart)(c))
}

// ImageURL is an object in Chat Completions, and a string in the Responses API.
type ImageURL struct {
	URL string `json:"url"`
}

// UnmarshalJSON takes either form.
func (u *ImageURL) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &u.URL)
	}
	type object ImageURL
	return json.Unmarshal(data, (*object)(u))
}

func (c Content) message(speaker store.Speaker) (store.Message, error) {
	message := store.Message{Speaker: speaker}
	for _, part := range c {
		switch part.Type {
		case "text", "input_text", "output_text", "refusal":
			message.Text = paragraphs(message.Text, cmp.Or(part.Text, part.Refusal))
		case "image_url", "input_image":
			if speaker != store.User {
				return message, fmt.Errorf("only the user's messages may have a part of type %q", part.Type)
			}
			image, err := part.ImageURL.decode()
			if err != nil {
				return message, err
			}
			message.Images = append(message.Images, image)
		default:
			return message, fmt.Errorf("a part of type %q is not supported: send text, or from the user an image", part.Type)
		}
	}
	return message, nil
}

func (u ImageURL) decode() (store.Image, error) {
	head, encoded, found := strings.Cut(u.URL, ";base64,")
	data, err := base64.StdEncoding.DecodeString(encoded)
	if !found || !strings.HasPrefix(head, "data:") || err != nil {
		return store.Image{}, fmt.Errorf("send an image as data:image/png;base64,DATA, not as %.40q", u.URL)
	}
	return attachments.ImageOf(data)
}

func paragraphs(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n\n" + second
}

// checkFormat refuses a demand for JSON, which nothing would enforce.
func checkFormat(param string, format answerFormat) *Error {
	if format.Type != "" && format.Type != "text" {
		return badParameter(param, "an agent answers in text: ask for the format in a message")
	}
	return nil
}

type answerFormat struct {
	Type string `json:"type"`
}
