package discordtest

import (
	"fmt"
	"net/http"
	"strconv"

	"roost/channels/channeltest"
)

// link is a file's address, signed when it is written out, as Discord's are.
type link struct {
	server *Server
	id     string
}

func (l link) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%s/attachments/%s?hm=%d", l.server.URL(), l.id, l.server.signature), nil
}

// ExpireLinks voids every attachment's link. Reading its message again gives a new one.
func (s *Server) ExpireLinks() {
	defer s.lock()()
	s.signature++
}

func (s *Server) wireFiles(files []channeltest.File) []Object {
	wire := []Object{}
	for _, f := range files {
		id := strconv.FormatUint(s.mint(), 10)
		if !f.Gone {
			s.files[id] = f.Content
		}
		wire = append(wire, Object{"id": id, "filename": f.Name, "content_type": f.MediaType(), "size": len(f.Content), "url": link{s, id}})
	}
	return wire
}

func (s *Server) serveFile(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "" {
		s.tb.Error("discordtest: a token was sent to the file server")
	}
	unlock := s.lock()
	content, found := s.files[r.PathValue("id")]
	signed := r.FormValue("hm") == strconv.Itoa(s.signature)
	unlock()
	if found && signed {
		_, _ = w.Write(content) // the bot may have hung up
	} else {
		http.Error(w, "This content is no longer available.", http.StatusNotFound)
	}
}
