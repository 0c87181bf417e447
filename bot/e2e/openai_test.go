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

func TestOpenAIsOwnClientTalksToAgents(t *testing.T) {
	w := newWorld(t, `agents: {default: main, defaults: {model: local/echo}, entries: {main: {}, poor: {budget: {tokensPerDay: 1}}}}`).start()
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		reply := obey(r)
		switch last := r.Last().Content; {
		case strings.HasPrefix(last, "linger"):
			return modeltest.Reply{Text: "first words", Pause: make(chan struct{})}
		case strings.HasPrefix(last, "unpaid"):
			return modeltest.Reply{Status: http.StatusPaymentRequired}
		case len(reply.Calls) > 0:
			reply.Text = "Let me see."
		}
		return reply
	})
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
