package api

import (
	"context"
	"errors"
	"net/http"

	"roost/agents/model"
	"roost/channels/terminal"
	"roost/internal/invalid"
	"roost/store"
)

// statusOf says whose fault an error is. An error of no known kind is the gateway's.
func statusOf(err error) int {
	_, fromModel := errors.AsType[*model.Error](err)
	switch {
	case fromModel:
		return http.StatusBadGateway
	case invalid.Is(err):
		return http.StatusUnprocessableEntity
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return http.StatusServiceUnavailable
	case errors.Is(err, store.ErrAway), errors.Is(err, store.ErrReplaced), errors.Is(err, terminal.ErrHungUp):
		return http.StatusServiceUnavailable
	default:
		return http.StatusInternalServerError
	}
}

// fail answers with an error.
func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	s.logFault(r, err)
	writeFailure(w, statusOf(err), failure{Error: err.Error(), Field: invalid.Field(err)})
}

// logFault logs an error if it is the gateway's own, since the caller may not be someone who can mend it.
func (s *Server) logFault(r *http.Request, err error) {
	if statusOf(err) == http.StatusInternalServerError {
		s.gateway.Log().Error("an API request failed", "path", r.URL.Path, "error", err)
	}
}
