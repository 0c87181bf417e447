package api

import (
	"cmp"
	"crypto/subtle"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"roost/config"
)

func bearer(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func sameSecret(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

func (s *Server) token() string { return tokenOf(s.gateway.Config(), s.generated) }

func tokenOf(c *config.Config, generated string) string {
	return cmp.Or(c.Gateway.Token.Reveal(), generated)
}

// issued reports that a key is the CLI's, or that of a console's session.
func (s *Server) issued(key string) (bool, error) {
	if sameSecret(key, s.endpoint.Key) {
		return true, nil
	}
	return s.passes.valid(sessionPass, key, s.token())
}

func (s *Server) requireToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given := bearer(r)
		issued, err := s.issued(given)
		if err != nil {
			s.failBeforeSignIn(w, r, err)
			return
		}
		if issued || s.checkToken(w, r, given, "send gateway.token as a bearer token") {
			next.ServeHTTP(w, r)
		}
	})
}

// checkToken reports whether given is the token. If not, it has answered. The token is the
// one secret that a person may have chosen, so it is the one at which guesses are limited.
func (s *Server) checkToken(w http.ResponseWriter, r *http.Request, given, refusal string) bool {
	right := sameSecret(given, s.token())
	if given != "" && !s.guesses.allow(r.RemoteAddr, right) {
		w.Header().Set("Retry-After", fmt.Sprint(guessEvery.Seconds()))
		writeError(w, http.StatusTooManyRequests, "too many wrong tokens have come from your address: wait a moment")
		return false
	}
	if !right {
		w.Header().Set("WWW-Authenticate", "Bearer")
		writeError(w, http.StatusUnauthorized, refusal)
	}
	return right
}

// An address has guessBurst wrong guesses, and then one every guessEvery.
const (
	guessBurst  = 20
	guessEvery  = 5 * time.Second
	maxGuessers = 1000
)

// guesses counts wrong tokens by address.
type guesses struct {
	mu   sync.Mutex
	left map[string]*rate.Limiter
}

// allow reports whether an address may learn if its guess was right, and counts a wrong one.
func (g *guesses) allow(remote string, right bool) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	from := hostName(remote)
	if len(g.left) >= maxGuessers {
		maps.DeleteFunc(g.left, func(_ string, l *rate.Limiter) bool { return l.Tokens() >= guessBurst })
	}
	if g.left[from] == nil && len(g.left) >= maxGuessers {
		from = "" // the rest share one allowance
	}
	if right {
		return g.left[from] == nil || g.left[from].Tokens() >= 1
	}
	if g.left == nil {
		g.left = map[string]*rate.Limiter{}
	}
	if g.left[from] == nil {
		g.left[from] = rate.NewLimiter(rate.Every(guessEvery), guessBurst)
	}
	return g.left[from].Allow()
}

func hostName(hostPort string) string { return (&url.URL{Host: hostPort}).Hostname() }

// requireOwnSite turns away other sites' pages: those that name their Origin (cross-site requests),
// and those that have pointed their own name at this machine (DNS rebinding).
func (s *Server) requireOwnSite(next http.Handler) http.Handler {
	onLoopback := s.listener.Addr().(*net.TCPAddr).IP.IsLoopback()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		c := s.gateway.Config()
		name := hostName(r.Host)
		// On a network, programs know the gateway by names such as a container's. Unlike browsers, programs send no Origin.
		isProgram := !onLoopback && r.Header.Get("Origin") == "" && bearer(r) != ""
		if !isProgram && !knownAs(c, name) {
			writeError(w, http.StatusForbidden, fmt.Sprintf("the gateway is not known as %q: add that name to gateway.hosts", name))
			return
		}
		if !fromOwnOrigin(c, r) {
			writeError(w, http.StatusForbidden, "pages of other sites may not call the gateway")
			return
		}
		next.ServeHTTP(w, r)
	})
}

func knownAs(c *config.Config, name string) bool {
	if _, err := netip.ParseAddr(name); err == nil {
		return true
	}
	return hostListed(c, name) || strings.EqualFold(name, "localhost") || strings.EqualFold(name, hostName(c.Gateway.Listen))
}

func fromOwnOrigin(c *config.Config, r *http.Request) bool {
	origin, err := url.Parse(cmp.Or(r.Header.Get("Origin"), "//"+r.Host))
	if err != nil {
		return false
	}
	return strings.EqualFold(origin.Host, r.Host) || hostListed(c, origin.Hostname())
}

func hostListed(c *config.Config, name string) bool {
	return slices.ContainsFunc(c.Gateway.Hosts, func(host string) bool { return strings.EqualFold(host, name) })
}
