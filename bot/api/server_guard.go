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
)

func bearer(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func sameSecret(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

func (s *Server) token() string {
	return cmp.Or(s.gateway.Config().Gateway.Token.Reveal(), s.generated)
}

// issued reports that a key is the CLI's, or that of a console's session.
func (s *Server) issued(key string) bool {
	return sameSecret(key, s.endpoint.Key) || s.passes.holds(sessionPass, key, s.token())
}

func (s *Server) requireToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if given := bearer(r); s.issued(given) || s.checkToken(w, r, given, "send gateway.token as a bearer token") {
			next.ServeHTTP(w, r)
		}
	})
}

// checkToken reports whether given is the token. If not, it has answered. The token is the
// one secret that a person may have chosen, so it is the one at which guesses are limited.
func (s *Server) checkToken(w http.ResponseWriter, r *http.Request, given, refusal string) bool {
	right := sameSecret(given, s.token())
	switch {
	case given != "" && !s.guesses.allow(r.RemoteAddr, right):
		w.Header().Set("Retry-After", fmt.Sprint(guessEvery.Seconds()))
		writeError(w, http.StatusTooManyRequests, "too many wrong tokens have come from your address: wait a moment")
	case !right:
		w.Header().Set("WWW-Authenticate", "Bearer")
		writeError(w, http.StatusUnauthorized, refusal)
	default:
		return true
	}
	return false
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

// requireOwnSite turns away other sites' pages: those that name their Origin, and those that have pointed their own name at this machine.
func (s *Server) requireOwnSite(next http.Handler) http.Handler {
	local := s.listener.Addr().(*net.TCPAddr).IP.IsLoopback()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		settings := s.gateway.Config().Gateway
		listed := func(name string) bool {
			return slices.ContainsFunc(settings.Hosts, func(host string) bool { return strings.EqualFold(host, name) })
		}
		name := hostName(r.Host)
		_, notAddress := netip.ParseAddr(name)
		known := notAddress == nil || listed(name) || strings.EqualFold(name, "localhost") || strings.EqualFold(name, hostName(settings.Listen))
		// On a network, programs know the gateway by names such as a container's. Unlike browsers, they send no Origin.
		program := !local && r.Header.Get("Origin") == "" && bearer(r) != ""
		origin, err := url.Parse(cmp.Or(r.Header.Get("Origin"), "//"+r.Host))
		switch {
		case !known && !program:
			writeError(w, http.StatusForbidden, fmt.Sprintf("the gateway is not known as %q: add that name to gateway.hosts", name))
		case err != nil || !strings.EqualFold(origin.Host, r.Host) && !listed(origin.Hostname()):
			writeError(w, http.StatusForbidden, "pages of other sites may not call the gateway")
		default:
			next.ServeHTTP(w, r)
		}
	})
}
