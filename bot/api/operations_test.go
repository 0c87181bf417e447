package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"roost/agents/model"
	"roost/agents/teams"
	"roost/bot/admin"
	"roost/bot/compare"
	"roost/bot/doctor"
	"roost/bot/editing"
	"roost/bot/jobs"
	"roost/bot/setup"
	"roost/internal/invalid"
)

func TestEveryServiceMethodIsOneOperation(t *testing.T) {
	listed := map[string]int{}
	ids := map[string]bool{}
	for _, op := range operations() {
		listed[runtime.FuncForPC(op.method.Pointer()).Name()]++
		if ids[op.id] {
			t.Errorf("two operations have the id %s", op.id)
		}
		ids[op.id] = true
	}
	services := []reflect.Type{
		reflect.TypeFor[*jobs.Service](), reflect.TypeFor[*teams.Operations](), reflect.TypeFor[*compare.Service](), reflect.TypeFor[*doctor.Service](),
		reflect.TypeFor[*setup.Service](),
	}
	services = append(services, reflect.TypeFor[*editing.Service]())
	for field := range reflect.TypeFor[admin.Services]().Fields() {
		services = append(services, field.Type)
	}
	for _, service := range services {
		for method := range service.Methods() {
			f := method.Type
			isOperation := f.NumIn() == 3 && f.In(1) == reflect.TypeFor[context.Context]() && f.In(2).Kind() == reflect.Struct && f.NumOut() == 2
			name := runtime.FuncForPC(method.Func.Pointer()).Name()
			if isOperation && listed[name] != 1 {
				t.Errorf("operations lists %s %d times", name, listed[name])
			}
		}
	}
}

// mistakes has, for each operation, requests that are well formed and wrong. An empty list says that there are none.
func mistakes() map[string][]string {
	agent := []string{`{}`, `{"id": "nobody"}`}
	session := []string{`{}`, `{"key": "main/nowhere"}`}
	number := []string{`{}`, `{"id": 9999}`}
	job := []string{`{}`, `{"id": "nothing"}`}
	share := []string{`{}`, `{"owner": "main", "name": "../x", "with": "mute"}`, `{"owner": "main", "name": "x", "with": "nobody"}`}
	team := func(more ...string) []string {
		requests := []string{`{"team": "none"}`}
		for _, fields := range more {
			requests = append(requests, `{"team": "crew", `+fields+`}`)
		}
		return requests
	}
	return map[string][]string{
		"status": {}, "overview": {}, "agents": {}, "bindings": {}, "shares": {}, "pairings": {}, "approvals": {}, "aside": {}, "sessions": {},
		"memories": {}, "grants": {}, "runs": {}, "markdown": {}, "jobs": {}, "teams": {}, "teams/templates": {}, "models": {}, "doctor": {},

		"logins": {}, "logins/finish": {`{}`, `{"url": "?state=roost-X&code=1"}`}, "logins/delete": {`{}`, `{"agent": "main", "server": "none"}`},
		"logins/begin": {`{}`, `{"agent": "main", "server": "none", "redirectUrl": "http://127.0.0.1:1/callback"}`},

		"agents/show": agent, "agents/mcp": agent, "agents/prompts": agent,
		"agents/remove":   {`{"id": "nobody"}`, `{"id": "main"}`},
		"agents/add":      {`{}`, `{"id": "main"}`, `{"id": "new", "model": "nowhere/model"}`},
		"agents/tools":    {`{"agent": "nobody"}`},
		"agents/skills":   {`{"agent": "nobody"}`},
		"agents/describe": {`{"agent": "nobody"}`, `{"agent": "mute"}`},
		"agents/prompts/save": {
			`{"agent": "nobody"}`, `{"agent": "main", "name": "other.md"}`, `{"agent": "main", "name": "SOUL.md", "before": "stale"}`,
		},
		"bindings/add":    {`{}`, `{"agentId": "main"}`, `{"agentId": "main", "match": {"channel": "slack"}}`, `{"agentId": "main", "match": {"accountId": "*"}}`},
		"bindings/remove": number,
		"grants/revoke":   number,
		"route":           {`{}`, `{"channel": "slack"}`},
		"shares/add":      share, "shares/revoke": share,
		"aside/retry": number, "aside/drop": number, "approvals/decide": number, "memories/delete": number, "runs/show": number,
		"traces":           {`{"id": 9999}`},
		"erase":            {`{}`, `{"person": "nobody"}`, `{"person": "pigeon:1"}`},
		"pairings/approve": {`{}`, `{"code": "WRONG"}`},
		"pairings/revoke":  {`{}`, `{"who": "1"}`},
		"sessions/show":    session, "sessions/delete": session, "sessions/wait": session,
		"pairings/deny":      {`{}`, `{"code": "WRONG"}`},
		"chat/conversations": {`{"agent": "nobody"}`},
		"chat/received":      {`{}`, `{"id": "Not an id"}`},
		"sessions/live":      {`{}`, `{"key": "nobody/x"}`},
		"usage":              {`{"days": -1}`, `{"by": ["colour"]}`},
		"usage/chart":        {`{"days": 9999}`, `{"by": "day"}`},
		"models/test":        {`{"model": "nowhere/model"}`},
		"compare/agent":      {`{"id": "nobody"}`},
		"compare/try":        {`{}`, `{"agent": "nobody", "way": "alone"}`, `{"agent": "main", "way": "alone", "case": {"files": {"a/b": ""}}}`},

		"setup": {}, "setup/choices": {}, "setup/replies": {},
		"setup/models":    {`{}`, `{"provider": "other"}`},
		"setup/model":     {`{}`, `{"provider": "other", "model": "m"}`, `{"provider": "groq", "model": "m"}`, `{"provider": "ollama", "baseUrl": "ftp://x"}`},
		"setup/bot":       {`{}`, `{"channel": "slack", "values": ["one"]}`, `{"channel": "telegram", "agent": "nobody"}`},
		"setup/bot/check": {`{}`, `{"channel": "slack", "accountId": "default"}`},
		"setup/owner":     {`{}`, `{"name": "zoe", "code": "WRONG"}`, `{"name": "zoe", "timezone": "Atlantis"}`},
		"setup/recipe":    {`{}`, `{"recipe": "company"}`},

		"jobs/show": job, "jobs/edit": job, "jobs/pause": job, "jobs/resume": job, "jobs/run": job, "jobs/remove": job,
		"jobs/next": {`{}`, `{"schedule": "often"}`, `{"every": "1h", "timezone": "Nowhere"}`},
		"jobs/runs": {`{"id": "nothing"}`},
		"jobs/add":  {`{}`, `{"id": "a", "prompt": "p"}`, `{"id": "a", "every": "1h"}`, `{"id": "a", "every": "1h", "prompt": "p", "agentId": "nobody"}`},

		"config": {}, "config/shape": {}, "config/text": {}, "config/check": {}, "edits": {}, "edits/undo": number,
		"config/edit": {
			`{}`, `{"text": ""}`, `{"version": "stale", "text": ""}`, `{"changes": [{}]}`, `{"changes": [{"path": ["gateway", "listen"], "value": "x"}]}`,
		},
		"knowledge": {`{}`}, "knowledge/add": {`{}`, `{"agent": "main", "name": "../x"}`}, "knowledge/remove": {`{"agent": "main", "name": "x"}`},
		"skills/add": {`{}`, `{"source": "/no/such/folder"}`}, "skills/remove": {`{}`, `{"agent": "nobody"}`},

		"teams/create": {
			`{"name": "crew"}`, `{"name": "b", "lead": "nobody"}`, `{"name": "b", "members": ["nobody"]}`, `{"template": "none"}`,
			`{"template": "/no/such/file.yaml"}`, `{"name": "b", "repo": "/no/such/folder"}`, `{"name": "b", "talk": ["?"]}`,
		},
		"teams/resume": team(),
		"teams/show":   team(), "teams/log": team(), "teams/stop": team(), "teams/cleanup": team(), "tasks": team(),
		"teams/files": team(`"team": "crew"`), "teams/conflicts": team(`"team": "crew"`), "teams/merge": team(`"team": "crew"`),
		"teams/add":    team(`"name": ""`, `"name": "x", "model": "nowhere/model"`, `"name": "x", "profile": "none"`),
		"teams/remove": team(`"member": "nobody"`), "teams/plan": team(`"member": "nobody"`),
		"tasks/create": team(`"subject": ""`, `"subject": "s", "blockedBy": [99]`, `"subject": "s", "owner": "no/body"`),
		"tasks/update": team(`"id": 99`), "tasks/wait": team(`"ids": [99]`),
		"mail": team(`"member": "nobody"`), "mail/receive": team(`"member": "nobody"`), "mail/send": team(`"to": "nobody", "text": "hi"`),
	}
}

