package model

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"roost/agents/model/modeltest"
	"roost/config"
)

func TestFailuresAreClassifiedAndExplained(t *testing.T) {
	message := func(text string) string { return `{"error":{"message":"` + text + `"}}` }
	half := delta(`"content":"half"`)
	for name, test := range map[string]struct {
		status int
		body   string
		kind   Kind
		says   string
	}{
		"OpenAI rate limit":  {429, `{"error":{"message":"Slow down","code":"rate_limit_exceeded"}}`, Outage, "Slow down"},
		"OpenAI quota":       {429, `{"error":{"message":"Check your plan","code":"insufficient_quota"}}`, Billing, "Check your plan"},
		"OpenAI overflow":    {400, message("Your input exceeds the context window"), Overflow, "exceeds"},
		"OpenAI key":         {401, message("Incorrect API key"), Auth, "HTTP 401"},
		"Anthropic overflow": {400, message("prompt is too long: 9 > 8"), Overflow, "9 > 8"},
		"Anthropic credit":   {400, message("Your credit balance is too low"), Billing, "credit"},
		"Anthropic busy":     {529, message("Overloaded"), Outage, "Overloaded"},
		"Gemini overflow":    {400, `[` + message("The input token count is too high") + `]`, Overflow, "400: The input"},
		"Gemini key":         {400, `[` + message("API key not valid") + `]`, Auth, "400: API key"},
		"OpenRouter credit":  {402, message("Add credits"), Billing, "Add credits"},
		"OpenRouter relays":  {400, `{"error":{"message":"Provider returned error","metadata":{"raw":"prompt is too long"}}}`, Overflow, "too long"},
		"Moonshot credit":    {429, `{"error":{"message":"Suspended","type":"exceeded_current_quota_error"}}`, Billing, "Suspended"},
		"llama.cpp overflow": {400, `{"error":{"code":400,"message":"too big","type":"exceed_context_size_error"}}`, Overflow, "too big"},
		"llama.cpp loading":  {503, message("Loading model"), Outage, "Loading"},
		"llama.cpp flags":    {500, message("tools param requires --jinja flag"), Rejected, "--jinja"},
		"vLLM flags":         {400, `{"object":"error","message":"requires --enable-auto-tool-choice"}`, Rejected, "400: requires --enable-auto-tool-choice"},
		"Ollama no model":    {404, `{"error":"model not found"}`, Rejected, "404: model not found"},
		"proxy page":         {502, "<html>\nBad Gateway\n" + strings.Repeat("x", 1<<20), Outage, "<html> Bad Gateway"},

		"LM Studio wrong path":  {200, `{"error":"Unexpected endpoint"}`, Rejected, "Unexpected endpoint"},
		"web page":              {200, "<html>Sign in</html>", Rejected, "baseUrl"},
		"nothing but the end":   {200, sse("[DONE]"), Outage, "ended before"},
		"cut within an event":   {200, sse(half) + `data: {"choi`, Outage, "broke off"},
		"error after a comment": {200, ": OPENROUTER PROCESSING\n\n" + sse(message("upstream died")), Outage, "upstream died"},
		"error as a string":     {200, sse(half, `{"error":"out of memory"}`), Outage, "out of memory"},
		"error not first":       {200, sse(half, `{"id":"1","error":{"code":502,"message":"gone"},"choices":[{"finish_reason":"error"}]}`), Outage, "gone"},
		"overflow in a stream":  {200, sse(message("maximum context length is 8")), Overflow, "is 8"},
		"finish by error":       {200, sse(half, finish("error")), Outage, "error"},
		"DeepSeek out of room":  {200, sse(half, finish("insufficient_system_resource")), Outage, "resource"},
		"content filter":        {200, sse(finish("content_filter")), Rejected, "filter"},
		"endless event":         {200, "data: " + strings.Repeat("x", maxEventBytes), Rejected, "limit"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, config.Provider{})
			b.replies(modeltest.Reply{Status: test.status, Raw: test.body})
			_, failure := b.failure(ask("hi"), test.kind)
			holds(t, failure.Error(), "p/m", test.says)
			equal(t, "the error is short", len(failure.Error()) < 600, true)
			equal(t, "attempts", len(b.Requests()), 1)
		})
	}
}

func coded(code, text string) string {
	return fmt.Sprintf(`{"error":{"message":%q,"code":%q}}`, text, code)
}

