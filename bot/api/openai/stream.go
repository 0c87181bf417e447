package openai

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// textStream turns the drafts of a turn into text that only grows, since what was sent cannot be taken back.
// A stream starts only when there is something to send, so that what fails early fails with a status code.
type textStream struct {
	started bool
	// shown is what has been sent of the model's present message.
	shown string
}

// start sets the headers, and reports whether this was the first call.
func (s *textStream) start(w http.ResponseWriter) bool {
	if s.started {
		return false
	}
	s.started = true
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // for nginx
	return true
}

// draft returns what a draft adds.
func (s *textStream) draft(soFar string) string {
	if strings.HasPrefix(s.shown, soFar) { // a sign of life, or a retry that has not caught up
		return ""
	}
	return s.advance(soFar)
}

// final returns what the answer adds.
func (s *textStream) final(text string) string {
	if !strings.HasPrefix(text, s.shown) {
		s.shown = strings.TrimSpace(s.shown) // as the answer may have been
	}
	return s.advance(text)
}

// advance makes a new paragraph of text that does not go on from what was shown, as after a tool call.
func (s *textStream) advance(text string) string {
	more, continues := strings.CutPrefix(text, s.shown)
	s.shown = text
	if !continues {
		return "\n\n" + text
	}
	return more
}

func sendEvent[T ChatAnswer | ResponseEvent | Failure](w http.ResponseWriter, event T) error {
	data, _ := json.Marshal(event) // none of the types can fail
	fmt.Fprintf(w, "data: %s\n\n", data)
	return http.NewResponseController(w).Flush()
}
