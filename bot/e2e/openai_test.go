package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"roost/agents/model/modeltest"
	"roost/bot/admin"
)

const completions = "POST /v1/chat/completions"

func completion(text string) string {
	content, _ := json.Marshal(text)
	return `{"model": "main", "messages": [{"role": "user", "content": ` + string(content) + `}]}`
}

// awaitForgotten waits until requests to /v1 have left nothing but their cost.
func (w *world) awaitForgotten() {
	w.Helper()
	w.until("nothing of /v1 is left", func() bool {
		folders, _ := filepath.Glob(filepath.Join(w.home, "private/*/for.exchange*"))
		status, sessions := roostJSON[admin.Status](w, "status"), w.roost("sessions", "list")
		return len(folders)+status.Items+status.Replies+status.SetAside+status.Turns == 0 &&
			!strings.Contains(sessions, "/api/") && !strings.Contains(sessions, "/task/")
	})
}

// worldForClients has the agents and the model that the clients' scripts in testdata/npm expect.
func worldForClients(t *testing.T) *world {
	w := newWorld(t, `agents: {default: main, defaults: {model: local/echo}, entries: {main: {}, poor: {budget: {tokensPerDay: 1}}}}`).start()
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		reply := obey(r)
		switch last := r.Last().Content; {
		case strings.HasPrefix(last, "linger"):
			return modeltest.Reply{Text: "first words", Pause: make(chan struct{})}
		case strings.HasPrefix(last, "unpaid"):
			return modeltest.Reply{Status: http.StatusPaymentRequired}
		case r.Last().Role == "tool" && strings.Contains(r.Messages[0].Content, "doomed"):
			return modeltest.Reply{Status: http.StatusPaymentRequired}
		case len(reply.Calls) > 0:
			reply.Text = "Let me see."
		}
		return reply
	})
	return w
}

func TestOpenAIsOwnClientTalksToAgents(t *testing.T) {
	w := worldForClients(t)
	w.node("openai.mjs", "openai", "")

	first := w.asked("/new")[0]
	if w.contains(first.System, "Be terse."); len(first.Messages) != 3 || first.Messages[1].Content != "noted" {
		t.Errorf("the history is %+v", first.Messages)
	}
	if images := w.asked("look")[0].Last().Images; len(images) != 1 || !strings.HasSuffix(images[0], "pixels") {
		t.Errorf("the model saw the images %q", images)
	}
	if failed := len(w.asked("unpaid")); failed != 2 {
		t.Errorf("two failing requests made %d turns", failed)
	}
	w.awaitForgotten()
	w.contains(w.roost("usage"), "api:client")
}

// wantHistory checks the messages of the first request that ended with a text. Each is a role and how its content starts.
func (w *world) wantHistory(last string, wanted ...string) modeltest.Request {
	w.Helper()
	request := w.asked(last)[0]
	matches := func(m modeltest.Message, want string) bool { return strings.HasPrefix(m.Role+": "+m.Content, want) }
	if !slices.EqualFunc(request.Messages, wanted, matches) {
		w.Errorf("the history is %+v, not %q", request.Messages, wanted)
	}
	return request
}

func TestOpenAIsOwnClientGetsResponses(t *testing.T) {
	w := worldForClients(t)
	w.node("openai-responses.mjs", "openai", "")

	second := w.wantHistory("and then", "user: first", "assistant: echo: first", "user: and then")
	w.contains(second.System, "Be terse.", "Rhyme.")
	if images := w.asked("look")[0].Last().Images; len(images) != 1 || !strings.HasSuffix(images[0], "pixels") {
		t.Errorf("the model saw the images %q", images)
	}
	w.awaitForgotten()
}

func TestTheAISDKTalksToAgentsOnItsDefaults(t *testing.T) {
	w := worldForClients(t)
	w.node("ai-sdk.mjs", "@ai-sdk/openai", "")

	third := w.wantHistory("third", "user: first", "assistant: echo: first", "user: second", "assistant: echo: second", "user: third")
	w.contains(third.System, "Be terse.")
	w.wantHistory("unstored", "user: first", "assistant: echo: first", "user: unstored")
	w.contains(w.asked("forecast")[0].System, "(weather)")
	if images := w.asked("look")[0].Last().Images; len(images) != 1 || !strings.HasSuffix(images[0], "pixels") {
		t.Errorf("the model saw the images %q", images)
	}
	turns := 0
	for _, request := range w.model.Requests() {
		if len(request.Messages) == 1 && strings.Contains(request.Last().Content, "doomed") {
			turns++
		}
	}
	if turns != 2 {
		t.Errorf("two requests that failed after a tool had run made %d turns", turns)
	}
	w.awaitForgotten()
}

