package model

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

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
