package config_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"roost/config"
)

// via says how a URL is reached, without making a request.
func via(t *testing.T, proxy config.Proxy, address string) string {
	t.Helper()
	target, err := url.Parse(address)
	must(t, err)
	chosen, err := proxy.For(target)
	must(t, err)
	if chosen == nil {
		return "direct"
	}
	return chosen.String()
}

func TestTheMostSpecificProxyWins(t *testing.T) {
	c := load(t, `
gateway: {proxy: "http://gateway.test:1"}
channels:
  discord: {}
  telegram:
    proxy: socks5h://channel.test
    accounts: {a: {}, b: {proxy: "account.test:3"}, c: {proxy: none}}
models:
  providers:
    ollama: {}
    vllm: {proxy: "socks5://me:p%40ss@provider.test:4/"}
    lmstudio: {proxy: None}
`, "HTTPS_PROXY=http://variable.test:9\nNO_PROXY=.exempt.test, 10.0.0.0/8")
	proxies := map[string]config.Proxy{"gateway": c.Gateway.Proxy}
	for _, account := range c.Accounts() {
		proxies[string(account.ID)] = account.Proxy
	}
	for id, provider := range c.Models.Providers {
		proxies[string(id)] = provider.Proxy
	}
	for name, want := range map[string]struct {
		proxy    string
		loopback bool
	}{
		"gateway":  {"http://gateway.test:1", false},
		"default":  {"http://gateway.test:1", false},
		"ollama":   {"http://gateway.test:1", false},
		"a":        {"socks5://channel.test:1080", true},
		"b":        {"http://account.test:3", true},
		"vllm":     {"socks5://me:p%40ss@provider.test:4", true},
		"c":        {"direct", false},
		"lmstudio": {"direct", false},
	} {
		t.Run(name, func(t *testing.T) {
			same(t, via(t, proxies[name], "https://service.test"), want.proxy)
			same(t, via(t, proxies[name], "http://service.test"), want.proxy)
			for _, near := range []string{"http://127.0.0.1:1", "http://localhost", "https://[::1]", "https://a.exempt.test", "http://10.1.2.3"} {
				same(t, via(t, proxies[name], near) != "direct", want.loopback)
			}
		})
	}
}

func TestProxyVariables(t *testing.T) {
	for dotenv, want := range map[string][2]string{
		"":                      {"direct", "direct"},
		"HTTP_PROXY=a.test:1":   {"http://a.test:1", "direct"},
		"https_proxy=a.test:1":  {"direct", "http://a.test:1"},
		"all_proxy=socks://a:1": {"socks5://a:1", "socks5://a:1"},
		"ALL_PROXY=socks5://a:1\nHTTPS_PROXY=http://b:2": {"socks5://a:1", "http://b:2"},
		"ALL_PROXY=socks5://a:1\nno_proxy=service.test":  {"direct", "direct"},
		"HTTP_PROXY=upper:1\nhttp_proxy=lower:1":         {"http://lower:1", "direct"},
	} {
		proxy := load(t, "", dotenv).Gateway.Proxy
		same(t, [2]string{via(t, proxy, "http://service.test"), via(t, proxy, "https://service.test")}, want)
	}
	same(t, load(t, "gateway: {proxy: none}", "ALL_PROXY=a:1").Gateway.Proxy.Direct(), true)

	home := homeWith(t, "", "https_proxy=file:1")
	t.Setenv("HTTPS_PROXY", "shell:1")
	c, err := config.Load(home)
	must(t, err)
	same(t, via(t, c.Gateway.Proxy, "https://service.test"), "http://shell:1")
}

func TestABadProxyIsNamedWithoutItsPassword(t *testing.T) {
	for address, want := range map[string]string{
		"socks4://me:hunter2@a:1":   "must start with",
		"http://me:hunter2#x@a:1":   "percent-encoded",
		"http://me:12/hunter2@a:1":  "percent-encoded",
		"http://me:hunter2@a:1e3":   "write it like",
		"http://me:hunter2@a:70000": "at most 65535",
		"http://me:hunter2@":        "write it like",
	} {
		_, inFile := config.Load(homeWith(t, fmt.Sprintf("gateway: {proxy: %q}", address), ""))
		c := load(t, "", fmt.Sprintf("ALL_PROXY='%s'", address))
		_, inUse := c.Gateway.Proxy.For(&url.URL{Scheme: "https", Host: "service.test"})
		wantError(t, inFile, "gateway.proxy")
		wantError(t, c.Ready(), "ALL_PROXY")
		for _, err := range []error{inFile, c.Ready(), inUse} {
			wantError(t, err, want)
			same(t, strings.Contains(fmt.Sprint(err), "hunter2"), false)
		}
	}
	_, err := config.Load(homeWith(t, "channels: {slack: {proxy: false}}", ""))
	wantError(t, err, "or none for a direct connection")
}

func TestAProxyPrintsNoPassword(t *testing.T) {
	c := load(t, `channels: {telegram: {proxy: "http://me:hunter2@a:1"}}`, "ALL_PROXY=http://me:hunter2@a:1")
	data, err := json.Marshal(c.Accounts())
	must(t, err)
	same(t, strings.Contains(fmt.Sprintf("%s %+v %#v", data, c.Accounts(), c.Gateway), "hunter2"), false)
}

func TestCommandsGetAProxyButNeverItsPassword(t *testing.T) {
	const file = `
agents:
  entries:
    offline: {}
    online: {tools: {exec: {network: true}}}
    own: {tools: {exec: {network: true, env: {all_proxy: "socks5://own:1"}}}}
profiles: {coder: {command: [coder]}}
`
	env := func(c *config.Config, id config.AgentID) map[string]config.Secret {
		return c.Agents.Entries[id].Tools.Exec.Env
	}
	c := load(t, file, "HTTPS_PROXY=a:1\nNO_PROXY=.lan")
	want := map[string]config.Secret{
		"HTTPS_PROXY": "http://a:1", "NO_PROXY": ".lan,localhost,127.0.0.1,::1",
		"https_proxy": "http://a:1", "no_proxy": ".lan,localhost,127.0.0.1,::1",
	}
	same(t, env(c, "online"), want)
	same(t, c.Profiles["coder"].Env, want)
	same(t, len(env(c, "offline")), 0)
	same(t, env(c, "own"), map[string]config.Secret{"all_proxy": "socks5://own:1"})

	c = load(t, file, "HTTPS_PROXY=me:hunter2@a:1")
	same(t, len(env(c, "online"))+len(c.Profiles["coder"].Env), 0)
	same(t, len(c.Warnings()), 2)
	wantError(t, c.Warnings(), "commands connect directly")
}
