package channels

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/gorilla/websocket"
)

func greetingServer(t *testing.T) (host string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			t.Error(err)
			return
		}
		defer socket.Close()
		_ = socket.WriteMessage(websocket.TextMessage, []byte("hello"))
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// tunnelTo is a proxy for one host only.
func tunnelTo(t *testing.T, host string, tunnels *atomic.Int32) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != host || r.Header.Get("Proxy-Authorization") == "" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		server, err := net.Dial("tcp", host)
		if err != nil {
			t.Error(err)
			return
		}
		defer server.Close()
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			t.Error(err)
			return
		}
		defer client.Close()
		tunnels.Add(1)
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(server, client) }()
		_, _ = io.Copy(client, server)
	}
}

func TestASocketGoesThroughEachKindOfProxy(t *testing.T) {
	host := greetingServer(t)
	var tunnels atomic.Int32
	plain := httptest.NewServer(tunnelTo(t, host, &tunnels))
	defer plain.Close()
	secure := httptest.NewTLSServer(tunnelTo(t, host, &tunnels))
	defer secure.Close()
	via := func(scheme string, proxy *httptest.Server) Proxy {
		return http.ProxyURL(&url.URL{Scheme: scheme, Host: proxy.Listener.Addr().String(), User: url.UserPassword("ana", "owl")})
	}
	trust := secure.Client().Transport.(*http.Transport).TLSClientConfig

	for _, c := range []struct {
		name    string
		proxy   Proxy
		tunnels int32
	}{
		{"none", nil, 0},
		{"bypassed", http.ProxyURL(nil), 0},
		{"http", via("http", plain), 1},
		{"https", via("https", secure), 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			tunnels.Store(0)
			socket, response, err := socketDialer(c.proxy, trust).DialContext(t.Context(), "ws://"+host, nil)
			if err != nil {
				t.Fatal(err)
			}
			defer socket.Close()
			defer response.Body.Close()
			_, greeting, err := socket.ReadMessage()
			if err != nil || string(greeting) != "hello" || tunnels.Load() != c.tunnels {
				t.Errorf("read %q, %v through %d tunnels, want %d", greeting, err, tunnels.Load(), c.tunnels)
			}
		})
	}
}
