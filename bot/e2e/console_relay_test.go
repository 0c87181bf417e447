package e2e

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"roost/bot/api"
)

// linkState is what the network between a browser and its gateway does.
type linkState int

const (
	linkUp linkState = iota
	linkCut
	// linkFrozen passes what the tab does, but no news and no reading, so that not even a redraw that was due can freshen it.
	linkFrozen
	// linkDeaf delivers chat messages, and loses the answer to them.
	linkDeaf
)

// relay stands between a browser and a gateway. It keeps its address when the gateway restarts, and fails on demand.
type relay struct {
	server *httptest.Server

	mu      sync.Mutex
	gateway *url.URL
	state   linkState
}

func (r *relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	gateway, state := r.gateway, r.state
	r.mu.Unlock()
	if state == linkCut || state == linkFrozen && !passesFrozen(request.URL.Path) {
		panic(http.ErrAbortHandler)
	}
	proxy := httputil.NewSingleHostReverseProxy(gateway)
	proxy.FlushInterval = -1
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	if state == linkDeaf && request.URL.Path == "/api/chat" {
		proxy.ModifyResponse = func(*http.Response) error { return io.ErrUnexpectedEOF }
	}
	proxy.ServeHTTP(w, request)
}

func passesFrozen(path string) bool {
	operation, isOperation := strings.CutPrefix(path, "/api/")
	return !isOperation || slices.Contains([]string{"approvals/decide", "teams/plan", "chat"}, operation)
}

func (r *relay) set(state linkState) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.state = state
}

func (r *relay) restore() { r.set(linkUp) }

func (r *relay) cut() {
	r.set(linkCut)
	r.server.CloseClientConnections()
}

// relayedBrowser reaches its gateway through a relay.
type relayedBrowser struct {
	*browser
	relay *relay
}

func relayedConsole(t *testing.T, sections ...string) relayedBrowser {
	chromium := needChromium(t)
	w := newWorld(t, sections...).start()
	r := &relay{}
	r.server = httptest.NewServer(r)
	t.Cleanup(func() {
		r.cut()
		r.server.Close()
	})
	b := relayedBrowser{newBrowser(w, chromium), r}
	b.open(b.link())
	b.sees("h1", "Overview")
	return b
}

// link points the relay at the gateway that runs now, and returns a sign-in link that leads through it.
func (b relayedBrowser) link() string {
	address, code, _ := strings.Cut(roostJSON[api.Link](b.world, "console").URL, "/#")
	gateway, err := url.Parse(address)
	b.check(err)
	b.relay.mu.Lock()
	defer b.relay.mu.Unlock()
	b.relay.gateway = gateway
	return b.relay.server.URL + "/#" + code
}

// freeze leaves the tab with what it shows now.
func (b relayedBrowser) freeze() {
	b.relay.set(linkFrozen)
	b.relay.server.CloseClientConnections()
	b.sees(".pulse", "Reconnecting")
}

// restart kills the gateway and starts it again. The session ends with it, so the tab signs in anew, without a reload.
func (b relayedBrowser) restart() {
	b.stop(syscall.SIGKILL)
	b.start()
	link := b.link()
	b.sees("h1", "Sign in")
	b.eval("location.href = %s", link)
	b.misses("h1", "Sign in")
}

// doubleClick clicks a button, and calls between before it clicks the button that is then nearest to the same spot.
// So the second click lands on whatever the first has brought there, as it does when a gateway is quick.
// Each click finds its button in the same step, since a redraw could otherwise move the button from under it.
func (b *browser) doubleClick(label string, between func()) {
	b.Helper()
	b.await(`(button => {
		if (!button) return false;
		button.scrollIntoView({block: "nearest"});
		window.spot = button.getBoundingClientRect();
		`+clicks+`(button, 1);
		return true;
	})(`+holding+`)`, "main button", label)
	between()

	// Whatever the click starts, it asks the gateway at once. Only reading is harmless.
	acted := b.eval(`(() => {
		const distance = button => (box => Math.hypot(box.right - spot.right, box.y - spot.y))(button.getBoundingClientRect());
		const [nearest] = [...document.querySelectorAll("main button")].sort((a, b) => distance(a) - distance(b));
		const asked = [], fetch = window.fetch;
		window.fetch = (path, ...rest) => (asked.push(path), fetch(path, ...rest));
		` + clicks + `(nearest, 2);
		window.fetch = fetch;
		return asked.filter(path => /decide|approve|deny|drop|retry|resume|pause|chat$/.test(path));
	})()`)
	if acted != "" {
		b.Errorf("the second click of a double click on %s asked for %s", label, acted)
	}
}

// clicks is a function that gives a button a mouse's nth click in a row. A button that has only just come
// to lie where it is refuses the mouse, so the page's clock first moves on, as if someone had read it.
const clicks = `((button, nth) => {
	const now = performance.now.bind(performance);
	performance.now = () => now() + 1000;
	button.dispatchEvent(new MouseEvent("click", {detail: nth, bubbles: true, cancelable: true}));
})`
