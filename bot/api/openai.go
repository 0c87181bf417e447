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
	"roost/bot/local"
	"roost/config"
)

// maxChatBody has room for a few images.
const maxChatBody = 32 << 20

// openAI serves /v1 as OpenAI does, with an agent for each model.
type openAI struct {
	gateway *bot.Gateway
	limiter *rate.Limiter
}

func mountOpenAI(mux *http.ServeMux, g *bot.Gateway) {
	o := openAI{g, rate.NewLimiter(perMinute(g.Config()))}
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
	request, x, refusal := o.admit(w, r)
	if refusal != nil {
		refusal.write(w)
		return
	}
	// OpenAI's clients repeat what fails, and a turn may have acted by then.
	w.Header().Set("X-Should-Retry", "false")
	out := &chatWriter{w: w, request: request, created: time.Now().Unix()}
	done, err := o.gateway.Local.Complete(r.Context(), x, out.show)
	if err != nil {
		out.fail(&chatError{status: statusOf(err), Message: err.Error()})
	} else if failure := failureOf(done); failure != nil {
		out.fail(failure)
	} else {
		out.finish(done)
	}
}

func (o openAI) admit(w http.ResponseWriter, r *http.Request) (request chatRequest, x local.CompletionRequest, refusal *chatError) {
	limit, most := perMinute(o.gateway.Config())
	o.limiter.SetLimit(limit)
	o.limiter.SetBurst(most)
	if !o.limiter.Allow() {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil((1-o.limiter.Tokens())/float64(limit)))))
		message := fmt.Sprintf("gateway.completionsPerMinute allows %d requests a minute", most)
		return request, x, &chatError{status: http.StatusTooManyRequests, Message: message, Code: new("rate_limit_exceeded")}
	}
	body := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxChatBody))
	if err := body.Decode(&request); err != nil {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return request, x, &chatError{status: http.StatusRequestEntityTooLarge, Message: "the request is larger than 32 MiB"}
		}
		return request, x, &chatError{status: http.StatusBadRequest, Message: "the body is not a chat completion request: " + err.Error()}
	}
	if x, refusal = request.exchange(); refusal == nil {
		refusal = o.find(x.Agent)
	}
	return request, x, refusal
}
