package config

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"roost/channels"
)

// Proxy says which proxy each request goes through. The zero value connects directly.
// A Proxy can be compared with ==.
type Proxy struct {
	// HTTP and HTTPS are the proxies' addresses for URLs of those schemes.
	HTTP, HTTPS Secret
	// Except lists the hosts that are reached directly, as NO_PROXY does.
	Except string
	// Always sends even requests for loopback addresses through the proxy.
	Always bool
}

// Direct reports that no request goes through a proxy.
func (p Proxy) Direct() bool { return p.HTTP == "" && p.HTTPS == "" }

// For returns the proxy for a URL, or nil if the URL is reached directly.
func (p Proxy) For(target *url.URL) (*url.URL, error) {
	address := p.HTTP
	if target.Scheme == "https" {
		address = p.HTTPS
	}
	if address == "" || !p.Always && p.exempts(target) {
		return nil, nil
	}
	proxy, err := parseProxyURL(address)
	if err != nil {
		return nil, fmt.Errorf("the proxy's address is not valid: %w", err)
	}
	if proxy.Scheme == "socks5h" {
		proxy.Scheme = "socks5" // the only spelling that the WebSocket library knows; the proxy resolves names under both
	}
	return proxy, nil
}

// exempts reports a loopback address, or a host that Except lists.
func (p Proxy) exempts(target *url.URL) bool {
	const placeholder = "proxy"
	rules := httpproxy.Config{HTTPProxy: placeholder, HTTPSProxy: placeholder, NoProxy: p.Except}
	proxy, err := rules.ProxyFunc()(target)
	return proxy == nil && err == nil
}

// Func is For in the form that transports, WebSocket dialers and adapters take.
func (p Proxy) Func() channels.Proxy {
	if p.Direct() {
		return nil
	}
	return func(request *http.Request) (*url.URL, error) { return p.For(request.URL) }
}

// Transport is a transport like direct that follows p, and whose errors name the proxy.
// The Proxy field of direct must be nil.
func (p Proxy) Transport(direct *http.Transport) http.RoundTripper {
	if p.Direct() {
		return direct
	}
	transport := direct.Clone()
	transport.Proxy = p.Func()
	return proxyTransport{p, transport}
}

type proxyTransport struct {
	proxy     Proxy
	transport *http.Transport
}

func (t proxyTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.transport.RoundTrip(request)
	if err != nil {
		return nil, t.proxy.Explain(request.URL, err)
	}
	// For a plain http:// URL, the proxy's refusal looks like the server's answer.
	if response.StatusCode == http.StatusProxyAuthRequired {
		_ = response.Body.Close()
		return nil, t.proxy.Explain(request.URL, errors.New(http.StatusText(response.StatusCode)))
	}
	return response, nil
}

// Explain adds to a failed request's error the proxy that the request went through, if any.
// The proxy's user and password are left out.
func (p Proxy) Explain(target *url.URL, failure error) error {
	proxy, err := p.For(target)
	if proxy == nil || err != nil {
		return failure
	}
	return &ProxyError{Proxy: proxy.Scheme + "://" + proxy.Host, Err: failure}
}

// ProxyError is the failure of a request that went through a proxy.
type ProxyError struct {
	Proxy string // without credentials
	Err   error
}

func (e *ProxyError) Error() string { return fmt.Sprintf("through the proxy %s: %v", e.Proxy, e.Err) }

func (e *ProxyError) Unwrap() error { return e.Err }

// Secrets lists the forms in which a program that was given p might print its credentials.
func (p Proxy) Secrets() []string {
	var secrets []string
	for _, address := range []Secret{p.HTTP, p.HTTPS} {
		if proxy, err := parseProxyURL(address); err == nil && proxy.User != nil {
			password, _ := proxy.User.Password()
			secrets = append(secrets, proxy.String(), proxy.User.String(), password)
		}
	}
	return secrets
}

// parseProxyURL words its own errors: the library's quote the address, with its password.
func parseProxyURL(address Secret) (*url.URL, error) {
	text := address.Reveal()
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	proxy, err := url.Parse(strings.TrimSuffix(text, "/"))
	if err != nil || proxy.Hostname() == "" || proxy.Path+proxy.RawQuery+proxy.Fragment != "" {
		return nil, errors.New("write it like http://HOST:PORT or socks5://USER:PASSWORD@HOST:PORT, with any # / ? % or space in the password percent-encoded")
	}
	if proxy.Scheme == "socks" { // as GNOME exports it
		proxy.Scheme = "socks5"
	}
	usualPort, known := map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}[proxy.Scheme]
	if !known {
		return nil, errors.New("it must start with http://, https:// or socks5://")
	}
	if proxy.Port() == "" {
		proxy.Host = net.JoinHostPort(proxy.Hostname(), usualPort)
	}
	if _, err := strconv.ParseUint(proxy.Port(), 10, 16); err != nil {
		return nil, errors.New("its port must be at most 65535")
	}
	return proxy, nil
}
