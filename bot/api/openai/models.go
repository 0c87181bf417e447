package openai

import (
	"net/http"

	"roost/config"
)

// Model is an agent, as clients list it.
type Model struct {
	ID      config.AgentID `json:"id"`
	Object  string         `json:"object"`
	Created int64          `json:"created"`
	OwnedBy string         `json:"owned_by"`
}

// ModelList is all agents.
type ModelList struct {
	Object string  `json:"object"`
	Data   []Model `json:"data"`
}

func modelOf(agent config.AgentID) Model {
	return Model{ID: agent, Object: "model", OwnedBy: "roost"}
}

func (s server) models(w http.ResponseWriter, _ *http.Request) *Error {
	list := ModelList{Object: "list"}
	for _, id := range s.gateway.Config().Agents.IDs() {
		list.Data = append(list.Data, modelOf(id))
	}
	writeJSON(w, http.StatusOK, list)
	return nil
}

func (s server) model(w http.ResponseWriter, r *http.Request) *Error {
	agent := config.AgentID(r.PathValue("agent"))
	if refusal := s.find(agent); refusal != nil {
		return refusal
	}
	writeJSON(w, http.StatusOK, modelOf(agent))
	return nil
}

func (s server) find(agent config.AgentID) *Error {
	if _, err := s.gateway.Config().Agents.Find(agent); err != nil {
		return &Error{Status: http.StatusNotFound, Message: "the model is an agent's id, and " + err.Error(), Param: new("model"), Code: new("model_not_found")}
	}
	return nil
}
