package api

import (
	"net/http"
	"strings"

	"roost/bot/api/openai"
)

func (s *Server) mountOpenAI(mux *http.ServeMux) {
	mux.Handle("/v1/", openai.Handler(s.gateway, func(r *http.Request, err error) int {
		s.logFault(r, err)
		return statusOf(err)
	}))
}

// openAIWriter marks a response whose errors take OpenAI's shape, those of the guards included.
type openAIWriter struct{ http.ResponseWriter }

func (w openAIWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// asOpenAI passes requests on to where they would have gone, with their responses marked.
func asOpenAI(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/v1/") {
			w = openAIWriter{w}
		}
		next.ServeHTTP(w, r)
	})
}
