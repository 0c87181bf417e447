package model

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// completions speaks the chat completions API.
type completions struct {
	*answer
	chunk chunk // reused, to spare its maps
}

func (c *completions) open(ctx context.Context, x *exchange) (events, error) {
	request, err := c.request(&x.patch)
	if err != nil {
		return nil, err
	}
	return x.client().CreateChatCompletionStream(ctx, *request)
}

// request is what go-openai's type can express. The rest goes in the patch.
func (c *completions) request(patch *patch) (*openai.ChatCompletionRequest, error) {
	request := &openai.ChatCompletionRequest{Model: c.model.ID}
	if !c.provider.quirks.alwaysCounts {
		request.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	if err := c.provider.chatTools.addTo(patch, c.Tools, asChatTool); err != nil {
		return nil, err
	}
	if c.provider.quirks.completionTokens || isOpenAIReasoner(c.model.ID) {
		request.MaxCompletionTokens = c.limit
	} else {
		request.MaxTokens = c.limit //nolint:staticcheck // deprecated by OpenAI, but the only limit that some servers read
	}
	if key := c.cacheKey(); key != "" {
		patch.add.set("prompt_cache_key", marshal(key))
	}
	c.applyParams(request, patch)

	messages := c.chatMessages()
	if c.provider.quirks.cachesClaude && isClaude(c.model.ID) && c.wantsBreakpoints() {
		cacheThroughRouter(messages, patch)
	}
	patch.history = messages
	return request, nil
}

type chunk struct {
	Choices [1]struct {
		Delta        fields           `json:"delta"`
		FinishReason string           `json:"finish_reason"`
		Usage        *completionUsage `json:"usage"` // Moonshot
	} `json:"choices"`
	Usage *completionUsage `json:"usage"`
	Groq  struct {
		Usage *completionUsage `json:"usage"`
	} `json:"x_groq"`
	Error  json.RawMessage `json:"error"`
	Object string          `json:"object"`
}

type completionUsage struct {
	Prompt         int          `json:"prompt_tokens"`
	Completion     int          `json:"completion_tokens"`
	Total          int          `json:"total_tokens"`
	Details        inputDetails `json:"prompt_tokens_details"`
	DeepSeekCached int          `json:"prompt_cache_hit_tokens"`
	MoonshotCached int          `json:"cached_tokens"`
	reportedCost
}

func (c *completions) consume(event []byte) *Error {
	choice := &c.chunk.Choices[0]
	delta := choice.Delta
	clear(delta)
	c.chunk = chunk{}
	choice.Delta = delta
	if err := json.Unmarshal(event, &c.chunk); err != nil {
		return c.garbled(err)
	}
	if u := cmp.Or(c.chunk.Usage, choice.Usage, c.chunk.Groq.Usage); u != nil {
		c.count(tokenCounts{
			input:   u.Prompt,
			cached:  max(u.Details.Cached, u.DeepSeekCached, u.MoonshotCached),
			written: u.Details.Written,
			output:  max(u.Completion, u.Total-u.Prompt), // Gemini counts thinking only in the total
		})
		c.charge(u.reportedCost)
	}
	if present(c.chunk.Error) || c.chunk.Object == "error" {
		return classifyEvent(event)
	}
	for name, value := range choice.Delta {
		if !present(value) {
			continue
		}
		switch name {
		case "role":
		case "content", "refusal":
			c.receive(textOutput, contentOf(value))
		case "tool_calls":
			c.begun = true
			arguments, err := c.calls.add(value)
			if err != nil {
				return c.garbled(err)
			}
			c.receive(argumentsOutput, arguments)
		default:
			c.begun = c.begun || len(value) > len(`""`)
			c.receive(reasoningOutput, c.extras.add(name, value))
		}
	}
	return c.end(choice.FinishReason)
}

// contentOf reads a string, or the text of a list of parts, where reasoning is a part of another type.
func contentOf(content json.RawMessage) string {
	if content[0] == '"' {
		return textOf(content)
	}
	var parts []struct{ Type, Text string }
	_ = json.Unmarshal(content, &parts)
	var text strings.Builder
	for _, part := range parts {
		if part.Type == "text" {
			text.WriteString(part.Text)
		}
	}
	return text.String()
}
