package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"roost/agents/model/modeltest"
	"roost/bot/admin"
	"roost/channels/channeltest"
)

func TestTheOpenAPIDescriptionIsValid(t *testing.T) {
	w := newWorld(t).start()
	w.node("openapi.mjs", "@apidevtools/swagger-parser", w.fetch("GET /api/openapi.json", "").body)
}

// described is the OpenAPI description, with its schemas moved to where a plain JSON Schema validator finds them.
type described struct {
	Paths map[string]map[string]struct {
		RequestBody payload
		Responses   map[string]payload
	}
	Components struct{ Schemas map[string]*jsonschema.Schema }
}

type payload struct {
	Content map[string]struct{ Schema *jsonschema.Schema }
}

func (d described) validate(p payload, body string) error {
	var value any
	if err := json.Unmarshal([]byte(body), &value); err != nil {
		return err
	}
	root := &jsonschema.Schema{Defs: d.Components.Schemas, AllOf: []*jsonschema.Schema{p.Content["application/json"].Schema}}
	resolved, err := root.Resolve(nil)
	if err != nil {
		return err
	}
	return resolved.Validate(value)
}

func TestResponsesFitTheirDescription(t *testing.T) {
	w := newWorld(t).start()
	w.ask(stranger, "let me in")
	w.heard("asks to use") // which would pass for the owner's next answer
	w.ask(ana, call("memory_save", "text", "tea")+call("sessions_spawn", "task", "help")+call("cron", "action", "add", "text", "x", "every", "1h"))
	w.tg.FailSends(channeltest.Fault{Kind: channeltest.ChatGone})
	w.say(ben, "blocked")
	w.heard("set aside")

	var d described
	w.check(json.Unmarshal([]byte(strings.ReplaceAll(w.fetch("GET /api/openapi.json", "").body, "#/components/schemas/", "#/$defs/")), &d))
	for _, schema := range d.Components.Schemas {
		schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}} // so that a field that is not described fails
	}
	try := func(method, path, body string) int {
		got, route := w.fetch(method+" "+path, body), d.Paths[path][strings.ToLower(method)]
		class := map[int]string{2: "200", 4: "4XX", 5: "5XX"}[got.status/100]
		if err := d.validate(route.Responses[class], got.body); err != nil || got.status > http.StatusOK && got.status != http.StatusUnprocessableEntity {
			t.Errorf("%s %s gave %d %s: %v", method, path, got.status, got.body, err)
		}
		return got.status
	}

	session := `{"key": "main/telegram/default/direct:700000001"}`
	for _, request := range [][2]string{
		{"/api/sessions/show", session}, {"/api/sessions/wait", session}, {"/api/agents/show", `{"id": "main"}`},
		{"/api/agents/tools", `{"agent": "main", "role": "guest"}`}, {"/api/agents/add", `{"id": "second", "tools": {"profile": "minimal"}}`},
		{"/api/bindings/add", `{"agentId": "second", "match": {"channel": "telegram", "peer": {"kind": "group", "id": "-1001000000001"}}}`},
		{"/api/shares/add", `{"owner": "main", "name": "papers", "with": "second"}`}, {"/api/doctor", `{"timeout": "30s"}`},
		{"/api/jobs/add", `{"id": "tick", "every": "1h", "text": "tock"}`}, {"/api/jobs/run", `{"id": "tick"}`},
		{"/v1/chat/completions", completion("hello")}, {"/v1/responses", `{"model": "main", "input": "hello"}`},
		{"/v1/responses", `{"model": "main", "input": [{"role": "user", "content": [{"type": "input_text", "text": "hello"}]}]}`},
	} {
		path, body := request[0], request[1]
		if err := d.validate(d.Paths[path]["post"].RequestBody, body); err != nil || try(http.MethodPost, path, body) != http.StatusOK {
			t.Errorf("%s did not take %s: %v", path, body, err)
		}
	}
	answered := 0
	for path, methods := range d.Paths {
		if _, plain := methods["post"].Responses["200"].Content["application/json"]; !plain && path != "/v1/models" || strings.HasPrefix(path, "/api/console/") {
			continue
		}
		if _, safe := methods["get"]; safe && strings.HasPrefix(path, "/api/") || path == "/v1/models" {
			if try(http.MethodGet, path, "") == http.StatusOK {
				answered++
			}
		} else if strings.HasPrefix(path, "/api/") {
			try(http.MethodPost, path, "{}") // most refuse that, and none may take it for a fault
		}
	}
	if answered < 15 {
		t.Errorf("only %d queries were answered", answered)
	}
}

func TestStatusCodesTellAMistakeFromAFault(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: local/echo, prompt: Help.}}`).start()
	w.wantStatus(w.fetchWith(t.Context(), "wrong", "GET /api/status", ""), http.StatusUnauthorized)
	w.wantStatus(w.fetch("POST /api/traces", `{"limt": 1}`), http.StatusBadRequest, "limt")
	w.wantStatus(w.fetch("POST /api/agents/show", `{"id": "mian"}`), http.StatusUnprocessableEntity, "did you mean")
	w.wantStatus(w.fetch("POST /api/stats", ""), http.StatusNotFound, `{"error":`, "/api/openapi.json")
	w.wantStatus(w.fetch("GET /api/erase", ""), http.StatusMethodNotAllowed, `{"error":"/api/erase takes POST`)
	w.wantStatus(w.fetch("POST /metrics", ""), http.StatusMethodNotAllowed, "takes GET")

	w.model.Script(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Status: http.StatusUnauthorized} })
	w.wantStatus(w.fetch("POST /api/agents/describe", `{"agent": "main"}`), http.StatusBadGateway, "key refused")
	w.check(os.MkdirAll(filepath.Join(w.home, "agents/main/AGENTS.md"), 0o700))
	w.wantStatus(w.fetch("POST /api/agents/show", `{"id": "main"}`), http.StatusInternalServerError, "AGENTS.md")
}

func TestWaitingForASessionIncludesItsBackgroundChildren(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: local/echo, subagents: {background: true}}}`).start()
	hold := make(chan struct{})
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if strings.HasPrefix(r.Last().Content, "dig deep") {
			return modeltest.Reply{Text: "buried treasure", Hold: hold}
		}
		return obey(r)
	})
	const session = "main/telegram/default/direct:700000001"
	w.contains(w.ask(ana, call("sessions_spawn", "task", "dig deep", "background", true)), "in the background")
	w.refuses("sessions wait --timeout 1ms "+session, "still waiting for sub-agents")
	w.refuses("sessions wait main/nowhere", "there is no session")
	w.stop(syscall.SIGTERM)
	w.refuses("sessions wait "+session, "roost run")

	w.start()
	waited := make(chan answer)
	go func() { waited <- w.fetch("POST /api/sessions/wait", `{"key": "`+session+`"}`) }()
	w.ask(ben, "other work does not end the wait")
	close(hold)
	w.wantStatus(<-waited, http.StatusOK, `"finished":true`, "buried treasure")
	w.contains(roostJSON[admin.WaitResult](w, "sessions", "wait", session).Answer, "buried treasure")
}

func TestTheAPINeedsItsToken(t *testing.T) {
	w := newWorld(t).start()
	token := strings.TrimSpace(w.read(filepath.Join("state", "token")))
	for _, c := range []struct {
		path, token string
		want        int
	}{{"/healthz", "", 200}, {"/api/status", "", 401}, {"/api/status", "guess", 401}, {"/api/status", token, 200}} {
		if status, body := w.get(c.path, c.token); status != c.want {
			t.Errorf("%s with %q: %d %s", c.path, c.token, status, body)
		}
	}
}
