package e2e

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"roost/bot/admin"
	"roost/bot/api"
)

// Every secret here has "hush" in it, and stands where a program, a server or the loader will quote it.
func TestNoAnswerHasASecretOfTheConfig(t *testing.T) {
	w := newWorld(t)
	withLogin := func(address string) string { return strings.Replace(address, "://", "://ana:hush1@", 1) }
	sections := []string{
		`models: {providers: {local: {baseUrl: "` + withLogin(w.model.URL()) + `"}, lost: {baseUrl: "` + w.model.URL() + `/nowhere?key=hush2", models: [{id: m}]}}}`,
		`channels: {telegram: {botToken: "1:hush-token", apiRoot: "` + withLogin(w.tg.URL()) + `"}}`,
		`agents: {defaults: {model: {primary: local/echo, fallbacks: [lost/m]}, mcp: {servers: {` +
			`db: {command: sh, unconfined: true, env: {PIN: hush-of-env}, args: [-c, 'echo "cannot use $0 $* $PIN" >&2; exit 1', --password, hush3, hushed]}, ` +
			`web: {url: "` + w.model.URL() + `/hush-in-path?token=hush4", headers: {X-Key: hush-header}}}}}}`,
		`cron: {jobs: {news: {every: 365d, prompt: p, watch: "` + withLogin(w.model.URL()) + `/page?api_key=hush5"}}}`,
	}
	w.configure(sections...)
	w.start()
	w.log.await(t, "turn ended without an answer", 1) // the job's first look at its page
	w.configure(append(sections, `gateway: {listen: "127.0.0.1:0", token: hush-hush-hush, maxConcurrent: hush-hush-hush}`)...)
	w.check(w.gateway.Process.Signal(syscall.SIGHUP))
	w.until("the file is refused", func() bool { return roostJSON[admin.Status](w, "status").ConfigProblem != "" })

	var description struct{ Paths map[string]map[string]any }
	encoded, err := json.Marshal(api.Describe())
	w.check(err)
	w.check(json.Unmarshal(encoded, &description))
	requests := []string{
		`doctor {}`, `models/test {}`, `agents/mcp {"id": "main"}`, `agents/show {"id": "main"}`, `agents/tools {"agent": "main"}`, `agents/add {"id": "x"}`,
		`jobs/show {"id": "news"}`, `jobs/runs {"id": "news"}`, `setup/bot/check {"channel": "telegram", "accountId": "default"}`,
	}
	for _, path := range slices.Sorted(maps.Keys(description.Paths)) {
		if methods := description.Paths[path]; methods["get"] != nil && methods["post"] != nil && !strings.Contains(path, "wait") {
			requests = append(requests, strings.TrimPrefix(path, "/api/")+" {}")
		}
	}
	for _, request := range requests {
		name, input, _ := strings.Cut(request, " ")
		if answer := w.fetch("POST /api/"+name, input); strings.Contains(answer.body, "hush") || answer.status == http.StatusUnauthorized {
			t.Errorf("%s gave %d: %s", name, answer.status, answer.body)
		}
	}
}

func TestABackupsLinkWorksOnceAndNeedsAPassphrase(t *testing.T) {
	w := newWorld(t).start()
	const form = "Content-Type: application/x-www-form-urlencoded"
	link := operate[api.Link](w, "backup/link", "").URL
	if status, body := w.request(http.MethodPost, link, "passphrase=short", form); status != http.StatusUnprocessableEntity {
		t.Errorf("a short passphrase gave %d: %.80q", status, body)
	}
	if status, body := w.request(http.MethodPost, link, "passphrase=long+enough+to+use", form); status != http.StatusUnauthorized {
		t.Errorf("a used link gave %d: %.80q", status, body)
	}
}
