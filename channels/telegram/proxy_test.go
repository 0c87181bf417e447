package telegram_test

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"roost/channels"
	"roost/channels/channeltest"
	"roost/channels/telegram"
	"roost/channels/telegram/telegramtest"
)

// proxyTo starts a proxy whose password is "open-sesame", and which sends every request to target.
func proxyTo(t *testing.T, target, password string) channels.Proxy {
	to, err := url.Parse(target)
	if err != nil {
		t.Fatal(err)
	}
	forward := httputil.NewSingleHostReverseProxy(to)
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("ana:open-sesame")) {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	return http.ProxyURL(&url.URL{Scheme: "http", Host: proxy.Listener.Addr().String(), User: url.UserPassword("ana", password)})
}

// unreachable is the address of a server that the adapter must not contact directly.
func unreachable(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("%s bypassed the proxy", r.URL.Path)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestEveryConnectionUsesTheProxy(t *testing.T) {
	server := telegramtest.New(t)
	bot := telegram.New(telegram.Options{
		Token:   telegramtest.Token,
		APIRoot: "http://" + unreachable(t),
		Proxy:   proxyTo(t, server.URL(), "open-sesame"),
	})
	if _, err := roundTrip(t, bot); err != nil {
		t.Fatal(err)
	}
	server.Say(fromAna("hello"))
	var sink channeltest.Sink
	listen(t, bot, &sink)
	sink.AwaitMessage(t, "hello")
}

func TestAProxysRefusalIsNamedWithoutThePassword(t *testing.T) {
	address := unreachable(t)
	for _, scheme := range []string{"http://", "https://"} {
		proxy := proxyTo(t, "http://"+address, "mistyped")
		_, err := telegram.New(telegram.Options{Token: "1:a", APIRoot: scheme + address, Proxy: proxy}).Identify(t.Context())
		if !channels.FailedAs(err, channels.Misconfigured) || !strings.Contains(err.Error(), "proxy") || strings.Contains(err.Error(), "mistyped") {
			t.Errorf("%s: %v", scheme, err)
		}
	}
}