func TestMisleadingErrors(t *testing.T) {
	type class struct {
		kind     Kind
		doubtful bool
		wait     time.Duration
	}
	for name, test := range map[string]struct {
		status int
		body   string
		want   class
	}{
		"OpenAI: more than a minute's tokens":  {429, coded("rate_limit_exceeded", "Request too large for m on tokens per min (TPM): Limit 30000, Requested 41000."), class{kind: Overflow}},
		"OpenAI: the minute's tokens are used": {429, coded("rate_limit_exceeded", "Rate limit reached (TPM): Limit 30000, Used 29000. Please try again in 450ms."), class{Outage, true, 450 * time.Millisecond}},
		"OpenAI: moderation":                   {400, coded("invalid_prompt", "Flagged"), class{kind: Rejected}},
		"OpenAI: its own fault":                {500, coded("", "The server had an error"), class{Outage, true, 0}},
		"Groq: more than a minute's tokens":    {413, coded("rate_limit_exceeded", "Request too large for model `m` on tokens per minute (TPM): Limit 6000, Requested 9000, please"), class{kind: Overflow}},
		"Groq: a long wait":                    {429, coded("rate_limit_exceeded", "Rate limit reached. Please try again in 2m7.5s. Need more?"), class{Outage, true, 127500 * time.Millisecond}},
		"Groq: a bad call":                     {400, coded("tool_use_failed", "Failed to call a function"), class{kind: BadCall}},
		"Groq: a bad call in a stream":         {200, sse(coded("tool_use_failed", "Failed to call a function")), class{kind: BadCall}},
		"Groq: no capacity":                    {498, coded("capacity_exceeded", "Flex tier is full"), class{kind: Outage}},
		"Anthropic: usage limit":               {400, coded("", "You have reached your specified API usage limits."), class{Billing, true, 0}},
		"Anthropic: busy":                      {529, coded("", "Overloaded"), class{kind: Outage}},
		"Anthropic: busy in a stream":          {200, sse(`{"error":{"type":"overloaded_error","message":"Overloaded"}}`), class{kind: Outage}},
		"Anthropic: no room for the answer":    {400, coded("", "input length and `max_tokens` exceed context limit: 9 + 8 > 10"), class{kind: Overflow}},
		"Gemini: a wait in the details":        {429, `[{"error":{"code":429,"message":"You exceeded your current quota","details":[{"links":[]},{"retryDelay":"37s"}]}}]`, class{Outage, true, 37 * time.Second}},
		"Gemini: a wait in the message":        {429, coded("", "Quota exceeded, limit: 10, model: m\nPlease retry in 8.5s."), class{Outage, true, 8500 * time.Millisecond}},
		"Gemini: no quota":                     {429, coded("", "Quota exceeded for metric: requests, limit: 0, model: m\nPlease retry in 8s."), class{kind: Billing}},
		"Mistral: an unknown field":            {422, `{"object":"error","message":{"detail":[{"type":"extra_forbidden","input":"insufficient balance"}]}}`, class{kind: Rejected}},
		"OpenRouter: no credit":                {402, coded("402", "You requested up to 8192 tokens, but can only afford 12."), class{kind: Billing}},
		"OpenRouter: moderation":               {403, coded("403", `m requires moderation on OpenAI. Your input was flagged for "violence"`), class{kind: Rejected}},
		"OpenRouter: the key's cap":            {403, coded("403", "Key limit exceeded (monthly limit)."), class{Billing, true, 0}},
		"Azure: content filter":                {400, coded("content_filter", "The response was filtered"), class{kind: Rejected}},
		"Bedrock: overflow":                    {400, `{"message":"Input is too long for requested model."}`, class{kind: Overflow}},
		"llama.cpp: no vision":                 {500, coded("500", "image input is not supported - hint: provide the mmproj"), class{kind: Rejected}},
		"llama.cpp: overflow":                  {500, coded("500", "the request exceeds the available context size"), class{kind: Overflow}},
		"Ollama: a bad call":                   {500, `{"error":"error parsing tool call: raw='{'"}`, class{kind: BadCall}},
		"a firewall":                           {403, "<html>Blocked</html>", class{Auth, true, 0}},
		"a wrong key":                          {401, coded("invalid_api_key", "No"), class{kind: Auth}},
		"a wait in other words":                {503, coded("", "Try again in a while"), class{kind: Outage}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, config.Provider{})
			b.replies(modeltest.Reply{Status: test.status, Raw: test.body})
			_, failure := b.failure(ask("hi"), test.want.kind)
			equal(t, "class", class{failure.Kind, failure.Doubtful, failure.RetryAfter}, test.want)
		})
	}
}

