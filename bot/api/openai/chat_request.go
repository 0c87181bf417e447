package openai

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"roost/config"
	"roost/store"
)

// ChatRequest is what is read of a request to /v1/chat/completions. Settings
// for sampling and length are ignored, since the agent's config decides those.
type ChatRequest struct {
	Model         config.AgentID `json:"model"`
	Messages      []chatMessage  `json:"messages"`
	Tools         []clientTool   `json:"tools"`
	Functions     []clientTool   `json:"functions"`
	Stream        bool           `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`

	// These are read only to refuse what an agent cannot honour.
	N              int             `json:"n"`
	ToolChoice     json.RawMessage `json:"tool_choice"`
	FunctionCall   json.RawMessage `json:"function_call"`
	ResponseFormat answerFormat    `json:"response_format"`
}

type chatMessage struct {
	Role       string       `json:"role"`
	Content    Content      `json:"content"`
	ToolCalls  []chatCall   `json:"tool_calls"`
	ToolCallID store.CallID `json:"tool_call_id"`
}

type chatCall struct {
	ID       store.CallID `json:"id"`
	Function struct {
		Name      config.ToolName `json:"name"`
		Arguments string          `json:"arguments"`
	} `json:"function"`
}

func (r ChatRequest) checkSupported() *Error {
	if r.N > 1 {
		return badParameter("n", "an agent gives one answer")
	}
	return cmp.Or(
		checkToolChoice("tool_choice", r.ToolChoice),
		checkToolChoice("function_call", r.FunctionCall),
		checkFormat("response_format", r.ResponseFormat),
	)
}

func (r ChatRequest) conversation() (*conversation, *Error) {
	if refusal := r.checkSupported(); refusal != nil {
		return nil, refusal
	}
	c := &conversation{agent: r.Model, offered: slices.Concat(r.Tools, r.Functions)}
	for i, message := range r.Messages {
		if err := message.addTo(c); err != nil {
			return nil, badParameter(fmt.Sprintf("messages[%d]", i), "%v", err)
		}
	}
	return c, c.end("messages")
}

func (m chatMessage) addTo(c *conversation) error {
	if m.Role == "tool" {
		return c.addResult(m.ToolCallID, m.Content)
	}
	if err := c.addMessage(m.Role, m.Content); err != nil {
		return err
	}
	for _, call := range m.ToolCalls {
		if err := c.addCall(store.ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments}); err != nil {
			return err
		}
	}
	return nil
}
