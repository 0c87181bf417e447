package e2e

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
)

// api is where the running gateway listens, and its token.
func (w *world) api() (url, token string) {
	if w.hasDatabase() {
		return w.address(), w.token()
	}
	var endpoint struct{ URL string }
	w.check(json.Unmarshal([]byte(w.read("state/endpoint.json")), &endpoint))
	return endpoint.URL, w.token()
}

// address is where the running gateway has said that it listens.
func (w *world) address() string {
	if w.peer != nil {
		return w.peer.url
	}
	return addressIn(w.log.String())
}

func addressIn(log string) string {
	said := regexp.MustCompile(`api=(\S+)`).FindAllStringSubmatch(log, -1)
	return said[len(said)-1][1]
}

// answer is an HTTP response, read whole. Its status is zero if there was none.
type answer struct {
	status int
	header http.Header
	body   string
}

// fetch makes a request, such as "GET /metrics", with the token.
func (w *world) fetch(route, body string) answer {
	_, token := w.api()
	return w.fetchWith(w.Context(), token, route, body)
}

func (w *world) fetchWith(ctx context.Context, token, route, body string) answer {
	url, _ := w.api()
	return w.fetchAt(ctx, url, token, route, body)
}

func (w *world) fetchAt(ctx context.Context, url, token, route, body string) answer {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, url+path, strings.NewReader(body))
	w.check(err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(data)}
}

func (w *world) wantStatus(got answer, status int, wanted ...string) {
	w.Helper()
	if got.status != status {
		w.Errorf("got status %d, not %d: %s", got.status, status, got.body)
	}
	w.contains(got.body, wanted...)
}

// node runs a script from testdata/npm that needs a package, against the gateway.
func (w *world) node(script, needs, input string) {
	w.Helper()
	const dir = "../../testdata/npm/"
	if _, err := os.Stat(dir + "node_modules/" + needs); err != nil {
		report := w.Skipf
		if os.Getenv("CI") == "true" {
			report = w.Fatalf
		}
		report("%s is missing: run `npm install --prefix testdata/npm` at the repository's root", needs)
	}
	url, token := w.api()
	cmd := exec.CommandContext(w.Context(), "node", dir+script)
	cmd.Env, cmd.Stdin = []string{"OPENAI_BASE_URL=" + url + "/v1", "OPENAI_API_KEY=" + token}, strings.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil {
		w.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// get fetches a path of the running gateway.
func (w *world) get(path, token string) (int, string) {
	w.Helper()
	return w.request(http.MethodGet, path, "", "Authorization: Bearer "+token)
}

// request asks the running gateway, with headers as "Name: value".
func (w *world) request(method, path, content string, headers ...string) (int, string) {
	w.Helper()
	request, err := http.NewRequest(method, w.address()+path, strings.NewReader(content))
	w.check(err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	w.check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	w.check(err)
	return response.StatusCode, string(body)
}

func (w *world) token() string { return strings.TrimSpace(w.read("state/token")) }

// operate posts to the API with the generated token.
func operate[Out any](w *world, name, input string) (out Out) {
	w.Helper()
	status, body := w.request(http.MethodPost, "/api/"+name, input, "Authorization: Bearer "+w.token())
	if status != http.StatusOK {
		w.Fatalf("%s: %d %s", name, status, body)
	}
	w.check(json.Unmarshal([]byte(body), &out))
	return out
}
