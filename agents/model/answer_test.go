package model

import (
	"math"
	"strings"
	"testing"

	"roost/agents/model/modeltest"
	"roost/config"
	"roost/store"
)

func summary(calls []store.ToolCall) string {
	var text strings.Builder
	for _, call := range calls {
		text.WriteString(string(call.Name) + call.Arguments)
	}
	return text.String()
}

func TestCallsAreAssembled(t *testing.T) {
	const a, b = `"function":{"name":"f","arguments":"{\"a\":1}"}`, `"function":{"name":"f","arguments":"{\"b\":2}"}`
	const both = `f{"a":1}f{"b":2}`
	for name, fragments := range map[string][]string{
		"interleaved": {
			`"index":0,"id":"x","function":{"name":"f","arguments":"{\"a\""}`, `"index":1,"id":"y"`, `"index":1,` + b,
			`"index":0`, `"index":0,"function":{"arguments":":1}"}`,
		},
		"repeated index":  {`"index":0,"id":"x",` + a, `"index":0,"id":"y",` + b},
		"no index":        {`"id":"x",` + a, `"id":"y",` + b},
		"no index, no id": {`"id":"",` + a, b},
		"repeated id":     {`"index":0,"id":"x",` + a, `"index":1,"id":"x",` + b},
		"repeated name": {
			`"id":"x","function":{"name":"f","arguments":"{\"a\""}`, `"id":"x","function":{"name":"f","arguments":":1}"}`,
			`"id":"x","function":{"name":"f","arguments":""}`, `"id":"y",` + b,
		},
		"arguments as an object": {`"index":0,"function":{"name":"f","arguments":{"a":1}}`, `"index":1,` + b},
	} {
		t.Run(name, func(t *testing.T) {
			var events []string
			for _, fragment := range fragments {
				events = append(events, delta(`"tool_calls":[{`+fragment+`}]`))
			}
			b := newBench(t, config.Provider{})
			b.replies(whole(events...))
			req, ids := ask("hi"), map[store.CallID]bool{"": true}
			for range 2 {
				message := b.answer(req).Message
				equal(t, "calls", summary(message.Calls), both)
				for _, call := range message.Calls {
					equal(t, "the id is empty or used", ids[call.ID], false)
					ids[call.ID] = true
				}
				req = followUp(req, message)
			}
		})
	}
}

func TestStreamDialects(t *testing.T) {
	for name, raw := range map[string]string{
		"keep-alives":   strings.Repeat(": OPENROUTER PROCESSING\n\n", 500) + whole(delta(`"content":"ok"`)).Raw,
		"CRLF, no DONE": "data:" + delta(`"content":"ok"`) + "\r\n\r\ndata:" + finish("stop"),
		"only DONE":     sse(delta(`"content":"ok"`), "[DONE]"),
		"null error":    whole(`{"error":null,"choices":[{"delta":{"content":"ok"}}]}`).Raw,
		"parts":         whole(delta(`"content":[{"type":"thinking","text":"no"},{"type":"text","text":"ok"}]`)).Raw,
		"refusal":       whole(delta(`"content":null,"refusal":"ok"`)).Raw,
		"usage cut off": sse(delta(`"content":"ok"`), finish("stop")) + `data: {"usa`,
	} {
		b := newBench(t, config.Provider{})
		b.replies(modeltest.Reply{Raw: raw})
		equal(t, name, b.answer(ask("hi")).Message.Text, "ok")
	}
}

func TestUsage(t *testing.T) {
	const counts = `"prompt_tokens":1000,"completion_tokens":50`
	const cached = `"prompt_tokens_details":{"cached_tokens":400}`
	b := newBench(t, config.Provider{Models: []config.Model{{ID: "m", Cost: &config.Cost{Input: 2, Output: 10, CacheRead: new(0.5)}}}})
	for name, event := range map[string]string{
		"OpenAI":   `{"choices":[],"usage":{` + counts + `,` + cached + `}}`,
		"DeepSeek": `{"usage":{` + counts + `,"prompt_cache_hit_tokens":400}}`,
		"Moonshot": `{"choices":[{"usage":{` + counts + `,"cached_tokens":400}}]}`,
		"Groq":     `{"x_groq":{"usage":{` + counts + `,` + cached + `}}}`,
		"Gemini":   `{"usage":{"prompt_tokens":1000,"completion_tokens":5,"total_tokens":1050,` + cached + `}}`,
	} {
		b.replies(modeltest.Reply{Raw: sse(delta(`"content":"ok"`), finish("stop"), event, "[DONE]")})
		usage := b.answer(ask("hi")).Usage
		usage.Dollars = math.Round(usage.Dollars * 1e6)
		equal(t, name, usage, store.Usage{Calls: 1, PricedCalls: 1, Input: 1000, Cached: 400, Output: 50, Dollars: 600*2 + 400*0.5 + 50*10})
	}

	b.replies(modeltest.Reply{Text: "Fine, thanks. ", Reasoning: "Be polite.", NoUsage: true})
	usage := b.answer(ask("hi")).Usage
	equal(t, "estimated and priced", usage.Estimated && usage.Dollars > 0, true)
	equal(t, "input", usage.Input, new(ask("hi")).EstimateTokens())
	equal(t, "output", usage.Output, EstimateTokens("Fine, thanks. Be polite."))
}

func TestEstimateWeighsScripts(t *testing.T) {
	for text, want := range map[string][2]int{
		"q3Zk8xWv0Lp9TgHn2RbY7mKd": {18, 28},
		"":                         {0, 0},
		"The quick brown fox jumps over the lazy dog.": {10, 14},
		"今天天气很好，我们去公园散步吧。":                             {16, 24},
		`if (x[0] != y) { return {"a": 1}; }`:          {16, 24},
	} {
		if got := EstimateTokens(text); got < want[0] || got > want[1] {
			t.Errorf("%q: %d tokens, want %d to %d", text, got, want[0], want[1])
		}
	}
}
