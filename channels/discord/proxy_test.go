package discord_test

import (
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"roost/channels/discord"
	"roost/channels/discord/discordtest"
)

const proxyPassword = "hunter2-secret"

// loopbackProxy relays to one server only, and reports each request's method and path.
func loopbackProxy(t *testing.T, server string, seen chan<- string) *url.URL {
	target, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	relay := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("ana:"+proxyPassword)) {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		seen <- r.Method + " " + r.URL.Path
		if r.Method == http.MethodConnect {
			tunnel(t, w, target.Host)
		} else {
			relay.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	return &url.URL{Scheme: "http", Host: proxy.Listener.Addr().String(), User: url.UserPassword("ana", proxyPassword)}
}

func tunnel(t *testing.T, w http.ResponseWriter, host string) {
	server, err := net.Dial("tcp", host)
	if err != nil {
		t.Error(err)
		return
	}
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		t.Error(err)
		return
	}
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client)
	}()
	_, _ = io.Copy(client, server)
}

func TestEveryConnectionGoesThroughTheProxy(t *testing.T) {
	s := newStage(t)
	seen := make(chan string, 100)
	proxy := loopbackProxy(t, s.URL(), seen)
	bot := discord.New(discord.Options{Token: discordtest.Token, APIRoot: s.URL(), Proxy: http.ProxyURL(proxy)})
	s.supervise(bot)
	at := s.hear(in(general, "hello")).Address
	uploaded, err := bot.Upload(t.Context(), saying(at, ""), notes())
	if err != nil {
		t.Fatal(err)
	}
	var content strings.Builder
	if err := bot.Download(t.Context(), uploaded.Attachment, &content); err != nil || content.String() != "owls" {
		t.Errorf("downloaded %q, %v", &content, err)
	}
	if err := bot.Delete(t.Context(), at, uploaded.Message); err != nil || len(s.Transcript().Now().Posts) > 0 {
		t.Errorf("the upload was not deleted: %v", err)
	}

	var requests string
	for len(seen) > 0 {
		requests += <-seen + "\n"
	}
	for _, want := range []string{"CONNECT", "GET /api/v9/gateway", "POST /api/v9/channels/", "GET /attachments/", "DELETE"} {
		if !strings.Contains(requests, want) {
			t.Errorf("the proxy saw no %s in:\n%s", want, requests)
		}
	}
}

func TestARefusingProxyShowsNoPassword(t *testing.T) {
	s := newStage(t)
	proxy := loopbackProxy(t, s.URL(), nil)
	proxy.User = url.UserPassword("ben", proxyPassword)
	onlyTheSocket := func(r *http.Request) (*url.URL, error) {
		if strings.HasPrefix(r.URL.Path, "/api/") {
			return nil, nil
		}
		return proxy, nil
	}
	for _, choose := range []func(*http.Request) (*url.URL, error){http.ProxyURL(proxy), onlyTheSocket} {
		err := discord.New(discord.Options{Token: discordtest.Token, APIRoot: s.URL(), Proxy: choose}).Listen(t.Context(), &s.sink)
		if err == nil || !strings.Contains(err.Error(), "Proxy Authentication Required") || strings.Contains(err.Error(), proxyPassword) {
			t.Errorf("got %v, want the proxy's refusal without its password", err)
		}
	}
}
