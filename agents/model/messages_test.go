package model

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/config"
	"roost/store"
)

func newClaude(t *testing.T, id config.ModelRef) *bench {
	b := newBench(t, config.Provider{Preset: config.Anthropic, APIKey: "sk-test"})
	b.choice.Primary = "p/" + id
	return b
}

func opens(index, block string) string {
	return `{"type":"content_block_start","index":` + index + `,"content_block":{` + block + `}}`
}

func adds(index, delta string) string {
	return `{"type":"content_block_delta","index":` + index + `,"delta":{` + delta + `}}`
}

func stops(reason string) string {
	return `{"type":"message_delta","delta":{"stop_reason":"` + reason + `"},"usage":{"output_tokens":7}}`
}

const starts = `{"type":"message_start","message":{"usage":` +
	`{"input_tokens":5,"cache_read_input_tokens":900,"cache_creation_input_tokens":95,"output_tokens":1}}}`

func TestMessagesAddressAndKey(t *testing.T) {
	for _, suffix := range []string{"", "/", "/v1", "/v1/"} {
		b := newBench(t, config.Provider{API: config.Messages, APIKey: "sk-test"})
		b.pool.providers["p"].BaseURL = strings.TrimSuffix(b.URL(), "/v1") + suffix
		b.answer(ask("hi"))
		equal(t, "keys", b.last().Header.Get("X-Api-Key")+", "+b.last().Header.Get("Authorization"), "sk-test, Bearer sk-test")
	}
	equal(t, "a bearer token for Anthropic itself", mayWantBearer("api.anthropic.com"), false)
}

func TestThinkingGoesBackInItsPlace(t *testing.T) {
	b := newClaude(t, "claude-sonnet-4-6")
	b.replies(modeltest.Reply{Raw: sse(starts,
		opens("0", `"type":"redacted_thinking","data":"opaque"`),
		opens("1", `"type":"text","text":""`), adds("1", `"text":"Looking."`),
		opens("2", `"type":"thinking","thinking":""`), adds("2", `"signature":"signed:a"`),
		opens("3", `"type":"tool_use","id":"a","name":"read","input":{}`), adds("3", `"partial_json":""`),
		stops("tool_use"))})
	first := b.answer(ask("hi"))
	usage := first.Usage
	equal(t, "usage", [4]int{usage.Input, usage.Cached, usage.CacheWritten, usage.Output}, [4]int{1000, 900, 95, 7})
	b.answer(followUp(ask("hi"), first.Message))
	holds(t, b.last().Body, `[{"type":"redacted_thinking","data":"opaque"},{"type":"text","text":"Looking."},`+
		`{"type":"thinking","thinking":"","signature":"signed:a"},{"type":"tool_use","id":"a","name":"read","input":{}}]`)
}

func TestThinkingSurvivesAChangedPrefix(t *testing.T) {
	for name, change := range map[string]func(*Request){
		"an edit":    func(r *Request) { r.Messages[0].Text = "hello" },
		"a summary":  func(r *Request) { r.Messages = slices.Delete(r.Messages, 1, 3) },
		"a new tool": func(r *Request) { r.Tools = []Tool{{Name: "write"}} },
	} {
		b := newClaude(t, "claude-opus-5-5")
		b.replies(modeltest.Reply{Reasoning: "why", Calls: []modeltest.Call{{Name: "read"}}})
		req := ask("hi")
		for step := range 5 {
			if step == 2 {
				change(&req)
			}
			req = followUp(req, b.answer(req).Message)
		}
		equal(t, name+": requests, of which one is refused", len(b.Requests()), 6)
		equal(t, name+": thoughts since", strings.Count(b.last().Body, `"thinking":"why"`), 2)
	}
}

func TestMessagesEndings(t *testing.T) {
	b := newClaude(t, "claude-sonnet-4-6")
	text := opens("0", `"type":"text","text":"So far"`)
	for event, kind := range map[string]Kind{
		stops("refusal"):  Rejected,
		`{"type":"ping"}`: Outage,
		`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`:              Outage,
		`{"type":"error","error":{"type":"invalid_request_error","message":"Output blocked"}}`:     Rejected,
		`{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long"}}`: Overflow,
	} {
		b.replies(modeltest.Reply{Raw: sse(starts, text, event)})
		response, _ := b.failure(ask("hi"), kind)
		equal(t, "input paid for", response.Usage.Input, 1000)
	}
	b.replies(modeltest.Reply{Raw: sse(starts, text, stops("model_context_window_exceeded"))})
	equal(t, "truncated", b.answer(ask("hi")).Truncated, true)
}

func TestEveryPassOfTheServerIsCounted(t *testing.T) {
	b := newClaude(t, "claude-sonnet-4-6")
	b.replies(modeltest.Reply{Raw: sse(starts, `{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"input_tokens":20,"output_tokens":3,`+
		`"iterations":[{"type":"compaction","input_tokens":500,"output_tokens":40},{"type":"message","input_tokens":20,"output_tokens":3}]}}`)})
	equal(t, "tokens", b.answer(ask("hi")).Usage.Tokens(), 563)
}

