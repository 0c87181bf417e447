package model

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/sashabaranov/go-openai"

	"roost/store"
)

// completions speaks the chat completions API.
type completions struct {
	*answer
	chunk chunk // reused, to spare its maps
}

func (c *completions) encode(b *body) {
	put(b, `{"model":`, c.model.ID)
	b.WriteString(`,"stream":true,"stream_options":{"include_usage":true}`)
	b.tools(c.Tools, `{"type":"function","function":{`, `}}`)
	b.WriteString(`,"messages":[`)
	if c.System != "" {
		put(b, `{"role":"system","content":`, c.System)
		b.WriteByte('}')
	}
	for _, message := range sendable(c.Messages) {
		b.next()
		put(b, `{"role":`, string(message.Speaker))
		if message.Text == "" {
			b.WriteString(`,"content":null`)
		} else {
			b.content(message, parts{"text", `{"type":"image_url","image_url":{"url":`, `}}`})
		}
		switch message.Speaker {
		case store.Tool:
			put(b, `,"tool_call_id":`, c.sendableID(message.Answers))
		case store.Assistant:
			c.encodeAssistant(b, message)
		case store.User:
		}
		b.WriteByte('}')
	}
	b.WriteByte(']')
	limitField := "max_tokens"
	if c.provider.quirks.completionTokens || isOpenAIReasoner(c.model.ID) {
		limitField = "max_completion_tokens"
	}
	b.finish(c.call, limitField, c.limit)
}

func (c *completions) encodeAssistant(b *body, message store.Message) {
	replay := c.replayOf(message)
	b.extend(replay.Fields, c.provider.quirks.messageNeeds)
	if len(message.Calls) == 0 {
		return
	}
	b.WriteString(`,"tool_calls":[`)
	needed := c.provider.quirks.callNeeds
	for _, call := range message.Calls {
		b.next()
		put(b, `{"id":`, c.sendableID(call.ID))
		put(b, `,"type":"function","function":{"name":`, plain(call.Name, maxNameLength))
		put(b, `,"arguments":`, sendableArguments(call.Arguments))
		b.WriteByte('}')
		b.extend(replay.Calls[call.ID], needed)
		b.WriteByte('}')
		needed = nil
	}
	b.WriteByte(']')
}

func (c *completions) open(ctx context.Context, client *openai.Client) (events, error) {
	return client.CreateChatCompletionStream(ctx, openai.ChatCompletionRequest{})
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
}

type inputDetails struct {
	Cached int `json:"cached_tokens"`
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
		// Gemini counts thinking only in the total.
		c.count(u.Prompt, max(u.Details.Cached, u.DeepSeekCached, u.MoonshotCached), max(u.Completion, u.Total-u.Prompt))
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
