package openai

import (
	"cmp"
	"encoding/json"
	"fmt"

	"roost/config"
	"roost/store"
)

// ResponseRequest is what is read of a request to /v1/responses. Settings for
// sampling, reasoning and length are ignored, since the agent's config decides those.
type ResponseRequest struct {
	Model        config.AgentID `json:"model"`
	Instructions string         `json:"instructions"`
	Input        Input          `json:"input"`
	Tools        []clientTool   `json:"tools"`
	Stream       bool           `json:"stream"`
	// Store, unless false, lets later requests refer to the answer.
	Store *bool `json:"store"`

	// These are read only to refuse what an agent cannot honour.
	PreviousResponseID string           `json:"previous_response_id"`
	Conversation       *json.RawMessage `json:"conversation"`
	Prompt             *json.RawMessage `json:"prompt"`
	Background         bool             `json:"background"`
	ToolChoice         json.RawMessage  `json:"tool_choice"`
	Text               struct {
		Format answerFormat `json:"format"`
	} `json:"text"`
}

// Input is a list of items, for which a bare string may stand.
type Input []inputItem

// inputItem has the fields of every type of item that is read.
type inputItem struct {
	Type      string          `json:"type"`
	ID        itemID          `json:"id"`
	Role      string          `json:"role"`
	Content   Content         `json:"content"`
	CallID    store.CallID    `json:"call_id"`
	Name      config.ToolName `json:"name"`
	Arguments string          `json:"arguments"`
	Output    Content         `json:"output"`
}

// UnmarshalJSON takes a string for one message from the user.
func (in *Input) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*in = Input{{Role: "user"}}
		return json.Unmarshal(data, &(*in)[0].Content)
	}
	return json.Unmarshal(data, (*[]inputItem)(in))
}

func (r ResponseRequest) checkSupported() *Error {
	const notKept = "conversations are not kept: leave %[1]s out, and send the earlier messages in input"
	switch {
	case r.PreviousResponseID != "":
		return badParameter("previous_response_id", notKept, "previous_response_id")
	case r.Conversation != nil:
		return badParameter("conversation", notKept, "conversation")
	case r.Prompt != nil:
		return badParameter("prompt", "there are no stored prompts: send the text in instructions")
	case r.Background:
		return badParameter("background", "a response cannot be fetched later: leave background out, and wait or stream")
	default:
		return cmp.Or(checkToolChoice("tool_choice", r.ToolChoice), checkFormat("text.format", r.Text.Format))
	}
}

func (r ResponseRequest) conversation(answers keptAnswers) (*conversation, *Error) {
	if refusal := r.checkSupported(); refusal != nil {
		return nil, refusal
	}
	c := &conversation{agent: r.Model, instructions: r.Instructions, offered: r.Tools}
	for i, item := range r.Input {
		if err := item.addTo(c, answers); err != nil {
			return nil, badParameter(fmt.Sprintf("input[%d]", i), "%v", err)
		}
	}
	return c, c.end("input")
}

// kind is the item's type, which a message and a reference may leave out.
func (item inputItem) kind() string {
	if item.Role == "" && item.ID != "" {
		return cmp.Or(item.Type, "item_reference")
	}
	return cmp.Or(item.Type, "message")
}

func (item inputItem) addTo(c *conversation, answers keptAnswers) error {
	switch item.kind() {
	case "message":
		return c.addMessage(item.Role, item.Content)
	case "item_reference":
		text, found := answers.find(item.ID)
		if !found {
			return fmt.Errorf("the item %.60q is not kept, since only recent answers are, and a restart may end them: "+
				"send its text instead, as the AI SDK does with providerOptions: {openai: {store: false}}", item.ID)
		}
		return c.addMessage("assistant", Content{{Type: "text", Text: text}})
	case "function_call":
		return c.addCall(store.ToolCall{ID: item.CallID, Name: item.Name, Arguments: item.Arguments})
	case "function_call_output":
		return c.addResult(item.CallID, item.Output)
	case "reasoning": // another model's, which only that model can use
		return nil
	default:
		return fmt.Errorf("an item of type %q is not supported: send messages, function calls and their outputs", item.Type)
	}
}
