package e2e

import (
	"fmt"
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

	"github.com/chromedp/chromedp"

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

// doubleClick clicks a button, and calls between before it clicks the same spot again.
// So the second click lands on whatever the first has brought there, as it does when a gateway is quick.
func (b *browser) doubleClick(label string, between func()) {
	b.Helper()
	const button = "main button"
	b.sees(button, label)
	b.eval(holding+`.scrollIntoView({block: "nearest"})`, button, label)
	box, err := chromedp.Run(b.ctx, chromedp.Evaluate[struct{ Right, Y, Height float64 }](quoting(holding+".getBoundingClientRect().toJSON()", []string{button, label})))
	b.check(err)
	const inset = 12
	x, y := box.Right-inset, box.Y+box.Height/2
	// A button that has only just come to lie there refuses the mouse, so the page's clock moves on as if someone had read it.
	b.eval(`(now => (performance.now = () => now() + 1000, ""))(performance.now.bind(performance))`)
	b.do(chromedp.MouseClickXY(x, y))
	between()

	// Whatever the click starts, it asks the gateway at once. Only reading is harmless.
	b.eval(`(fetch => (window.asked = [], window.fetch = (path, ...rest) => (asked.push(path), fetch(path, ...rest))))(window.fetch)`)
	if label != "Stop" { // whose place stays empty
		b.await(`document.elementFromPoint(` + fmt.Sprint(x, ",", y) + `).closest("button")`)
	}
	b.do(chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
	if acted := b.eval(`asked.filter(path => /decide|approve|deny|drop|retry|resume|pause|chat$/.test(path))`); acted != "" {
		b.Errorf("the second click of a double click on %s asked for %s", label, acted)
	}
}
