package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/time/rate"

	"roost/bot"
	"roost/config"
)

// maxChatBody has room for a few images.
const maxChatBody = 32 << 20

// openAI serves /v1 as OpenAI does, with an agent for each model.
type openAI struct {
	gateway  *bot.Gateway
	logFault func(*http.Request, error)
	limiter  *rate.Limiter
}

func (s *Server) mountOpenAI(mux *http.ServeMux) {
	o := openAI{gateway: s.gateway, logFault: s.logFault, limiter: rate.NewLimiter(perMinute(s.gateway.Config()))}
	mux.HandleFunc("GET /v1/models", o.models)
	mux.HandleFunc("GET /v1/models/{agent}", o.model)
	mux.HandleFunc("POST /v1/chat/completions", o.complete)
	mux.HandleFunc("/v1/", func(w http.ResponseWriter, _ *http.Request) {
		writeError(w, http.StatusNotFound, "only GET /v1/models and POST /v1/chat/completions are served")
	})
}

func perMinute(c *config.Config) (rate.Limit, int) {
	return rate.Limit(c.Gateway.CompletionsPerMinute) / 60, c.Gateway.CompletionsPerMinute
}

type modelCard struct {
	ID      config.AgentID `json:"id"`
	Object  string         `json:"object"`
	Created int64          `json:"created"`
	OwnedBy string         `json:"owned_by"`
}

type modelList struct {
	Object string      `json:"object"`
	Data   []modelCard `json:"data"`
}

func cardOf(agent config.AgentID) modelCard {
	return modelCard{ID: agent, Object: "model", OwnedBy: "roost"}
}

func (o openAI) models(w http.ResponseWriter, _ *http.Request) {
	list := modelList{Object: "list"}
	for _, id := range o.gateway.Config().Agents.IDs() {
		list.Data = append(list.Data, cardOf(id))
	}
	writeJSON(w, http.StatusOK, list)
}

func (o openAI) model(w http.ResponseWriter, r *http.Request) {
	agent := config.AgentID(r.PathValue("agent"))
	if refusal := o.find(agent); refusal != nil {
		refusal.write(w)
		return
	}
	writeJSON(w, http.StatusOK, cardOf(agent))
}

func (o openAI) find(agent config.AgentID) *chatError {
	if _, err := o.gateway.Config().Agents.Find(agent); err != nil {
		return &chatError{status: http.StatusNotFound, Message: "the model is an agent's id, and " + err.Error(), Param: new("model"), Code: new("model_not_found")}
	}
	return nil
}

func (o openAI) complete(w http.ResponseWriter, r *http.Request) {
	if refusal := o.throttle(w); refusal != nil {
		refusal.write(w)
		return
	}
	request, refusal := readChatRequest(w, r)
	if refusal != nil {
		refusal.write(w)
		return
	}
	conversation, refusal := request.conversation()
	if refusal == nil {
		refusal = o.find(request.Model)
	}
	if refusal != nil {
		refusal.write(w)
		return
	}
	// OpenAI's clients retry what fails, and a turn may have acted by then.
	w.Header().Set("X-Should-Retry", "false")
	out := &chatWriter{w: w, request: request, created: time.Now().Unix()}
	completion, err := o.gateway.Local.Complete(r.Context(), conversation, out.show)
	if err != nil {
		o.logFault(r, err)
		out.fail(&chatError{status: statusOf(err), Message: err.Error()})
		return
	}
	if failure := failureOf(completion); failure != nil {
		out.fail(failure)
		return
	}
	out.finish(completion)
}

// throttle applies gateway.completionsPerMinute, which a reload may have changed.
func (o openAI) throttle(w http.ResponseWriter) *chatError {
	limit, burst := perMinute(o.gateway.Config())
	o.limiter.SetLimit(limit)
	o.limiter.SetBurst(burst)
	if o.limiter.Allow() {
		return nil
	}
	seconds := math.Ceil((1 - o.limiter.Tokens()) / float64(limit))
	w.Header().Set("Retry-After", strconv.Itoa(int(seconds)))
	message := fmt.Sprintf("gateway.completionsPerMinute allows %d requests a minute", burst)
	return &chatError{status: http.StatusTooManyRequests, Message: message, Code: new("rate_limit_exceeded")}
}

func readChatRequest(w http.ResponseWriter, r *http.Request) (chatRequest, *chatError) {
	var request chatRequest
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxChatBody)).Decode(&request)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return request, &chatError{status: http.StatusRequestEntityTooLarge, Message: "the request is larger than 32 MiB"}
	}
	if err != nil {
		return request, &chatError{status: http.StatusBadRequest, Message: "the body is not a chat completion request: " + err.Error()}
	}
	return request, nil
}
