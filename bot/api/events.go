package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// After a change, those that follow within eventDebounce are reported with it.
const eventDebounce = 100 * time.Millisecond

// change is an event. It says only that pages are stale, and what every page shows.
type change struct {
	Banner string `json:"banner,omitempty"`
}

// events streams one server-sent event at once, and one whenever anything has changed.
// A slow reader delays only its own next event.
func (s *Server) events(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	for {
		changed := s.gateway.Changed()
		key := bearer(r)
		issued, _ := s.issued(key) // after a failure the page connects again
		if !issued && !sameSecret(key, s.token()) {
			return // the browser has signed out, or the token has changed
		}
		if err := sendChange(w, change{Banner: s.gateway.Config().Gateway.Banner}); err != nil {
			return
		}
		select {
		case <-changed:
			time.Sleep(eventDebounce)
		case <-r.Context().Done():
			return
		}
	}
}

func sendChange(w http.ResponseWriter, event change) error {
	data, err := json.Marshal(event)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, "event: change\ndata: %s\n\n", data); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}
