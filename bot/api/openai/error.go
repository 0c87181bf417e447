package openai

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"roost/agents/model"
	"roost/bot/local"
	"roost/store"
)

// Error is an error as OpenAI's clients expect it.
type Error struct {
	Status  int     `json:"-"`
	Message string  `json:"message"`
	Type    string  `json:"type"`
	Param   *string `json:"param"`
	Code    *string `json:"code"`
}

// Failure is the body of every error response.
type Failure struct {
	Error Error `json:"error"`
}

// Write answers a request with the error.
func (e Error) Write(w http.ResponseWriter) { writeJSON(w, e.Status, e.body()) }

func (e Error) body() Failure {
	switch {
	case e.Status == http.StatusTooManyRequests:
		e.Type = "rate_limit_error"
	case e.Status >= http.StatusInternalServerError, e.Status == http.StatusFailedDependency:
		e.Type = "server_error"
	default:
		e.Type = "invalid_request_error"
	}
	return Failure{e}
}

func badParameter(param, format string, args ...any) *Error {
	return &Error{Status: http.StatusBadRequest, Message: fmt.Sprintf(format, args...), Param: &param}
}

// failureOf is the error for a turn that has no answer. A turn that a limit cut short answers with what it has.
func failureOf(done local.Completion) *Error {
	run := done.Run
	outOfBudget := run.Outcome == store.Limited && strings.HasSuffix(run.Cause, "PerDay")
	ranTools := slices.ContainsFunc(run.Steps, func(step store.Step) bool { return step.Tool != "" })
	message := fmt.Sprintf("%s (run %d: %s)", done.Text, run.ID, run.Cause)
	switch {
	case outOfBudget:
		return &Error{Status: http.StatusTooManyRequests, Message: message, Code: new("insufficient_quota")}
	case run.Outcome == store.Answered, run.Outcome == store.Limited:
		return nil
	case run.Outcome == store.Failed && strings.Contains(run.Cause, model.Overflow.String()):
		return &Error{Status: http.StatusBadRequest, Message: message, Code: new("context_length_exceeded")}
	case ranTools:
		// The AI SDK retries any 5xx whatever X-Should-Retry says, and the tools would run again.
		return &Error{Status: http.StatusFailedDependency, Message: message, Code: new("failed_after_tools")}
	case run.Outcome == store.Failed:
		return &Error{Status: http.StatusBadGateway, Message: message}
	default:
		return &Error{Status: http.StatusInternalServerError, Message: message}
	}
}