func TestAnOutputLimitThatTheAccountCannotBearIsLowered(t *testing.T) {
	for _, refusal := range []modeltest.Reply{
		{Status: 402, Text: "You requested up to 8192 tokens, but can only afford 2000. To increase, add credit"},
		{Status: 413, Text: "Request too large for model `m` on tokens per minute (TPM): Limit 6000, Requested 8200, please"},
	} {
		b := newBench(t, config.Provider{})
		b.Script(func(r modeltest.Request) modeltest.Reply {
			if !strings.Contains(r.Body, `"max_tokens":1500`) {
				return refusal
			}
			return modeltest.Reply{Text: "ok"}
		})
		b.inVirtualTime(t, func(t *testing.T) {
			b.answer(ask("hi"))
			b.answer(ask("hi"))
			equal(t, "requests for two answers", len(b.Requests()), 3)
			time.Sleep(outputCapLife)
			b.answer(ask("hi"))
			equal(t, "requests once the cap has lapsed", len(b.Requests()), 5)
		})
	}
}

func TestABadCallIsAskedForAgainAFewTimes(t *testing.T) {
	bad := modeltest.Reply{Raw: sse(coded("tool_use_failed", "Failed to call a function"))}
	b := retrying(t, config.Provider{})
	b.replies(bad, bad, modeltest.Reply{Text: "ok"}, bad)
	b.answer(ask("hi"))
	_, _ = b.failure(ask("hi"), BadCall)
	equal(t, "requests", len(b.Requests()), 2*maxBadCalls)
}

func TestErrorsHoldNoSecrets(t *testing.T) {
	b := newBench(t, config.Provider{APIKey: "sk-key/123", Headers: map[string]config.Secret{"X-Proxy": "Token hunter2"}})
	const echo = `sk-key/123 sk-key%2F123 sk-key\/123 hunter2`
	for _, reply := range []modeltest.Reply{
		{Status: 400, Text: echo},
		{Status: 400, Raw: echo},
		{Status: 400, Raw: strings.Repeat("x", 484) + echo},
		{Raw: echo},
		{Raw: sse(`{"error":{"code":400,"message":"` + echo + `"}}`)},
	} {
		b.replies(reply)
		_, failure := b.failure(ask("hi"), Rejected)
		for err := error(failure); err != nil; err = errors.Unwrap(err) {
			lacks(t, fmt.Sprintf("%v %#v", err, err), "sk-k", "hunter2")
		}
	}
	equal(t, "key sent", b.last().Header.Get("Authorization"), "Bearer sk-key/123")
	equal(t, "header sent", b.last().Header.Get("X-Proxy"), "Token hunter2")
}

func TestRedirectIsNotFollowed(t *testing.T) {
	b, elsewhere := newBench(t, config.Provider{}), modeltest.New(t)
	b.replies(modeltest.Reply{Status: 307, Header: http.Header{"Location": {elsewhere.URL() + "/chat/completions"}}})
	_, failure := b.failure(ask("hi"), Rejected)
	holds(t, failure.Error(), "redirects to "+elsewhere.URL())
	equal(t, "requests elsewhere", len(elsewhere.Requests()), 0)
}

func TestBadSettings(t *testing.T) {
	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangsUp.Close()
	b := &bench{tb: t, pool: NewPool(config.Models{Providers: map[config.ProviderID]config.Provider{
		"down":    {BaseURL: strings.Replace(hangsUp.URL, "//", "//me:hunter2@", 1)},
		"newline": {BaseURL: hangsUp.URL, APIKey: "hunter2\n"},
		"url":     {BaseURL: "http://me:hunter2"},
	}})}
	for ref, kind := range map[config.ModelRef]Kind{"down/m": Outage, "newline/m": Rejected, "url/m": Rejected, "nobody/m": Rejected, "down": Rejected} {
		b.choice.Primary = ref
		_, failure := b.failure(ask("hi"), kind)
		lacks(t, failure.Error(), "hunter2")
	}
}

func TestOverflow(t *testing.T) {
	long := ask(strings.Repeat("word ", 5000))
	b := newBench(t, config.Provider{})
	b.SetWindow(4096)
	_, _ = b.failure(long, Overflow)

	b = newBench(t, config.Provider{Preset: config.Ollama, Models: []config.Model{{ID: "large", ContextWindow: 32768}}})
	_, _ = b.failure(long, Overflow)
	equal(t, "requests that Ollama would have cut", len(b.Requests()), 0)
	b.choice.Primary = "p/large"
	b.answer(long)
}
