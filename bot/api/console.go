package api

import (
	"net/http"

	"roost/bot/console"
)

// mountConsole serves the console's files to anyone, since they hold no data, and the rest to those who have signed in.
func (s *Server) mountConsole(open, guarded *http.ServeMux) {
	files := s.requireOwnSite(console.Handler())
	open.Handle("GET /{$}", files)
	open.Handle("GET /console/", files)
	open.Handle("POST /api/console/sign-in", s.requireOwnSite(http.HandlerFunc(s.signIn)))

	guarded.HandleFunc("POST /api/console/sign-out", s.signOut)
	guarded.HandleFunc("POST /api/console/link", s.link)
	s.mountBackup(open, guarded)
	guarded.HandleFunc("GET /api/events", s.events)
	guarded.HandleFunc("POST /api/usage.csv", s.usageCSV)
}
