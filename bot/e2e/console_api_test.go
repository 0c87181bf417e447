package e2e

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"roost/bot/admin"
	"roost/bot/admin/usage"
	"roost/bot/api"
	"roost/channels/channeltest"
)

func (w *world) newLink() (address, code string) {
	address, code, _ = strings.Cut(roostJSON[api.Link](w, "console").URL, "/#code=")
	return address, code
}

func (w *world) signIn(secret string) (status int, key string) {
	status, body := w.request(http.MethodPost, "/api/console/sign-in", fmt.Sprintf(`{"secret": %q}`, secret))
	var session struct{ Key string }
	w.check(json.Unmarshal([]byte(body), &session))
	return status, session.Key
}

func TestOtherSitesAreTurnedAway(t *testing.T) {
	w := newWorld(t, `gateway: {listen: "127.0.0.1:0", hosts: [roost.example]}`).start()
	address, _ := w.newLink()
	for _, c := range []struct {
		path, host, origin string
		want               int
	}{
		{"/", "", "", 200}, {"/", "localhost:9000", "", 200}, {"/", "[::1]:9000", "", 200}, {"/", "Roost.example", "", 200},
		{"/", "other.example", "", 403}, {"/api/status", "other.example", "", 403}, {"/api/status", "127.0.0.1.other.example", "", 403},
		{"/api/status", "", address, 200}, {"/api/status", "", "https://roost.example", 200},
		{"/api/status", "", "http://127.0.0.1:1", 403}, {"/api/status", "", "https://other.example", 403}, {"/api/status", "", "null", 403},
		{"/healthz", "other.example", "", 200}, {"/console/nothing.js", "", "", 404}, {"/console/pages", "", "", 404},
	} {
		request, err := http.NewRequest(http.MethodGet, address+c.path, nil)
		w.check(err)
		request.Host = c.host
		request.Header = http.Header{"Authorization": {"Bearer " + w.token()}, "Origin": {c.origin}}
		response, err := http.DefaultClient.Do(request)
		w.check(err)
		response.Body.Close()
		if response.StatusCode != c.want {
			t.Errorf("%+v: got %d", c, response.StatusCode)
		}
		if policy := response.Header.Get("Content-Security-Policy"); c.path == "/" && c.want == http.StatusOK {
			w.contains(policy, "default-src 'none'", "frame-ancestors 'none'")
			w.lacks(policy, "unsafe")
		}
	}
}

func TestGuessesAtTheTokenAreLimited(t *testing.T) {
	w := newWorld(t).start()
	_, code := w.newLink()
	if status, _ := w.get("/api/status", code); status != http.StatusUnauthorized {
		t.Errorf("a link's code, used as a key, gets %d", status)
	}
	var statuses []int
	for range 15 {
		atSignIn, _ := w.signIn("guess")
		atAPI, _ := w.get("/api/status", "guess")
		statuses = append(statuses, atSignIn, atAPI)
	}
	if !slices.Contains(statuses, http.StatusTooManyRequests) || statuses[0] != http.StatusUnauthorized {
		t.Errorf("guesses got %v", statuses)
	}
	// The owner is not locked out.
	_, key := w.signIn(code)
	if status, _ := w.get("/api/status", key); status != http.StatusOK {
		t.Errorf("a link's session gets %d", status)
	}
	w.roost("status")
}

func TestEventsFollowChangesUntilTheTokenChanges(t *testing.T) {
	w := newWorld(t).start()
	address, code := w.newLink()
	_, key := w.signIn(code)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address+"/api/events", nil)
	w.check(err)
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(request)
	w.check(err)
	defer response.Body.Close()

	const burst = 50
	for i := range burst {
		w.say(ana, fmt.Sprint("number ", i, "."))
	}
	w.heard(fmt.Sprint("number ", burst-1, "."))
	w.configure(`gateway: {listen: "127.0.0.1:0", banner: Staging}`)
	events, lines := 0, bufio.NewScanner(response.Body)
	for lines.Scan() && !strings.Contains(lines.Text(), "Staging") {
		events += strings.Count(lines.Text(), "event: change")
	}
	if events < 2 || events >= burst {
		t.Errorf("%d messages made %d events", burst, events)
	}

	w.configure(`gateway: {listen: "127.0.0.1:0", token: another-token}`)
	for lines.Scan() {
	}
	if status, _ := w.get("/api/status", key); status != http.StatusUnauthorized {
		t.Errorf("a session from before the token changed gets %d", status)
	}
}

