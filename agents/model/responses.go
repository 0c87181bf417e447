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

func (r *responses) open(ctx context.Context, x *exchange) (events, error) {
	request, err := r.request(&x.patch)
	if err != nil {
		return nil, err
	}
	return x.client().CreateResponseStream(ctx, *request)
}

// request has the settings. The prompt, the tools and the history go in the patch, since go-openai would scan them a second time.
func (r *responses) request(patch *patch) (*openai.CreateResponseRequest, error) {
	request := &openai.CreateResponseRequest{
		Model:           r.model.ID,
		Store:           new(false),
		MaxOutputTokens: max(r.limit, minOutputTokens),
		PromptCacheKey:  r.cacheKey(),
	}
	if isOpenAIReasoner(r.model.ID) { // other models refuse it
		request.Include = []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent}
	}
	if effort := r.effort(); effort != "" {
		request.Reasoning = &openai.ResponseReasoning{Effort: effort}
	}
	if r.sendsTemperature() {
		request.Temperature = new(float32(*r.Params.Temperature))
	}
	if err := r.provider.responseTools.addTo(patch, r.Tools, asResponseTool); err != nil {
		return nil, err
	}
	var input []inputItem
	for _, message := range sendable(r.Messages) {
		input = append(input, r.inputItems(message)...)
	}
	encoded, err := json.Marshal(input)
	if err != nil {
		return nil, err
	}
	patch.add.set("input", encoded)
	if r.System != "" {
		patch.add.set("instructions", marshal(r.System))
	}
	return request, nil
}

// inputItem is one of go-openai's types for an item of input or a part of a message. They share no interface.
type inputItem any

// reasoningItem goes back without its id, which a server that stores nothing would fail to find.
type reasoningItem struct {
	Type      string                       `json:"type"`
	Summary   []openai.ResponseSummaryPart `json:"summary"` // required, though empty
	Encrypted string                       `json:"encrypted_content"`
}

func (r *responses) inputItems(message store.Message) []inputItem {
	if message.Speaker == store.Tool {
		output := openai.ResponseFunctionCallOutput{Type: "function_call_output", CallID: plain(message.Answers, maxIDLength), Output: message.Text}
		if images := r.visibleImages(message); len(images) > 0 {
			output.Output = r.inputParts(message.Text, images)
		}
		return []inputItem{output}
	}
	var items []inputItem
	replay := r.replayOf(message)
	for _, encrypted := range replay.Reasoning {
		items = append(items, reasoningItem{Type: "reasoning", Summary: []openai.ResponseSummaryPart{}, Encrypted: encrypted})
	}
	if message.Text != "" {
		item := openai.ResponseInputMessage{Role: string(message.Speaker), Content: message.Text, Phase: replay.Phase}
		if images := r.visibleImages(message); len(images) > 0 {
			item.Content = r.inputParts(message.Text, images)
		}
		items = append(items, item)
	}
	for _, call := range message.Calls {
		items = append(items, openai.ResponseOutputItem{
			Type:      "function_call",
			CallID:    plain(call.ID, maxIDLength),
			Name:      plain(call.Name, maxNameLength),
			Arguments: sendableArguments(call.Arguments),
		})
	}
	return items
}

func (r *responses) inputParts(text string, images []store.Image) []inputItem {
	parts := []inputItem{openai.ResponseInputText{Type: "input_text", Text: text}}
	for _, image := range images {
		if image.IsPDF() {
			parts = append(parts, openai.ResponseInputFile{Type: "input_file", Filename: "document.pdf", FileData: r.dataURL(image)})
		} else {
			parts = append(parts, openai.ResponseInputImage{Type: "input_image", Detail: "auto", ImageURL: r.dataURL(image)})
		}
	}
	return parts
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
			reportedCost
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
		r.count(tokenCounts{input: u.Input, cached: u.Details.Cached, written: u.Details.Written, output: u.Output})
		r.charge(u.reportedCost)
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
