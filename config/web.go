package config

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"roost/internal/invalid"
)

// Web is "tools.web".
type Web struct {
	// AllowHosts may be fetched although their addresses are not public.
	AllowHosts []Host    `yaml:"allowHosts"`
	Search     WebSearch `yaml:"search"`
}

// Allows reports whether AllowHosts covers a host:port.
func (w Web) Allows(address string) bool {
	return slices.ContainsFunc(w.AllowHosts, func(h Host) bool { return h.Covers(address) })
}

// Host is a name or an IP address, with one port or with all.
type Host struct{ name, port string }

// UnmarshalText reads "host" or "host:port".
func (h *Host) UnmarshalText(text []byte) error {
	malformed := invalid.Errorf("expected one host, like nas.local or 192.168.1.5:8123, with no scheme, path or wildcard")
	name, port, err := net.SplitHostPort(string(text))
	if err != nil { // there is no port
		name = strings.Trim(string(text), "[]")
	} else if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return malformed
	}
	name = canonicalHost(name)
	if _, err := netip.ParseAddr(name); err != nil && !madeOf(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") {
		return malformed
	}
	*h = Host{name, port}
	return nil
}

// Covers reports whether an address to dial, as host:port, is this host's.
// Names are not resolved: another name for the same machine is another host.
func (h Host) Covers(address string) bool {
	name, port, err := net.SplitHostPort(address)
	return err == nil && canonicalHost(name) == h.name && (h.port == "" || h.port == port)
}

func canonicalHost(name string) string {
	if ip, err := netip.ParseAddr(name); err == nil {
		return ip.String()
	}
	return strings.ToLower(name)
}

// SearchProvider is a kind of search service.
type SearchProvider string

// The search providers.
const (
	SearXNG SearchProvider = "searxng"
	Brave   SearchProvider = "brave"
)

// UnmarshalText refuses unknown providers.
func (p *SearchProvider) UnmarshalText(text []byte) error { return oneOf(p, text, SearXNG, Brave) }

// WebSearch is "tools.web.search". With no Provider there is no search.
type WebSearch struct {
	Provider SearchProvider `yaml:"provider"`
	BaseURL  string         `yaml:"baseUrl"`
	APIKey   Secret         `yaml:"apiKey"`
}

func (c *Config) resolveWeb() {
	const at path = "tools.web.search"
	const braveURL = "https://api.search.brave.com"
	const braveVariable = "BRAVE_API_KEY"
	search := &c.Tools.Web.Search
	switch search.Provider {
	case SearXNG:
		search.BaseURL = c.resolveURL(child(at, "baseUrl"), search.BaseURL, "http://127.0.0.1:8888")
	case Brave:
		// A key from the environment goes to its own service, never to a server that the file names.
		if search.BaseURL == "" && !c.source.has(child(at, "apiKey")) {
			search.APIKey = Secret(c.env.get(braveVariable))
			if search.APIKey == "" {
				c.source.lacks(child(at, "apiKey"), "%s needs a key: set %s", Brave, braveVariable)
			}
		}
		search.BaseURL = c.resolveURL(child(at, "baseUrl"), cmp.Or(search.BaseURL, braveURL), braveURL)
	default:
		if *search != (WebSearch{}) {
			c.source.fault(child(at, "provider"), "say which service this is: %s or %s", SearXNG, Brave)
		}
	}
}
