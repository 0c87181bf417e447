package api

import (
	"fmt"
	"net/http"
	"strings"

	"roost/agents/model"
	"roost/bot/local"
	"roost/store"
)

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

// failureOf is the error for a turn that has no answer. A turn that a limit cut short answers with what it has.
func failureOf(done local.Completion) *chatError {
	run := done.Run
	outOfBudget := run.Outcome == store.Limited && strings.HasSuffix(run.Cause, "PerDay")
	message := fmt.Sprintf("%s (run %d: %s)", done.Text, run.ID, run.Cause)
	switch {
	case outOfBudget:
		return &chatError{status: http.StatusTooManyRequests, Message: message, Code: new("insufficient_quota")}
	case run.Outcome == store.Answered, run.Outcome == store.Limited:
		return nil
	case run.Outcome != store.Failed:
		return &chatError{status: http.StatusInternalServerError, Message: message}
	case strings.Contains(run.Cause, model.Overflow.String()):
		return &chatError{status: http.StatusBadRequest, Message: message, Code: new("context_length_exceeded")}
	default:
		return &chatError{status: http.StatusBadGateway, Message: message}
	}
}

// chatError is an error as OpenAI's clients expect it.
type chatError struct {
	status  int
	Message string  `json:"message"`
	Type    string  `json:"type"`
	Param   *string `json:"param"`
	Code    *string `json:"code"`
}

type chatFailure struct {
	Error chatError `json:"error"`
}

func (e chatError) body() chatFailure {
	switch {
	case e.status == http.StatusTooManyRequests:
		e.Type = "rate_limit_error"
	case e.status < http.StatusInternalServerError:
		e.Type = "invalid_request_error"
	default:
		e.Type = "server_error"
	}
	return chatFailure{e}
}

func (e chatError) write(w http.ResponseWriter) { writeJSON(w, e.status, e.body()) }
