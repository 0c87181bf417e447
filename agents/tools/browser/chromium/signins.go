package chromium

import (
	"context"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Request is one that a page makes.
type Request struct {
	Method  string
	Address *url.URL
	// Navigates reports that the answer is to replace the page.
	Navigates bool
}

// watchForSignIn needs the browser's lock.
func (p *page) watchForSignIn(e event) {
	if p.tab == nil || p.tab.rules.SignsIn == nil {
		return
	}
	address := webAddress(e.Request.URL + e.Request.URLFragment)
	if address == nil {
		return
	}
	if p.tab.rules.SignsIn(Request{Method: e.Request.Method, Address: address, Navigates: e.Type == "Document" && e.FrameID == p.id}) {
		p.tab.addSignIn(address)
	}
}

// addSignIn needs the browser's lock.
func (t *Tab) addSignIn(address *url.URL) {
	const mostKept = 200
	sameHost := func(other *url.URL) bool { return other.Host == address.Host }
	if len(t.signIns) < mostKept && !slices.ContainsFunc(t.signIns, sameHost) {
		t.signIns = append(t.signIns, address)
	}
}

func (t *Tab) noteSignIn(d document) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	if d.address != nil {
		t.addSignIn(d.address)
	}
}

// TakeSignIns returns the addresses that have shown a sign-in since it was last called: a password or a code
// was typed there, the page offers to sign out, or Rules.SignsIn picked the request.
func (t *Tab) TakeSignIns() []*url.URL {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	addresses := t.signIns
	t.signIns = nil
	return addresses
}

// CookieSites has an address for each cookie.
func (b *Browser) CookieSites(ctx context.Context) ([]*url.URL, error) {
	var jar struct {
		Cookies []struct {
			Domain     string
			SourcePort int
		}
	}
	if err := b.conn.call(ctx, "", "Storage.getCookies", nil, &jar); err != nil {
		return nil, err
	}
	var sites []*url.URL
	for _, c := range jar.Cookies {
		host := strings.TrimPrefix(c.Domain, ".")
		if c.SourcePort > 0 {
			host = net.JoinHostPort(strings.Trim(host, "[]"), strconv.Itoa(c.SourcePort))
		}
		sites = append(sites, &url.URL{Host: host})
	}
	return sites, nil
}