// The requests have the shapes that Open WebUI builds with native function calling, which is its default.
func TestOpenWebUIsRequestsAreAnswered(t *testing.T) {
	w := newWorld(t).start()
	const tools = `"tools": [
		{"type": "function", "function": {"name": "get_current_timestamp", "description": "Now.", "parameters": {"type": "object", "properties": {}}}},
		{"type": "function", "function": {"name": "search_notes", "parameters": {"type": "object", "properties": {"query": {"type": "string"}}}}}]`

	chat := w.fetch(completions, `{"model": "main", "stream": true, "messages": [{"role": "user", "content": "hello"}], `+tools+`}`)
	w.wantStatus(chat, http.StatusOK, `"finish_reason":"stop"`, "data: [DONE]")
	w.contains(chat.header.Get("X-Roost-Ignored"), "tools")
	w.contains(w.asked("hello")[0].System, "(get_current_timestamp, search_notes), which are not connected")

	// A chat that another model began.
	w.wantStatus(w.fetch(completions, `{"model": "main", "stream": true, `+tools+`, "messages": [
		{"role": "user", "content": "my notes?"},
		{"role": "assistant", "content": "", "tool_calls": [{"id": "c1", "type": "function", "function": {"name": "search_notes", "arguments": "{}"}}]},
		{"role": "tool", "tool_call_id": "c1", "content": "buy figs"},
		{"role": "assistant", "content": "Figs."},
		{"role": "user", "content": "how many"}]}`), http.StatusOK, "data: [DONE]")
	switched := w.wantHistory("how many", "user: my notes?", "assistant: ", "tool: buy figs", "assistant: Figs.", "user: how many")
	w.contains(fmt.Sprint(switched.Messages[1].ToolCalls), "search_notes")

	// Titles, tags and follow-ups are asked for in a message, and parsed from the answer.
	const title = `{"title": "🌱 Figs & *notes*"}`
	w.model.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: title} })
	task := w.fetch(completions, `{"model": "main", "stream": false, "max_completion_tokens": 1000,
		"messages": [{"role": "user", "content": "### Task:\nName this chat, as JSON.\n<chat_history>\nUSER: my notes?\n</chat_history>"}]}`)
	var answer struct {
		Choices []struct{ Message struct{ Content string } }
	}
	w.check(json.Unmarshal([]byte(task.body), &answer))
	if len(answer.Choices) != 1 || answer.Choices[0].Message.Content != title {
		t.Errorf("the title came as %s", task.body)
	}
	w.awaitForgotten()
}

func TestARequestToV1SeesNobodysThingsAndLeavesNone(t *testing.T) {
	w := newWorld(t).start()
	w.ask(ana, call("memory_save", "text", "the safe opens with ana-secret"))
	w.roost("chat", call("memory_save", "text", "the safe opens with owner-secret"))
	private := w.write("private/main/for.person.ana/diary.txt", "diary-secret")
	before := len(w.prompts())

	w.wantStatus(w.fetch(completions, completion(
		call("memory_search", "query", "safe")+call("read", "path", private)+
			call("memory_save", "text", "program-secret", "shared", true)+call("cron", "action", "add", "text", "x", "every", "1h"),
	)), http.StatusOK, "outside your folders", "memory_save is not allowed", "cron is not allowed")
	w.lacks(w.prompts()[before:], "ana-secret", "owner-secret", "diary-secret")

	w.wantStatus(w.fetch(completions, completion(call("sessions_spawn", "task", "child-secret"))), http.StatusOK, "echo: child-secret")
	w.wantStatus(w.fetch(completions, completion("afresh")), http.StatusOK)
	w.lacks(w.asked("afresh")[0].Body, "secret")
	w.awaitForgotten()
	delegated := roostJSON[[]admin.Trace](w, "trace")[1].Run.ID
	tree := w.fetch("POST /api/traces", `{"id": `+fmt.Sprint(delegated)+`}`).body
	w.contains(tree, `"trigger":"task"`)
	w.lacks(tree+w.roost("memory", "list"), "child-secret", "program-secret")

	w.configure(`tools: {roles: {member: {deny: [write]}}}`)
	w.log.await(t, "reloaded the config", 1)
	w.wantStatus(w.fetch(completions, completion(call("write", "path", "a", "content", "b"))), http.StatusOK, "roles.member.deny")
}

func TestARequestToV1EndsWithItsClientOrItsGateway(t *testing.T) {
	w := newWorld(t).start()
	_, token := w.api()
	slow := completion(call("sessions_spawn", "task", "slow child"))
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if strings.HasPrefix(r.Last().Content, "slow child") {
			return modeltest.Reply{Hold: make(chan struct{})}
		}
		return obey(r)
	})

	ctx, leave := context.WithCancel(t.Context())
	go w.fetchWith(ctx, token, completions, slow)
	w.awaitAsked("slow child", 2)
	leave()
	w.awaitForgotten()
	w.contains(w.roost("trace"), "stopped")

	go w.fetchWith(t.Context(), token, completions, slow)
	w.awaitAsked("slow child", 4)
	w.stop(syscall.SIGKILL)
	w.start().awaitForgotten()
	if calls := len(w.model.Requests()); calls != 4 {
		t.Errorf("the model was called %d times, so work went on for nobody", calls)
	}
}

func TestV1LimitsItsRateAndSize(t *testing.T) {
	w := newWorld(t, `gateway: {listen: "127.0.0.1:0", completionsPerMinute: 2}`).start()
	w.wantStatus(w.fetch(completions, completion(strings.Repeat("x", 32<<20))), http.StatusRequestEntityTooLarge, "32 MiB")
	w.wantStatus(w.fetch(completions, completion("second")), http.StatusOK)
	third := w.fetch(completions, completion("third"))
	w.wantStatus(third, http.StatusTooManyRequests, "rate_limit_exceeded", "completionsPerMinute")
	if slices.Contains([]string{"", "0"}, third.header.Get("Retry-After")) || len(w.asked("third")) > 0 {
		t.Errorf("the refusal has the headers %v, and the model saw it %d times", third.header, len(w.asked("third")))
	}
}
