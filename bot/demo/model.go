package demo

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"
	"go.yaml.in/yaml/v3"

	"roost/agents"
)

// The model takes its time, so that there is something to watch.
const (
	thinkingTime = 400 * time.Millisecond
	wordTime     = 15 * time.Millisecond
)

// script is a model that plays the first scene that fits. The last fits anything.
type script []scene

type scene struct {
	Cue string `yaml:"cue"`
	// Agent, if set, is the only one that plays it.
	Agent string `yaml:"agent"`
	Steps []step `yaml:"steps"`
}

// step is one answer. In it, {message} stands for the latest message and {result} for the latest tool's result.
type step struct {
	Say   string `yaml:"say"`
	Calls []struct {
		Tool string         `yaml:"tool"`
		With map[string]any `yaml:"with"`
	} `yaml:"calls"`
}

func loadScript() (s script, err error) {
	text, err := files.ReadFile("script.yaml")
	if err != nil {
		return nil, err
	}
	return s, yaml.Unmarshal(text, &s)
}

// answer finds the scene by the latest message, and the step by the number of answers since.
func (s script) answer(messages []openai.ChatCompletionMessage) (answer openai.ChatCompletionStreamChoiceDelta) {
	var latest string
	var played int
	for _, m := range messages {
		switch m.Role {
		case openai.ChatMessageRoleUser:
			latest = agents.Spoken(m.Content)
			played = 0
		case openai.ChatMessageRoleAssistant:
			played++
		}
	}
	steps := s[slices.IndexFunc(s, func(scene scene) bool {
		cast := scene.Agent == "" || strings.HasPrefix(messages[0].Content, "You are "+scene.Agent+",")
		return cast && strings.Contains(strings.ToLower(latest), scene.Cue)
	})].Steps
	step := steps[min(played, len(steps)-1)]

	fill := strings.NewReplacer("{message}", latest, "{result}", messages[len(messages)-1].Content).Replace
	answer.Content = fill(step.Say)
	for i, call := range step.Calls {
		with := map[string]any{}
		for name, value := range call.With {
			if text, ok := value.(string); ok {
				value = fill(text)
			}
			with[name] = value
		}
		arguments, _ := json.Marshal(with) // it came from the script
		answer.ToolCalls = append(answer.ToolCalls, openai.ToolCall{
			Index: &i, ID: fmt.Sprintf("call_%d_%d", len(messages), i), Type: openai.ToolTypeFunction,
			Function: openai.FunctionCall{Name: call.Tool, Arguments: string(arguments)},
		})
	}
	return answer
}

// ServeHTTP streams a chat completion.
func (s script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Messages []openai.ChatCompletionMessage
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil || len(request.Messages) == 0 {
		http.Error(w, "the request has no messages", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(choice openai.ChatCompletionStreamChoice, usage *openai.Usage) {
		data, _ := json.Marshal(openai.ChatCompletionStreamResponse{Choices: []openai.ChatCompletionStreamChoice{choice}, Usage: usage})
		fmt.Fprintf(w, "data: %s\n\n", data)
		_ = http.NewResponseController(w).Flush() // it fails only if the gateway has left
	}
	answer := s.answer(request.Messages)
	time.Sleep(thinkingTime)
	for word := range strings.SplitAfterSeq(answer.Content, " ") {
		send(openai.ChatCompletionStreamChoice{Delta: openai.ChatCompletionStreamChoiceDelta{Content: word}}, nil)
		time.Sleep(wordTime)
		if r.Context().Err() != nil {
			return
		}
	}
	const bytesPerToken, tokensPerCall = 4, 30
	last := openai.ChatCompletionStreamChoice{FinishReason: openai.FinishReasonStop}
	last.Delta.ToolCalls = answer.ToolCalls
	if len(answer.ToolCalls) > 0 {
		last.FinishReason = openai.FinishReasonToolCalls
	}
	send(last, &openai.Usage{
		PromptTokens: int(r.ContentLength) / bytesPerToken, CompletionTokens: len(answer.Content)/bytesPerToken + tokensPerCall*len(answer.ToolCalls),
	})
	fmt.Fprint(w, "data: [DONE]\n\n")
}
