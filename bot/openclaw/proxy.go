package openclaw

import (
	"cmp"
	"strings"

	"roost/config"
)

// convertProxy carries over the proxy for all traffic: OpenClaw's own setting, and the usual variables.
func (c *converter) convertProxy() {
	for _, upper := range config.ProxyVariables() {
		lower := strings.ToLower(upper)
		for _, name := range []string{upper, lower} {
			if c.variables[name] == "" {
				continue
			}
			c.variable(name) // marks it as carried over
			if kept := cmp.Or(c.homeVariables[lower], c.homeVariables[upper]); kept == "" {
				c.secrets[name] = c.variables[name]
			} else if kept != c.variables[name] {
				c.omit(name, "Roost's .env file has another value, which stays")
			}
		}
	}

	section := c.root.get("proxy")
	if section.get("enabled").isFalse() {
		markRead(section)
		return
	}
	if stated := section.get("proxyUrl"); stated != nil {
		c.out.Gateway.Proxy = c.proxyIn(stated, "gateway")
	} else if address := c.variable("OPENCLAW_PROXY_URL").value; address != "" {
		c.out.Gateway.Proxy = word{reference: c.keep(secret{"GATEWAY_PROXY_URL", address})}
	}
}

// providerProxy reads a provider's request.proxy. Its mode "env-proxy" is what Roost does anyway.
func (c *converter) providerProxy(stated *setting, id string) word {
	if stated.get("mode").oneOf("env-proxy", "explicit-proxy") == "env-proxy" {
		return word{}
	}
	return c.proxyIn(stated.get("url"), id)
}

// proxyIn reads a proxy's address. One with credentials goes to the .env file.
func (c *converter) proxyIn(s *setting, owner ...string) word {
	if !s.isObject() && !strings.ContainsAny(s.raw(), "@$") {
		return word{text: s.raw()}
	}
	// The suffix keeps a provider called "all" or "http" from setting the usual variables.
	return word{reference: c.keep(c.secretIn(s, append(owner, "proxy-url")...))}
}
