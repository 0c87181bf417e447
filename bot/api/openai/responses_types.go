package openai

import (
	"roost/config"
	"roost/store"
)

// status is the state of a response or of its message.
type status string

const (
	inProgress status = "in_progress"
	completed  status = "completed"
	incomplete status = "incomplete"
	failed     status = "failed"
)

// Response is an answer of the Responses API. Its output is one message with one part.
type Response struct {
	ID                string             `json:"id"`
	Object            string             `json:"object"`
	CreatedAt         int64              `json:"created_at"`
	Model             config.AgentID     `json:"model"`
	Status            status             `json:"status"`
	Output            []outputMessage    `json:"output"`
	Usage             *responseUsage     `json:"usage"`
	Error             *Error             `json:"error"`
	IncompleteDetails *incompleteDetails `json:"incomplete_details"`

	// Typed clients require these three. They say that none of the client's tools was in use.
	Tools             [0]clientTool `json:"tools"`
	ToolChoice        string        `json:"tool_choice"`
	ParallelToolCalls bool          `json:"parallel_tool_calls"`
}

type incompleteDetails struct {
	Reason string `json:"reason"`
}

type outputMessage struct {
	ID      itemID        `json:"id"`
	Type    string        `json:"type"`
	Role    store.Speaker `json:"role"`
	Status  status        `json:"status"`
	Content []outputText  `json:"content"`
}

type outputText struct {
	Type        string      `json:"type"`
	Text        string      `json:"text"`
	Annotations [0]struct{} `json:"annotations"`
}

func textPart(text string) outputText { return outputText{Type: "output_text", Text: text} }

type responseUsage struct {
	Input        int `json:"input_tokens"`
	Output       int `json:"output_tokens"`
	Total        int `json:"total_tokens"`
	InputDetails struct {
		Cached int `json:"cached_tokens"`
	} `json:"input_tokens_details"`
	// Typed clients require a count of reasoning tokens. Roost counts those only as output.
	OutputDetails struct {
		Reasoning int `json:"reasoning_tokens"`
	} `json:"output_tokens_details"`
}

func responseUsageOf(used store.Usage) *responseUsage {
	usage := &responseUsage{Input: used.Input, Output: used.Output, Total: used.Tokens()}
	usage.InputDetails.Cached = used.Cached
	return usage
}

// ResponseEvent is one event of a streamed Response. Its type decides which fields it has.
type ResponseEvent struct {
	Type         string         `json:"type"`
	Sequence     int            `json:"sequence_number"`
	Response     *Response      `json:"response,omitempty"`
	OutputIndex  *int           `json:"output_index,omitempty"`
	Item         *outputMessage `json:"item,omitempty"`
	ItemID       itemID         `json:"item_id,omitempty"`
	ContentIndex *int           `json:"content_index,omitempty"`
	Part         *outputText    `json:"part,omitempty"`
	Delta        string         `json:"delta,omitempty"`
	Text         *string        `json:"text,omitempty"`
	Logprobs     []struct{}     `json:"logprobs,omitzero"`
	Error        *Error         `json:"error,omitempty"`
}
