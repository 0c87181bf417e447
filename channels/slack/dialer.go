package slack

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"strings"

	"github.com/gorilla/websocket"

	"roost/channels"
)

// socketDialer reaches a socket through the same kinds of proxy as net/http.
// The websocket library itself knows only the schemes http and socks5.
func socketDialer(ctx context.Context, proxy channels.Proxy, socketURL string) (*websocket.Dialer, error) {
	dialer := &websocket.Dialer{}
	if proxy == nil {
		return dialer, nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http"+strings.TrimPrefix(socketURL, "ws"), nil)
	if err != nil {
		return nil, err
	}
	chosen, err := proxy(request)
	if err != nil {
		return nil, err
	}
	if chosen == nil {
		return dialer, nil
	}
	via := *chosen
	if via.Scheme == "https" {
		via.Scheme = "http"
		via.Host = net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), "443"))
		dialer.NetDialContext = new(tls.Dialer).DialContext
	}
	dialer.Proxy = http.ProxyURL(&via)
	return dialer, nil
}
