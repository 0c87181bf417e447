package mcp

import (
	"cmp"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"roost/config"
	"roost/internal/cmdline"
)

// Transport is how a server is reached.
type Transport string

// The transports.
const (
	Stdio Transport = "stdio"
	HTTP  Transport = "http"
)

// spec is all that defines a server. If any of it changes, it is another server.
type spec struct {
	config.MCPServer
	home  config.Home
	agent config.AgentID
	name  config.MCPServerName
	proxy config.Proxy
	caps  config.Caps
	// connectAs is the ConnectName of a server that takes logins.
	connectAs string
}

func specOf(c *config.Config, agent config.AgentID, name config.MCPServerName) spec {
	entry := c.Agents.Entries[agent]
	caps := entry.Tools.Exec.Caps
	caps.MaxDiskMB = 0 // over the weeks that a server lives, any total is ordinary
	s := spec{MCPServer: entry.MCP.Servers[name], home: c.Home, agent: agent, name: name, proxy: c.Gateway.Proxy, caps: caps}
	if s.TakesLogins() {
		s.connectAs = ConnectName(c, agent, name)
	}
	return s
}

func (s spec) equal(other spec) bool { return reflect.DeepEqual(s, other) }

func (s spec) transport() Transport {
	if s.Command != "" {
		return Stdio
	}
	return HTTP
}

// maskError hides all the values that a server was given, for servers like to quote them when they fail.
func (s spec) maskError(text string) string {
	secrets := append(s.values(func(string) bool { return true }), s.OAuth.ClientSecret.Reveal())
	if u, err := url.Parse(s.URL.Reveal()); err == nil {
		secrets = append(secrets, u.EscapedPath(), u.RawQuery, u.User.Username())
	}
	return s.maskArguments(mask(text, secrets))
}

// maskArguments hides the private parts of the arguments. They may be ordinary words, so each must stand whole.
func (s spec) maskArguments(text string) string {
	const shortest = 4
	for _, argument := range cmdline.Split(s.Command, s.Args) {
		if len(argument.Private) >= shortest && strings.Contains(text, argument.Private) {
			word := regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(strings.ToValidUTF8(argument.Private, "")) + `($|\W)`)
			text = word.ReplaceAllString(text, "${1}"+config.Secret(argument.Private).String()+"${2}")
		}
	}
	return text
}

// maskResult hides only credentials: a value such as a folder's name belongs in results.
func (s spec) maskResult(text string) string {
	return mask(text, s.values(func(name string) bool {
		return slices.ContainsFunc([]string{"key", "token", "secret", "password", "authorization", "cookie"}, func(word string) bool {
			return strings.HasSuffix(strings.ToLower(name), word)
		})
	}))
}

// values lists the wanted variables and headers, and the credentials of the proxy.
func (s spec) values(wanted func(name string) bool) []string {
	values := s.proxy.Secrets()
	for _, given := range []map[string]config.Secret{s.Env, s.Headers} {
		for name := range given {
			if wanted(name) {
				values = append(values, strings.TrimPrefix(given[name].Reveal(), "Bearer "))
			}
		}
	}
	return values
}

func mask(text string, secrets []string) string {
	const shortest = 8 // below this, a value is more likely a switch than a secret
	// The longest go first, in case one holds another.
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range secrets {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, config.Secret(secret).String())
		}
	}
	return text
}
