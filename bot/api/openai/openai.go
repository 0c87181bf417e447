// Package openai serves agents as OpenAI serves models, through Chat Completions and the Responses API.
package openai

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"

	"roost/bot"
	"roost/bot/local"
	"roost/bot/stash"
	"roost/store"
)

// maxBody has room for a few images.
const maxBody = 32 << 20

const countRoom = 1 << 10

// FaultFunc is told of an error of the gateway, and returns the status to answer with.
type FaultFunc func(*http.Request, error) int

type server struct {
	gateway *bot.Gateway
	fault   FaultFunc
	// counts has the requests of the last minute.
	counts  stash.Stash
	answers keptAnswers
}

// Handler serves the paths under /v1/. It checks no token.
func Handler(gateway *bot.Gateway, fault FaultFunc) http.Handler {
	s := server{gateway: gateway, fault: fault, counts: gateway.NewStash(countRoom)}
	s.answers = keptAnswers{stash: gateway.NewStash(maxKeptBytes), log: gateway.Log()}
	mux := http.NewServeMux()
	mux.Handle("GET /v1/models", route(s.models))
	mux.Handle("GET /v1/models/{agent}", route(s.model))
	mux.Handle("POST /v1/chat/completions", route(s.chat))
	mux.Handle("POST /v1/responses", route(s.respond))
	mux.Handle("/", route(func(http.ResponseWriter, *http.Request) *Error {
		return &Error{Status: http.StatusNotFound, Message: "only GET /v1/models, POST /v1/chat/completions and POST /v1/responses are served"}
	}))
	return mux
}

// route answers a request, or returns why it will not.
type route func(http.ResponseWriter, *http.Request) *Error

func (serve route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if refusal := serve(w, r); refusal != nil {
		refusal.Write(w)
	}
}

func (s server) chat(w http.ResponseWriter, r *http.Request) *Error {
	var request ChatRequest
	if refusal := s.admit(w, r, &request); refusal != nil {
		return refusal
	}
	c, refusal := request.conversation()
	if refusal != nil {
		return refusal
	}
	return s.answer(w, r, c, newChatWriter(w, request))
}

func (s server) respond(w http.ResponseWriter, r *http.Request) *Error {
	var request ResponseRequest
	if refusal := s.admit(w, r, &request); refusal != nil {
		return refusal
	}
	c, refusal := request.conversation(s.answers)
	if refusal != nil {
		return refusal
	}
	return s.answer(w, r, c, newResponseWriter(w, request, s.answers))
}

// admit counts a request against the rate limit, and decodes its body.
func (s server) admit(w http.ResponseWriter, r *http.Request, into any) *Error {
	if refusal := s.throttle(w, r); refusal != nil {
		return refusal
	}
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody)).Decode(into)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return &Error{Status: http.StatusRequestEntityTooLarge, Message: "the request is larger than 32 MiB"}
	}
	if err != nil {
		return &Error{Status: http.StatusBadRequest, Message: fmt.Sprintf("the body is not a request for %s: %v", r.URL.Path, err)}
	}
	return nil
}

// throttle applies gateway.completionsPerMinute, which a reload may have changed.
func (s server) throttle(w http.ResponseWriter, r *http.Request) *Error {
	perMinute := s.gateway.Config().Gateway.CompletionsPerMinute
	wait, err := s.counts.Throttle("completions", perMinute)
	if err != nil {
		return &Error{Status: s.fault(r, err), Message: err.Error()}
	}
	if wait == 0 {
		return nil
	}
	w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
	message := fmt.Sprintf("gateway.completionsPerMinute allows %d requests a minute", perMinute)
	return &Error{Status: http.StatusTooManyRequests, Message: message, Code: new("rate_limit_exceeded")}
}

// answerWriter words one turn in the terms of one of the APIs.
type answerWriter interface {
	// show gets the model's present message so far, or "" as a sign of life.
	show(run store.Seq, soFar string) error
	// finish and fail ignore errors in writing, which only say that the client has left.
	finish(local.Completion)
	fail(*Error)
}

// answer runs the agent's turn.
func (s server) answer(w http.ResponseWriter, r *http.Request, c *conversation, out answerWriter) *Error {
	if refusal := s.find(c.agent); refusal != nil {
		return refusal
	}
	if len(c.offered) > 0 {
		w.Header().Set("X-Roost-Ignored", "tools")
	}
	// OpenAI's clients retry what fails, and a turn may have acted by then.
	w.Header().Set("X-Should-Retry", "false")
	completion, err := s.gateway.Local.Complete(r.Context(), c.request(), out.show)
	if err != nil {
		out.fail(&Error{Status: s.fault(r, err), Message: err.Error()})
		return nil
	}
	if failure := failureOf(completion); failure != nil {
		out.fail(failure)
		return nil
	}
	out.finish(completion)
	return nil
}

func writeJSON[T ModelList | Model | ChatAnswer | Response | Failure](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the client has left
}
