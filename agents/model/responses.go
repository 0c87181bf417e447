package model

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/sashabaranov/go-openai"

	"roost/store"
)

// minOutputTokens is the lowest limit that the Responses API takes.
const minOutputTokens = 16

// responses speaks the Responses API without state on the server: reasoning comes back encrypted and is replayed.
type responses struct{ *answer }

func (r *responses) encode(b *body) {
	put(b, `{"model":`, r.model.ID)
	b.WriteString(`,"stream":true,"store":false`)
	if isOpenAIReasoner(r.model.ID) { // other models refuse it
		b.WriteString(`,"include":["reasoning.encrypted_content"]`)
	}
	b.tools(r.Tools, `{"type":"function","strict":false,`, `}`) // strict, the default, makes optional arguments required
	if r.System != "" {
		put(b, `,"instructions":`, r.System)
	}
	b.WriteString(`,"input":[`)
	for _, message := range sendable(r.Messages) {
		r.encodeItems(b, message)
	}
	b.WriteByte(']')
	b.finish(r.call, "max_output_tokens", max(r.limit, minOutputTokens))
}

func (r *responses) encodeItems(b *body, message store.Message) {
	if message.Speaker == store.Tool {
		b.next()
		put(b, `{"type":"function_call_output","call_id":`, r.sendableID(message.Answers))
		put(b, `,"output":`, message.Text)
		b.WriteByte('}')
		return
	}
	replay := r.replayOf(message)
	for _, encrypted := range replay.Reasoning {
		b.next()
		put(b, `{"type":"reasoning","summary":[],"encrypted_content":`, encrypted)
		b.WriteByte('}')
	}
	if message.Text != "" {
		b.next()
		put(b, `{"role":`, string(message.Speaker))
		b.content(message, parts{"input_text", `{"type":"input_image","image_url":`, `}`})
		if replay.Phase != "" {
			put(b, `,"phase":`, replay.Phase)
		}
		b.WriteByte('}')
	}
	for _, call := range message.Calls {
		b.next()
		put(b, `{"type":"function_call","call_id":`, r.sendableID(call.ID))
		put(b, `,"name":`, plain(call.Name, maxNameLength))
		put(b, `,"arguments":`, sendableArguments(call.Arguments))
		b.WriteByte('}')
	}
}

func (r *responses) open(ctx context.Context, client *openai.Client) (events, error) {
	return client.CreateResponseStream(ctx, openai.CreateResponseRequest{})
}

type responseEvent struct {
	Type     openai.ResponseStreamEventType `json:"type"`
	Delta    json.RawMessage                `json:"delta"`
	Error    json.RawMessage                `json:"error"`
	Item     outputItem                     `json:"item"`
	Response struct {
		Error      json.RawMessage         `json:"error"`
		Incomplete struct{ Reason string } `json:"incomplete_details"`
		Usage      *struct {
			Input   int          `json:"input_tokens"`
			Details inputDetails `json:"input_tokens_details"`
			Output  int          `json:"output_tokens"`
		} `json:"usage"`
	} `json:"response"`
}

type outputItem struct {
	Type      string          `json:"type"`
	Phase     string          `json:"phase"`
	Encrypted string          `json:"encrypted_content"`
	CallID    store.CallID    `json:"call_id"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

func (r *responses) consume(raw []byte) *Error {
	var event responseEvent
	if err := json.Unmarshal(raw, &event); err != nil {
		return r.garbled(err)
	}
	if u := event.Response.Usage; u != nil {
		r.count(u.Input, u.Details.Cached, u.Output)
	}
	if present(event.Error) || event.Type == openai.ResponseStreamEventError {
		return classifyEvent(raw)
	}
	switch event.Type {
	case openai.ResponseStreamEventOutputTextDelta, openai.ResponseStreamEventRefusalDelta:
		r.receive(textOutput, textOf(event.Delta))
	case openai.ResponseStreamEventFunctionArgumentsDelta:
		r.receive(argumentsOutput, textOf(event.Delta))
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		r.receive(reasoningOutput, textOf(event.Delta))
	case openai.ResponseStreamEventOutputItemAdded:
		r.thinking = true
	case openai.ResponseStreamEventOutputItemDone:
		r.add(event.Item)
	case openai.ResponseStreamEventCompleted:
		return r.end("stop")
	case openai.ResponseStreamEventIncomplete:
		return r.end(cmp.Or(event.Response.Incomplete.Reason, "length"))
	case openai.ResponseStreamEventFailed:
		return classifyEvent(event.Response.Error)
	default:
	}
	return nil
}

func (r *responses) add(item outputItem) {
	switch item.Type {
	case "reasoning":
		if item.Encrypted != "" {
			r.replay.Reasoning = append(r.replay.Reasoning, item.Encrypted)
		}
	case "message":
		r.replay.Phase = item.Phase
		r.write("\n\n") // another may follow
	case "function_call":
		r.calls = append(r.calls, &partialCall{id: item.CallID, name: item.Name, arguments: []byte(textOf(item.Arguments))})
	}
}