func TestACallersMistakeIsAlways422(t *testing.T) {
	s := newSite(t)
	s.want(200, "POST /api/teams/create", token, `{"name": "crew", "members": ["mute"]}`)
	for _, op := range operations() {
		requests, known := mistakes()[op.path]
		if !known {
			t.Errorf("say in mistakes what a caller of %s can get wrong", op.path)
		}
		for _, body := range requests {
			s.want(422, "POST /api/"+op.path, token, body)
		}
	}
	for _, body := range []string{`{}`, `{"agent": "nobody", "text": "hi"}`, `{"session": "Not A Name", "text": "hi"}`, `{"team": "none", "text": "hi"}`} {
		s.want(422, "POST /api/chat", token, body)
	}
	if strings.Contains(s.Logged(), "an API request failed") {
		t.Errorf("a caller's mistake was logged as the gateway's:\n%s", s.Logged())
	}
}

func TestAnUnknownErrorIsOursAndIsLogged(t *testing.T) {
	s := newSite(t)
	for err, want := range map[error]int{
		errors.New("never seen before"):                            500,
		fmt.Errorf("wrapped: %w", invalid.Errorf("asked wrongly")): 422,
		&model.Error{Err: errors.New("overloaded")}:                502,
		context.Canceled: 503,
	} {
		w := httptest.NewRecorder()
		s.server.fail(w, httptest.NewRequest(http.MethodPost, "/api/status", nil), err)
		logged := strings.Contains(s.Logged(), err.Error())
		if w.Code != want || logged != (want == 500) {
			t.Errorf("%v: got %d, want %d; logged: %v", err, w.Code, want, logged)
		}
	}
}
