package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// After a change, those that follow within eventLull are reported with it.
const eventLull = 100 * time.Millisecond

// change is an event. It says only that pages are stale, and what every page shows.
type change struct {
	Banner string `json:"banner,omitempty"`
}

// events streams one server-sent event at once, and one whenever anything has changed.
// A slow reader holds nothing back but its own next event.
func (s *Server) events(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	for {
		changed := s.gateway.Changed()
		if given := bearer(r); !s.issued(given) && !sameSecret(given, s.token()) {
			return // it has signed out, or the token has changed
		}
		data, _ := json.Marshal(change{s.gateway.Config().Gateway.Banner})
		if _, err := fmt.Fprintf(w, "event: change\ndata: %s\n\n", data); err != nil || http.NewResponseController(w).Flush() != nil {
			return
		}
		select {
		case <-changed:
			time.Sleep(eventLull)
		case <-r.Context().Done():
			return
		}
	}
}
