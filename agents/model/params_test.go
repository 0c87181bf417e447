package model

import (
	"encoding/json"
	"strings"
	"testing"

	"roost/config"
)

func TestEffortAndTemperature(t *testing.T) {
	claude := config.Provider{API: config.Messages}
	responses := config.Provider{API: config.Responses}
	for _, test := range []struct {
		provider    config.Provider
		id          config.ModelRef
		effort      config.Effort
		want        string
		temperature bool
	}{
		{claude, "claude-opus-5-5", config.EffortOff, `{"type":"adaptive"},"output_config":{"effort":"low"}`, false},
		{claude, "claude-opus-5-20260901", config.EffortOff, `{"type":"disabled"}`, false},
		{claude, "claude-sonnet-4-6", config.EffortMax, `{"effort":"max"}`, false},
		{claude, "claude-sonnet-4-20250514", config.EffortHigh, `{"type":"enabled","budget_tokens":4096}`, false},
		{claude, "claude-haiku-4-5", config.EffortOff, `{"type":"disabled"}`, true},
		{responses, "gpt-5.6-sol", config.EffortMax, `"reasoning":{"effort":"max"}`, false},
		{responses, "gpt-5.4-mini", config.EffortOff, `"reasoning":{"effort":"none"}`, true},
		{responses, "gpt-5-mini", config.EffortOff, `"reasoning":{"effort":"minimal"}`, false},
		{responses, "gpt-7", config.EffortMinimal, `"reasoning":{"effort":"low"}`, false},
		{config.Provider{Preset: config.Gemini}, "gemini-3-pro", config.EffortMax, `"reasoning_effort":"high"`, true},
		{config.Provider{Preset: config.OpenRouter}, "x-ai/grok", config.EffortOff, `"reasoning":{"effort":"none"}`, true},
		{config.Provider{Preset: config.DeepSeek}, "deepseek", config.EffortOff, `"thinking":{"type":"disabled"}`, true},
		{config.Provider{Preset: config.VLLM}, "qwen3", config.EffortOff, `"chat_template_kwargs":{"enable_thinking":false}`, true},
	} {
		b := newBench(t, test.provider)
		b.choice.Primary = "p/" + test.id
		req := ask("hi")
		req.MaxOutput = 8192
		req.Params = config.Params{Thinking: test.effort, Temperature: new(0.0)}
		b.answer(req)
		holds(t, b.last().Body, test.want)
		equal(t, string(test.id)+" gets the temperature", strings.Contains(b.last().Body, `"temperature":0`), test.temperature)
	}
}

func TestExtraFieldsAddReplaceAndRemove(t *testing.T) {
	everyProvider(t, func(t *testing.T, b *bench) {
		req := ask("hi")
		req.Params.Temperature = new(0.5)
		req.Params.ExtraBody = config.ExtraBody{
			"seed": json.RawMessage(`9007199254740993`), "model": json.RawMessage(`"other"`), "temperature": json.RawMessage(`null`),
		}
		b.answer(req)
		holds(t, b.last().Body, `"seed":9007199254740993`, `"model":"other"`)
		lacks(t, b.last().Body, "temperature", `"model":"m"`)
	})
}
