package model

import (
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/config"
	"roost/store"
)

func TestMistralIsNotAskedForUsage(t *testing.T) {
	for preset, asked := range map[config.Preset]bool{config.Mistral: false, config.DeepSeek: true} {
		b := newBench(t, config.Provider{Preset: preset})
		b.answer(ask("hi"))
		equal(t, string(preset)+" gets stream_options", strings.Contains(b.last().Body, "stream_options"), asked)
	}
}

func TestMistralGetsNoUserMessageRightAfterAResult(t *testing.T) {
	for id, want := range map[config.ModelRef]string{"mistralai/Devstral-Small": "assistant", "qwen": "tool"} {
		b := newBench(t, config.Provider{})
		b.choice.Primary = "p/" + id
		req := followUp(ask("read it"), store.Message{Speaker: store.Assistant, Calls: []store.ToolCall{{ID: "a", Name: "read", Arguments: "{}"}}})
		req.Messages = append(req.Messages, user("the other one"))
		b.answer(req)
		sent := b.last().Messages
		equal(t, string(id)+"'s last role but one", sent[len(sent)-2].Role, want)
	}
}

func TestBedrockModelsAreCalledUnderTheirMakersPath(t *testing.T) {
	const origin = "https://bedrock-mantle.eu-west-1.api.aws"
	for _, test := range []struct {
		configured, id, want string
		api                  config.API
	}{
		{origin + "/v1", "openai.gpt-5.5", origin + "/openai/v1", config.Responses},
		{origin + "/v1", "anthropic.claude-sonnet-5", origin + "/anthropic/v1", config.Messages},
		{origin + "/v1", "openai.gpt-oss-120b", origin + "/v1", config.Completions},
		{"https://relay.example/v1", "anthropic.claude-sonnet-5", "https://relay.example/v1", config.Completions},
	} {
		p := newProvider("p", config.Provider{Preset: config.Bedrock, BaseURL: test.configured}, nil)
		c := p.call(config.Model{ID: test.id}, new(ask("hi")))
		equal(t, test.id+"'s address", c.baseURL(), test.want)
		equal(t, test.id+"'s protocol", c.api(), test.api)
	}
}

func TestARefusedSettingIsLeftOut(t *testing.T) {
	for _, test := range []struct {
		preset                config.Preset
		refusal, field, keeps string
	}{
		{config.ZAI, "This model always engages in thinking and cannot be disabled", `"thinking"`, `"temperature"`},
		{config.DashScope, "The value of the enable_thinking parameter is restricted to True.", `"enable_thinking"`, `"temperature"`},
		{config.XAI, "This model does not support 'reasoning_effort' value 'none'", `"reasoning_effort"`, `"temperature"`},
		{config.Moonshot, "invalid temperature: only 1 is allowed for this model", `"temperature"`, `"thinking"`},
	} {
		b := newBench(t, config.Provider{Preset: test.preset})
		refusal := modeltest.Reply{Status: 400, Raw: `{"error":{"message":"` + test.refusal + `"}}`}
		b.replies(refusal, modeltest.Reply{Text: "hello"}, refusal)
		req := ask("hi")
		req.Params = config.Params{Thinking: config.EffortOff, Temperature: new(0.3)}
		equal(t, "the answer", b.answer(req).Message.Text, "hello")
		holds(t, b.Requests()[0].Body, test.field)
		holds(t, b.last().Body, test.keeps)
		lacks(t, b.last().Body, test.field)

		response, failure := b.failure(req, Rejected)
		equal(t, "the answer", response.Message.Text, "")
		holds(t, failure.Err.Error(), test.refusal)
		equal(t, "requests, with a refusal that stays", len(b.Requests()), 4)
	}
}

func TestAListedEffortGoesWithTheThinkingSwitch(t *testing.T) {
	b := newBench(t, config.Provider{Preset: config.ZAI})
	b.choice.Primary = "p/glm-5.2"
	req := ask("hi")
	req.Params.Thinking = config.EffortMax
	b.answer(req)
	holds(t, b.last().Body, `"thinking":{"type":"enabled"}`, `"reasoning_effort":"max"`)
}
