package api

import (
	"errors"
	"io"
	"net/http"
	"time"

	"roost/bot/jobs"
	"roost/bot/webhook"
	"roost/config"
)

// Anyone can reach a hook's URL, so a request gets little room and little time.
const (
	maxHookBody = 1 << 20
	hookTimeout = 30 * time.Second
)

// hook serves /hooks/NAME. Each hook has its own secret, and gateway.token opens none.
func (s *Server) hook(w http.ResponseWriter, r *http.Request) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(hookTimeout)) // every real connection has one
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxHookBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		writeError(w, http.StatusRequestEntityTooLarge, "the request is larger than 1 MiB")
		return
	}
	if err != nil {
		writeError(w, http.StatusBadRequest, "the body did not arrive whole")
		return
	}
	receipt, err := s.gateway.Jobs.Trigger(webhook.Request{Name: config.HookName(r.PathValue("name")), Header: r.Header, Body: body})
	switch {
	case errors.Is(err, webhook.ErrSecret):
		writeError(w, http.StatusUnauthorized, err.Error())
	case errors.Is(err, webhook.ErrBody):
		writeError(w, http.StatusBadRequest, err.Error())
	case errors.Is(err, jobs.ErrHookBusy):
		w.Header().Set("Retry-After", "60")
		writeError(w, http.StatusTooManyRequests, err.Error())
	case err != nil:
		s.logFault(r, err)
		writeError(w, http.StatusServiceUnavailable, err.Error())
	case receipt.Status == jobs.HookQueued:
		writeJSON(w, http.StatusAccepted, receipt)
	default:
		writeJSON(w, http.StatusOK, receipt)
	}
}
