package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"roost/bot/api/openai"
)

// maxBody is the largest request that the API reads.
const maxBody = 4 << 20

// failure is the body of every error response.
type failure struct {
	Error string `json:"error"`
	// Field names the argument at fault, like apiKey or tokens[0], if one is.
	Field string `json:"field,omitempty"`
}

// readJSON takes an empty body for an empty object. If it reports false, it has answered.
func readJSON(w http.ResponseWriter, r *http.Request, into any) bool {
	return readJSONUpTo(maxBody, w, r, into)
}

func readJSONUpTo(limit int64, w http.ResponseWriter, r *http.Request, into any) bool {
	body := json.NewDecoder(http.MaxBytesReader(w, r.Body, limit))
	body.DisallowUnknownFields()
	err := body.Decode(into)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		writeError(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is larger than %d MiB", limit>>20))
		return false
	}
	if err != nil && !errors.Is(err, io.EOF) {
		writeError(w, http.StatusBadRequest, err.Error())
		return false
	}
	return true
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the client has left
}

func writeError(w http.ResponseWriter, status int, message string) {
	writeFailure(w, status, failure{Error: message})
}

func writeFailure(w http.ResponseWriter, status int, f failure) {
	if _, forOpenAI := w.(openAIWriter); forOpenAI {
		openai.Error{Status: status, Message: f.Error}.Write(w)
		return
	}
	writeJSON(w, status, f)
}
