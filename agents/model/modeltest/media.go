package modeltest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
)

// content is a message's content, as a string or as a list of parts in either API's spelling.
type content struct {
	text   string
	images []string
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct {
		Type, Text string
		Image      json.RawMessage `json:"image_url"`
		File       string          `json:"file_data"`
	}
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	for _, part := range parts {
		var image struct{ URL string }
		var err error
		switch part.Type {
		case "text", "input_text":
			c.text += part.Text
			continue
		case "image_url":
			err = json.Unmarshal(part.Image, &image)
		case "input_file":
			image.URL = part.File
		case "input_image":
			err = json.Unmarshal(part.Image, &image.URL)
		}
		if err != nil {
			return err
		}
		header, encoded, _ := strings.Cut(image.URL, ";base64,")
		decoded, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil || header != "data:"+http.DetectContentType(decoded) {
			return fmt.Errorf("a part of type %q is not text or a valid image", part.Type)
		}
		c.images = append(c.images, string(decoded))
	}
	return nil
}

// transcribe hears in a recording whatever follows "says:" in its bytes.
func transcribe(w http.ResponseWriter, r *http.Request) {
	file, header, err := r.FormFile("file")
	if err != nil || r.FormValue("model") == "" || !slices.Contains([]string{".ogg", ".mp3", ".m4a", ".mp4", ".wav", ".webm"}, path.Ext(header.Filename)) {
		refuse(w, http.StatusBadRequest, "invalid_request", "a model and a file in a supported format are required")
		return
	}
	defer file.Close()
	audio, _ := io.ReadAll(file)
	if _, words, found := strings.Cut(string(audio), "says:"); found {
		writeJSON(w, http.StatusOK, object{"text": words})
	} else {
		refuse(w, http.StatusBadRequest, "invalid_request", "the audio could not be decoded")
	}
}
