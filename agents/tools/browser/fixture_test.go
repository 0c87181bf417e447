package browser_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"roost/agents/picture"
	"roost/agents/tools"
	"roost/agents/tools/browser"
	"roost/agents/tools/browser/browsertest"
	"roost/agents/workspace/sandbox"
	"roost/config"
	"roost/store"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	m.Run()
}

// user calls the tool as one person's turn would.
type user struct {
	testing.TB
	pool   *browser.Pool
	caller tools.Caller
	// last is the latest result, and shown its pictures.
	last  string
	shown []store.Image
}

// newUser takes the keys of tools.browser, and the sites that may be reached.
func newUser(tb testing.TB, settings string, allowed ...*httptest.Server) *user {
	browsertest.Need(tb)
	if t, ok := tb.(*testing.T); ok {
		t.Parallel()
	}
	var hosts []string
	for _, site := range allowed {
		hosts = append(hosts, fmt.Sprintf("%q", site.Listener.Addr()))
	}
	home := config.HomeAt(tb.TempDir())
	u := &user{TB: tb}
	u.check(home.Create())
	c, err := config.Parse(home, fmt.Appendf(nil, "tools: {browser: {%s}, web: {allowHosts: [%s]}}", settings, strings.Join(hosts, ",")))
	u.check(err)
	s, err := store.Open(home.StoreFile())
	u.check(err)
	tb.Cleanup(func() { u.check(s.Close()) })
	u.caller.Config = c
	return u.on(s)
}

// on is Ana in her direct chat, on the node that has a store.
func (u *user) on(s *store.Store) *user {
	there := &user{TB: u.TB, pool: browser.NewPool(s, slog.New(slog.NewTextHandler(u.Output(), nil)))}
	there.pool.Configure(u.caller.Config)
	u.Cleanup(there.pool.Close)
	there.caller = tools.Caller{Config: u.caller.Config, Store: s}
	return there.as("ana", "person:ana")
}

// as is another person, or the same one in another place.
func (u *user) as(sender store.Sender, scope store.Scope) *user {
	item := store.Item{Agent: "main", Session: store.SessionKey(scope), From: store.Requester{Sender: sender, Role: config.Member, Scopes: []store.Scope{scope}}}
	caller := tools.NewCaller(u.caller.Config, u.caller.Store, item)
	caller.PageSize = 16_000
	caller.Pictures = picture.NewScaler()
	return &user{TB: u.TB, pool: u.pool, caller: *caller}
}

func (u *user) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func encode(action string, pairs ...any) string {
	arguments := map[string]any{"action": action}
	for pair := range slices.Chunk(pairs, 2) {
		arguments[pair[0].(string)] = pair[1]
	}
	encoded, _ := json.Marshal(arguments)
	return string(encoded)
}

// do takes an action, and pairs of argument and value.
func (u *user) do(action string, pairs ...any) *user {
	result, err := u.pool.Tool().Run(u.Context(), &u.caller, encode(action, pairs...))
	u.last = result.Text
	u.shown = result.Images
	if err != nil {
		u.last = "Error: " + err.Error()
	}
	u.Logf("%s\n%s", encode(action, pairs...), u.last)
	return u
}

func (u *user) open(address string) *user { return u.do("open", "url", address) }

func (u *user) click(name string, pairs ...any) *user {
	u.Helper()
	return u.do("click", append(pairs, "ref", u.ref(name))...)
}

// ref finds an element in the latest result.
func (u *user) ref(name string) int {
	u.Helper()
	ref := browsertest.Ref(u.last, name)
	if ref == 0 {
		u.Fatalf("there is no element %q", name)
	}
	return ref
}

func (u *user) sees(texts ...string) *user {
	u.Helper()
	for _, text := range texts {
		if !strings.Contains(u.last, text) {
			u.Fatalf("the result lacks %q", text)
		}
	}
	return u
}

func (u *user) misses(texts ...string) *user {
	u.Helper()
	for _, text := range texts {
		if strings.Contains(u.last, text) {
			u.Fatalf("the result has %q", text)
		}
	}
	return u
}

// serve serves HTML by path. /go redirects to its query's to, /file is a download, and /never does not answer.
func serve(tb testing.TB, pages map[string]string) *httptest.Server {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch page, exists := pages[r.URL.Path]; {
		case r.URL.Path == "/go":
			http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
		case r.URL.Path == "/file":
			w.Header().Set("Content-Disposition", `attachment; filename="../tax 2030.csv"`)
			fmt.Fprint(w, "a,b")
		case r.URL.Path == "/huge":
			w.Header().Set("Content-Disposition", "attachment")
			w.Header().Set("Content-Length", "200000000")
			fmt.Fprint(w, strings.Repeat("x", 100_000))
			<-r.Context().Done()
		case r.URL.Path == "/never":
			<-r.Context().Done()
		case exists && strings.HasSuffix(r.URL.Path, ".js"):
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, page)
		case exists:
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			fmt.Fprint(w, "<!doctype html>", page)
		default:
			http.NotFound(w, r)
		}
	}))
	tb.Cleanup(site.Close)
	return site
}