func TestPausedAnswerIsContinued(t *testing.T) {
	b := newClaude(t, "claude-sonnet-4-6")
	paused := modeltest.Reply{Raw: sse(starts, opens("0", `"type":"text","text":"Searching."`),
		opens("1", `"type":"server_tool_use","id":"s","input":{}`), adds("1", `"partial_json":"{\"q\":1}"`), stops("pause_turn"))}
	b.replies(paused, modeltest.Reply{Raw: sse(starts, opens("0", `"type":"text","text":"Found."`), stops("end_turn"))})
	response := b.answer(ask("hi"))
	equal(t, "text and calls", response.Message.Text+summary(response.Message.Calls), "Searching.\n\nFound.")
	equal(t, "tokens", response.Usage.Tokens(), 2014)
	holds(t, b.last().Body, `{"id":"s","input":{"q":1},"type":"server_tool_use"}`)

	b.replies(paused)
	equal(t, "an answer that pauses for ever is cut short", b.answer(ask("hi")).Truncated, true)
}

func TestEachRequestReadsTheWholeOfTheLastFromTheCache(t *testing.T) {
	b := newClaude(t, "claude-opus-5-5")
	req := ask("hi")
	req.System = strings.Repeat("Be kind. ", 600)
	b.answer(req)
	equal(t, "written by a request without a sequel", b.last().Bill.Written, 0)

	req.CacheKey = "chat"
	previous := 0
	for _, calls := range []int{1, 30, 0, 0, 12, 1, 0} {
		b.replies(modeltest.Reply{Reasoning: "why", Text: "Well.", Calls: slices.Repeat([]modeltest.Call{{Name: "read"}}, calls)})
		response := b.answer(req)
		equal(t, "read", response.Usage.Cached, previous)
		previous = response.Usage.Input
		req = followUp(req, response.Message)
		if calls == 0 {
			req.Messages = append(req.Messages, user("And?"))
		}
	}
	req.Messages = []store.Message{user("another chat")}
	equal(t, "the system prompt is shared", b.answer(req).Usage.Cached > 1024, true)
}

func TestClaudeIsCachedThroughOpenRouter(t *testing.T) {
	b := newBench(t, config.Provider{Preset: config.OpenRouter})
	b.replies(modeltest.Reply{Calls: slices.Repeat([]modeltest.Call{{Name: "read"}}, 12)})
	req := ask("hi")
	req.CacheKey = "chat"
	b.answer(req)
	lacks(t, b.last().Body, "cache_control")

	b.choice.Primary = "p/anthropic/claude-sonnet-5.5"
	wide := b.answer(req).Message
	holds(t, b.last().Body, `],"cache_control":{"type":"ephemeral"},`)
	b.answer(followUp(req, wide))
	holds(t, b.last().Body, `{"type":"text","text":"hi","cache_control":{"type":"ephemeral"}}`)
}

func TestHistoryMovesBetweenProtocols(t *testing.T) {
	b := newBench(t, config.Provider{Models: []config.Model{{ID: "r", API: config.Responses}, {ID: "claude-opus-5-5", API: config.Messages}}})
	b.Script(func(r modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Reasoning: "of " + r.Model, Calls: []modeltest.Call{{Name: "read", Arguments: `{"cut`}}}
	})
	req := Request{CacheKey: "chat", Messages: []store.Message{
		{Speaker: store.Assistant, Text: "A reminder."}, user(" "),
		{Speaker: store.Assistant, Text: "\n", Calls: []store.ToolCall{{ID: "functions.read:0", Name: "read"}}},
		{Speaker: store.Tool, Answers: "functions.read:0"}, user("Go on."),
	}}
	order := []string{"c", "r", "claude-opus-5-5", "r", "c", "claude-opus-5-5", "c"}
	for _, id := range order {
		b.choice.Primary = config.ModelRef("p/" + id)
		req = followUp(req, b.answer(req).Message)
		for _, other := range order {
			if other != id {
				lacks(t, b.last().Body, `"of `+other+`"`)
			}
		}
	}
	equal(t, "requests", len(b.Requests()), len(order))
}

func TestAlternativesLeaveTheTopOfASchema(t *testing.T) {
	b := newClaude(t, "claude-sonnet-4-6")
	req := ask("hi")
	req.Tools = []Tool{{Name: "find", Schema: json.RawMessage(`{"type":"object","anyOf":[{"required":["isbn"]}]}`)}}
	b.answer(req)
	holds(t, b.last().Body, "must match anyOf", "isbn")
}

func TestPDFsGoOnlyToModelsThatReadThem(t *testing.T) {
	const photo, document = "\x89PNG\r\n\x1a\n", "%PDF-1.7"
	req := ask("look")
	req.Messages[0].Images = []store.Image{loaded(photo), loaded(document)}
	req.Messages[0].Images[1].Pages = 1
	for _, test := range []struct {
		api  config.API
		id   config.ModelRef
		want string
	}{
		{config.Messages, "claude-haiku-4-5", photo + document},
		{config.Messages, "kimi", photo},
		{config.Responses, "gpt-5.6", photo + document},
		{config.Completions, "claude-haiku-4-5", photo},
	} {
		b := newBench(t, config.Provider{API: test.api})
		b.choice.Primary = "p/" + test.id
		b.answer(req)
		equal(t, string(test.id), strings.Join(b.last().Last().Images, ""), test.want)
	}
}
