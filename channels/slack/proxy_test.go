package slack_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"roost/channels/slack"
	"roost/channels/slack/slacktest"
)

func TestEveryConnectionUsesTheProxy(t *testing.T) {
	t.Parallel()
	server := slacktest.New(t)
	var kinds sync.Map
	forward := &httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: &http.Transport{}}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case "http://"+r.Host != server.URL() || r.Header.Get("Proxy-Authorization") == "":
			w.WriteHeader(http.StatusForbidden)
		case r.Method == http.MethodConnect:
			kinds.Store("socket", true)
			tunnel(t, w, r.Host)
		default:
			kinds.Store(strings.Split(r.URL.Path, "/")[1], true)
			forward.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	options := slack.Options{BotToken: slacktest.BotToken, AppToken: slacktest.AppToken, APIRoot: server.URL()}
	options.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: proxy.Listener.Addr().String(), User: url.UserPassword("me", "hunter2")})
	s := &scene{T: t, server: server, bot: slack.New(options)}

	stop := s.listen()
	at := s.hear(dm("hello")).Address
	s.wantContent(s.upload(s.outgoing(at, "key"), "a.txt", "words").Attachment, "words")
	for _, kind := range []string{"api", "socket", "upload", "files-pri"} {
		if _, seen := kinds.Load(kind); !seen {
			t.Errorf("the proxy saw no %s request", kind)
		}
	}
	stop()
	proxy.Close()
	if _, err := s.bot.Identify(t.Context()); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("without the proxy: %v", err)
	}
}

func tunnel(t *testing.T, w http.ResponseWriter, host string) {
	upstream, err := new(net.Dialer).DialContext(t.Context(), "tcp", host)
	if err != nil {
		t.Error(err)
		return
	}
	defer upstream.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		t.Error(err)
		return
	}
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(client, upstream) }()
	_, _ = io.Copy(upstream, client)
}
