package channels

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"

	"github.com/gorilla/websocket"
)

// SocketDialer returns a dialer for one WebSocket at a time, which goes through the same kinds
// of proxy as net/http. Its NetDialContext is always set, so that a caller can wrap it.
func SocketDialer(proxy Proxy) *websocket.Dialer { return socketDialer(proxy, nil) }

// socketDialer gives an HTTPS proxy to the websocket package as an HTTP one, and adds
// the TLS itself, because that package knows no such proxy. A nil trust means the system's.
func socketDialer(proxy Proxy, trust *tls.Config) *websocket.Dialer {
	if proxy == nil {
		return &websocket.Dialer{NetDialContext: new(net.Dialer).DialContext}
	}
	secure := false // the proxy is chosen before the dial
	choose := func(request *http.Request) (*url.URL, error) {
		chosen, err := proxy(request)
		if err != nil {
			return nil, err
		}
		secure = chosen != nil && chosen.Scheme == "https"
		if !secure {
			return chosen, nil
		}
		plain := *chosen
		plain.Scheme = "http"
		plain.Host = net.JoinHostPort(chosen.Hostname(), cmp.Or(chosen.Port(), "443"))
		return &plain, nil
	}
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		if secure {
			return (&tls.Dialer{Config: trust}).DialContext(ctx, network, address)
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	return &websocket.Dialer{Proxy: choose, NetDialContext: dial}
}
