package api

import (
	"net/http"
	"os"

	"roost/agents/teams"
)

// memberPrefix is where outside commands reach the API. No other token works there, and theirs nowhere else.
const memberPrefix = "/member"

func (s *Server) memberRoutes() http.Handler {
	mux := http.NewServeMux()
	for _, op := range memberOperations() {
		s.mount(mux, op)
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		writeError(w, http.StatusForbidden, "a team token is good only for roost task and roost inbox")
	})
	return http.StripPrefix(memberPrefix, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, valid := s.gateway.Teams.AsMember(r.Context(), bearer(r))
		if !valid {
			writeError(w, http.StatusUnauthorized, "the team token is wrong, or its command has ended")
			return
		}
		mux.ServeHTTP(w, r.WithContext(ctx))
	}))
}

// Member returns the client of an outside command that a team has started, or nil in any other process.
func Member() *Client {
	token := os.Getenv(teams.TokenVariable)
	if token == "" {
		return nil
	}
	return &Client{endpoint: endpoint{URL: os.Getenv(teams.URLVariable) + memberPrefix, Key: token}}
}
