package openclaw_test

import (
	"strings"
	"testing"
)

func TestProxiesComeOver(t *testing.T) {
	m := move(t, files{
		"openclaw.json": `{
			proxy: {enabled: true, proxyUrl: "http://gateway.test:1"},
			models: {providers: {ollama: {request: {proxy: {mode: "explicit-proxy", url: "http://provider.test:2"}}}, vllm: {request: {proxy: {mode: "env-proxy"}}}}},
			channels: {telegram: {proxy: "socks5://me:hunter2@channel.test:3", accounts: {a: {botToken: "1:a"}, b: {botToken: "2:b", proxy: "${OWN}"}}}},
		}`,
		".env": "OWN=http://account.test:4\nno_proxy=.lan\n",
	})
	equal(t, m.Gateway.Proxy.HTTPS.Reveal(), "http://gateway.test:1")
	equal(t, m.Gateway.Proxy.Except, ".lan")
	equal(t, m.Models.Providers["ollama"].Proxy.HTTPS.Reveal(), "http://provider.test:2")
	equal(t, m.Models.Providers["vllm"].Proxy, m.Gateway.Proxy)
	equal(t, m.Accounts()[0].Proxy.HTTPS.Reveal(), "socks5://me:hunter2@channel.test:3")
	equal(t, m.Accounts()[1].Proxy.HTTPS.Reveal(), "http://account.test:4")
	equal(t, strings.Contains(m.read("roost.yaml"), "hunter2"), false)
	for _, omission := range m.report.LeftBehind {
		if strings.Contains(strings.ToLower(omission.Setting), "proxy") {
			t.Errorf("left behind: %v", omission)
		}
	}
}

func TestTheProxyForAllTrafficComesOverInEachForm(t *testing.T) {
	for text, want := range map[string]string{
		`{env: {HTTPS_PROXY: "http://a.test:1"}}`:                                "http://a.test:1",
		`{env: {vars: {all_proxy: "socks5://a.test:1"}}}`:                        "socks5://a.test:1",
		`{proxy: {enabled: true}, env: {OPENCLAW_PROXY_URL: "http://a.test:1"}}`: "http://a.test:1",
		`{proxy: {enabled: false, proxyUrl: "http://a.test:1"}}`:                 "",
	} {
		equal(t, move(t, files{"openclaw.json": text}).Gateway.Proxy.HTTPS.Reveal(), want)
	}
}