func TestSpendingExportHoldsNoFormula(t *testing.T) {
	w := newWorld(t, `models: {providers: {"=sum": {baseUrl: "${MODEL}"}}}`, `agents: {defaults: {model: "=sum/a;@b,c"}}`).start()
	w.ask(ana, "hello")
	_, body := w.request(http.MethodPost, "/api/usage.csv", "", "Authorization: Bearer "+w.token())
	rows, err := csv.NewReader(strings.NewReader(body)).ReadAll()
	if err != nil || len(rows) != 2 || !slices.Equal(rows[1][1:6], []string{"main", "ana", "'=sum/a;'@b,c", "", "1"}) {
		t.Errorf("the export is %q: %v", rows, err)
	}
	for _, by := range []string{"agent", "person"} {
		chart := operate[usage.Chart](w, "usage/chart", `{"days": 2, "by": "`+by+`"}`)
		if tokens := chart.All.Total.Tokens(); len(chart.Top) != 1 || tokens == 0 || chart.Top[0].Tokens[0]+chart.Top[0].Tokens[1] != tokens {
			t.Errorf("the chart by %s is %+v", by, chart)
		}
	}
}

func TestAChartCountsThoseThatItDoesNotShow(t *testing.T) {
	w := newWorld(t)
	w.crowd(25, 50)
	w.start()
	for by, count := range map[string]int{"agent": 25, "person": 50} {
		chart := operate[usage.Chart](w, "usage/chart", `{"by": "`+by+`"}`)
		if len(chart.Top) != 20 || chart.Count != count || chart.All.Total.Calls != 50 {
			t.Errorf("the chart by %s shows %d of %d, and %d calls", by, len(chart.Top), chart.Count, chart.All.Total.Calls)
		}
	}
}

func TestRunsArePagedAndKeepTheirOwnMessages(t *testing.T) {
	w := newWorld(t).start()
	w.tg.Say(channeltest.Utterance{From: ben, Group: family, Text: "overheard"})
	w.exchange(w.tg, channeltest.Utterance{From: ana, Name: "Ana", Group: family, Text: "zero", Mention: true})
	for _, text := range []string{"one", spawn("two"), "three"} {
		w.ask(ana, text)
	}
	var headlines []string
	for page := (admin.RunPage{Next: 1 << 40}); page.Next != 0; {
		page = operate[admin.RunPage](w, "runs", fmt.Sprintf(`{"limit": 3, "before": %d}`, page.Next))
		for _, request := range page.Requests {
			headlines = append(headlines, request.Headline)
			shown := operate[admin.Timeline](w, "runs/show", fmt.Sprintf(`{"id": %d}`, request.ID))
			if len(shown.Messages) != 2+2*request.Branches || len(shown.Tree) != 1+request.Branches || strings.TrimSpace(shown.Messages[0].Text) != request.Headline {
				t.Errorf("%+v is shown as %+v", request, shown)
			}
		}
	}
	if want := []string{"three", strings.TrimSpace(spawn("two")), "one", "Ana (ana): zero"}; !slices.Equal(headlines, want) {
		t.Errorf("the requests are %q, not %q", headlines, want)
	}
	for _, filter := range []string{`{"troubled": true}`, `{"agent": "mai"}`} {
		if page := operate[admin.RunPage](w, "runs", filter); len(page.Requests) > 0 {
			t.Errorf("%s lists %+v", filter, page)
		}
	}
	_, refusal := w.request(http.MethodPost, "/api/agents/prompts/save", `{"agent": "main", "name": "../../roost.yaml"}`, "Authorization: Bearer "+w.token())
	w.contains(refusal, "not a prompt file")
}
