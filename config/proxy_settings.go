package config

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"
)

// noProxy is the value of a "proxy" key that means a direct connection.
const noProxy = "none"

// ProxyVariables lists the usual variables for proxies, in upper case. Lower case counts too.
func ProxyVariables() []string { return []string{"HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"} }

// eitherCase reads a proxy variable. As in curl, the lower-case name wins.
func (e environment) eitherCase(name string) string {
	lower := strings.ToLower(name)
	return strings.TrimSpace(cmp.Or(os.Getenv(lower), os.Getenv(name), e[lower], e[name]))
}

func (c *Config) resolveGatewayProxy() {
	var proxy Proxy
	if stated := c.Gateway.ProxyURL; stated != "" {
		proxy = c.statedProxy("gateway.proxy", stated)
	} else {
		proxy = Proxy{HTTP: c.proxyVariable("HTTP_PROXY"), HTTPS: c.proxyVariable("HTTPS_PROXY")}
	}
	if !proxy.Direct() {
		proxy.Except = c.env.eitherCase("NO_PROXY")
	}
	c.Gateway.Proxy = proxy
}

// proxyVariable returns even an invalid address, so that requests fail and do not go around the proxy.
func (c *Config) proxyVariable(name string) Secret {
	if c.env.eitherCase(name) == "" {
		name = "ALL_PROXY"
	}
	address := Secret(c.env.eitherCase(name))
	if address == "" {
		return ""
	}
	if _, err := parseProxyURL(address); err != nil {
		c.source.lacks("", "%s is not a proxy's address: %v", name, err)
	}
	return address
}

// ownProxy resolves the "proxy" key of an account or a provider.
func (c *Config) ownProxy(at path, stated Secret) Proxy {
	if stated == "" {
		return c.Gateway.Proxy
	}
	proxy := c.statedProxy(at, stated)
	proxy.Always = !proxy.Direct()
	return proxy
}

func (c *Config) statedProxy(at path, stated Secret) Proxy {
	if strings.EqualFold(stated.Reveal(), noProxy) {
		return Proxy{}
	}
	if !strings.Contains(stated.Reveal(), ":") { // "off" or "false" would be taken for a host
		c.source.fault(at, "write it like http://HOST:PORT or socks5://HOST:PORT, or %s for a direct connection", noProxy)
	} else if _, err := parseProxyURL(stated); err != nil {
		c.source.fault(at, "%v", err)
	}
	return Proxy{HTTP: stated, HTTPS: stated}
}

// AddVariables returns a program's variables together with those that make the program use p.
// Variables that already name a proxy are returned as they are.
func (p Proxy) AddVariables(own map[string]Secret) map[string]Secret {
	if p.Direct() || namesProxy(own) {
		return own
	}
	// Unlike Go, most programs send requests for loopback addresses to the proxy.
	variables := map[string]Secret{"NO_PROXY": Secret(strings.Trim(p.Except+",localhost,127.0.0.1,::1", ","))}
	for name, value := range own {
		if strings.EqualFold(name, "NO_PROXY") {
			variables["NO_PROXY"] = value
		}
	}
	for name, address := range map[string]Secret{"HTTP_PROXY": p.HTTP, "HTTPS_PROXY": p.HTTPS} {
		if proxy, err := parseProxyURL(address); err == nil {
			variables[name] = Secret(proxy.String())
		}
	}
	all := map[string]Secret{}
	for name, value := range variables {
		all[name] = value
		all[strings.ToLower(name)] = value
	}
	maps.Copy(all, own)
	return all
}

func namesProxy(variables map[string]Secret) bool {
	for name := range variables {
		switch strings.ToUpper(name) {
		case "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY":
			return true
		}
	}
	return false
}

// shareProxyWithCommands gives the gateway's proxy to the commands that may use the network.
func (c *Config) shareProxyWithCommands() {
	for id, agent := range c.Agents.Entries {
		if exec := &agent.Tools.Exec; exec.Network {
			exec.Env = c.commandVariables(c.agentKey(id, "tools.exec.env"), exec.Env)
			c.Agents.Entries[id] = agent
		}
	}
	for id, program := range c.Profiles {
		program.Env = c.commandVariables(child(child("profiles", id), "env"), program.Env)
		c.Profiles[id] = program
	}
}

// commandVariables withholds a proxy that has credentials, since a model can print a command's variables.
func (c *Config) commandVariables(at path, own map[string]Secret) map[string]Secret {
	proxy := c.Gateway.Proxy
	if len(proxy.Secrets()) == 0 || namesProxy(own) {
		return proxy.AddVariables(own)
	}
	warning := c.source.problem(at, "commands connect directly, since a model could read the proxy's password; to give them a proxy, set HTTPS_PROXY here")
	if !slices.Contains(c.source.warnings, warning) {
		c.source.warnings = append(c.source.warnings, warning)
	}
	return own
}
