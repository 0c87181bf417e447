package model

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/config"
	"roost/store"
)

// everyProvider runs a test on each preset, on an unknown server and on the Responses API.
func everyProvider(t *testing.T, test func(*testing.T, *bench)) {
	for _, preset := range append(config.Presets(), "custom") {
		t.Run(string(preset), func(t *testing.T) { test(t, newBench(t, config.Provider{Preset: preset})) })
	}
	t.Run("responses", func(t *testing.T) { test(t, newBench(t, config.Provider{API: config.Responses})) })
}

// promptOf is the bytes that a provider caches, in its order, up to the end of the last message.
func promptOf(t *testing.T, request modeltest.Request) string {
	var body fields
	if err := json.Unmarshal([]byte(request.Body), &body); err != nil {
		t.Fatal(err)
	}
	prompt := slices.Concat(body["tools"], body["system"], body["instructions"], body["messages"], body["input"])
	return strings.TrimSuffix(string(prompt), "]")
}

func TestToolRoundTripKeepsThePrefix(t *testing.T) {
	everyProvider(t, func(t *testing.T, b *bench) {
		name := config.ToolName("calendar.events/" + strings.Repeat("list", 20))
		req := ask("<b>你好</b> \"there\"\x00")
		req.System, req.Tools = "Be kind.", []Tool{{Name: name}, {Name: "read", Schema: json.RawMessage(`{ "type": "object" }`)}}
		b.Script(func(r modeltest.Request) modeltest.Reply {
			return modeltest.Reply{Reasoning: "private", Text: "Looking.", Calls: []modeltest.Call{{Name: r.Tools[0]}, {Name: "read", Arguments: `{"path": "a`}}}
		})
		first := b.answer(req).Message
		equal(t, "text", first.Text, "Looking.")
		equal(t, "first call", first.Calls[0], store.ToolCall{ID: "call_1_0", Name: name, Arguments: "{}"})
		equal(t, "broken arguments", first.Calls[1].Arguments, `{"path": "a`)
		equal(t, "system", b.last().System, req.System)
		equal(t, "question", b.last().Last().Content, req.Messages[0].Text)

		for range 3 {
			before := promptOf(t, b.last())
			req = followUp(req, first)
			first = b.answer(req).Message
			equal(t, "the prefix is unchanged", strings.HasPrefix(promptOf(t, b.last()), before), true)
		}
		equal(t, "arguments sent back", b.last().Messages[1].ToolCalls[1].Arguments, `{"invalid_arguments":"{\"path\": \"a"}`)
	})
}

func TestUntidyHistory(t *testing.T) {
	everyProvider(t, func(t *testing.T, b *bench) {
		history := []store.Message{
			user("one"), {Speaker: store.Assistant}, user("two"),
			{Speaker: store.Assistant, Text: "A reminder."},
			{Speaker: store.Assistant, Calls: []store.ToolCall{{ID: "c", Name: "made up!", Arguments: "[]"}}},
			{Speaker: store.Tool, Answers: "c"},
		}
		b.answer(Request{Messages: history})
		var got []string
		for _, m := range b.last().Messages {
			got = append(got, m.Role+": "+m.Content)
		}
		equal(t, "history", strings.Join(got, "|"), "user: one\n\ntwo|assistant: A reminder.|tool: (empty)")
		equal(t, "the caller's history", history[0].Text+history[5].Text, "one")
	})
}

func TestTruncatedAnswerHasNoCalls(t *testing.T) {
	everyProvider(t, func(t *testing.T, b *bench) {
		b.replies(modeltest.Reply{Text: "So far", Calls: []modeltest.Call{{Name: "write", Arguments: "{}"}}, Truncated: true})
		response := b.answer(ask("hi"))
		if want := (store.Message{Speaker: store.Assistant, Text: "So far"}); !response.Truncated || !reflect.DeepEqual(response.Message, want) {
			t.Errorf("got %+v", response)
		}
	})
}

func TestEndpointLimitAndCacheKey(t *testing.T) {
	const chat, responses = "/v1/chat/completions", "/v1/responses"
	for _, test := range []struct {
		preset      config.Preset
		id          string
		path, limit string
	}{
		{config.OpenAI, "gpt-4o", chat, `"max_completion_tokens":10`},
		{config.OpenAI, "gpt-6-astra", responses, `"max_output_tokens":16`},
		{config.OpenAI, "gpt-5-codex", responses, `"max_output_tokens":16`},
		{config.OpenAI, "listed", responses, `"max_output_tokens":16`},
		{config.Ollama, "qwen3", chat, `"max_tokens":10`},
		{config.Gemini, "gemini-3-pro", chat, `"max_tokens":10`},
		{config.OpenRouter, "openai/gpt-6-sol", chat, `"max_tokens":10`},
		{"relay", "o3", chat, `"max_completion_tokens":10`},
	} {
		b := newBench(t, config.Provider{Preset: test.preset, Models: []config.Model{{ID: "listed", API: config.Responses}}})
		b.choice.Primary = config.ModelRef("p/" + test.id)
		req := ask("hi")
		req.MaxOutput, req.CacheKey = 10, "telegram:700000001"
		b.answer(req)
		equal(t, "model", b.last().Model, test.id)
		equal(t, test.id+" path", b.last().Path, test.path)
		holds(t, b.last().Body, test.limit)
		lacks(t, b.last().Body, "700000001")
		equal(t, test.id+" gets a cache key", strings.Contains(b.last().Body, "prompt_cache_key"), test.preset == config.OpenAI)
	}

	b := newBench(t, config.Provider{Models: []config.Model{{ID: "m", MaxTokens: 77}}})
	b.answer(ask("hi"))
	holds(t, b.last().Body, `"max_tokens":77`)
}

func TestUnsendableTools(t *testing.T) {
	b, req := newBench(t, config.Provider{Preset: config.OpenAI}), ask("hi")
	req.Tools = []Tool{{Name: "broken", Schema: json.RawMessage(`{`)}}
	_, failure := b.failure(req, Rejected)
	holds(t, failure.Error(), "broken")

	req.Tools = nil
	for i := range 129 {
		req.Tools = append(req.Tools, Tool{Name: config.ToolName(fmt.Sprint("t", i))})
	}
	_, failure = b.failure(req, Rejected)
	holds(t, failure.Error(), "at most 128")
}
