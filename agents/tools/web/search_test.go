package web

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

const query = "fish & chips #1"

func searched(t *testing.T, provider, key string, service http.HandlerFunc) string {
	t.Helper()
	settings := fmt.Sprintf("{search: {provider: %s, baseUrl: 'http://%s/', apiKey: %q}}", provider, serve(t, service), key)
	return call(t, Tools()[1], settings, "query", query)
}

func TestSearXNG(t *testing.T) {
	answering := func(answer string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/search" || r.FormValue("q") != query || r.FormValue("format") != "json" {
				t.Errorf("asked for %s", r.URL)
			}
			fmt.Fprint(w, answer)
		}
	}
	many := strings.Repeat(`{"title":"Chips","url":"https://a.example/","content":"Hot\nand salty"},`, 20)
	found := searched(t, "searxng", "", answering(`{"results":[`+many+`{}]}`))
	if !strings.HasSuffix(found, "\n8. Chips\n   https://a.example/\n   Hot and salty") {
		t.Errorf("found\n%s", found)
	}
	expect(t, searched(t, "searxng", "", answering(`{"results":[],"unresponsive_engines":[]}`)), "No results.")
	expect(t, searched(t, "searxng", "", answering(`{"results":[],"unresponsive_engines":[["qwant","timeout"]]}`)), "qwant timeout")
	expect(t, searched(t, "searxng", "", answering(`<html>`)), "check tools.web.search.baseUrl")
	expect(t, searched(t, "searxng", "", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }), "search.formats")
}

func TestSearXNGsLimiter(t *testing.T) {
	limiter := func(w http.ResponseWriter, r *http.Request) {
		passes := strings.Contains(r.Header.Get("Accept"), "text/html") &&
			strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") &&
			r.Header.Get("Accept-Language") != "" &&
			!strings.HasPrefix(r.UserAgent(), "Go-http-client")
		if !passes {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		fmt.Fprint(w, `{"results":[{"title":"Chips"}]}`)
	}
	expect(t, searched(t, "searxng", "", limiter), "1. Chips")
	for _, status := range []int{http.StatusTooManyRequests, http.StatusFound} {
		expect(t, searched(t, "searxng", "", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }), "pass_ip")
	}
}

func TestBravesQuotaReachesTheModel(t *testing.T) {
	expect(t, searched(t, "brave", "key", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-RateLimit-Limit", "1, 2000")
		w.Header().Set("X-RateLimit-Remaining", "1, 0")
		w.Header().Set("X-RateLimit-Reset", "1, 86400")
		w.WriteHeader(http.StatusTooManyRequests)
	}), "quota of 2000 searches is spent")
}

func TestBrave(t *testing.T) {
	brave := func(w http.ResponseWriter, r *http.Request) {
		switch key := r.Header.Get("X-Subscription-Token"); {
		case r.URL.Path != "/res/v1/web/search" || r.FormValue("q") != query || r.FormValue("text_decorations") != "false":
			t.Errorf("asked for %s", r.URL)
		case key != "right-key":
			http.Error(w, "bad token "+key, http.StatusUnprocessableEntity)
		default:
			fmt.Fprint(w, `{"web":{"results":[{"title":"Fish","url":"https://b.example/","description":"It&#x27;s cod"}]}}`)
		}
	}
	expect(t, searched(t, "brave", "right-key", brave), "1. Fish\n   https://b.example/\n   It's cod")
	if refused := searched(t, "brave", "wrong-key", brave); strings.Contains(refused, "wrong-key") || !strings.Contains(refused, "apiKey") {
		t.Errorf("told the model %q", refused)
	}

	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the key followed a redirect") })
	expect(t, searched(t, "brave", "right-key", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://"+elsewhere, http.StatusFound)
	}), "302 Found; check tools.web.search.baseUrl")
}

func TestSearchSettings(t *testing.T) {
	t.Setenv("BRAVE_API_KEY", "from-env")
	unavailable, brave := Tools()[1].Unavailable, callerWith(t, "{search: {provider: brave}}")
	expect(t, unavailable(callerWith(t, "{}")), "names no provider")
	if unavailable(brave) != "" || brave.Config.Tools.Web.Search.APIKey != "from-env" {
		t.Error("naming Brave, with its key in the environment, is not enough")
	}
	if callerWith(t, "{search: {provider: brave, baseUrl: 'http://proxy.test'}}").Config.Tools.Web.Search.APIKey != "" {
		t.Error("the environment's key would go to another server")
	}
	for settings, want := range map[string]string{
		"{search: {provider: searxng}}": "baseUrl: expected a URL",
		"{search: {provider: bing}}":    "use searxng or brave",
		"{search: {apiKey: k}}":         "provider: say which service",
	} {
		_, err := parseWeb(t, settings)
		expect(t, fmt.Sprint(err), want)
	}
}
