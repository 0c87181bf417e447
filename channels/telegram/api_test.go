package telegram

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"roost/channels"
	"roost/channels/channeltest"
)

// lossyConn drops what is written to it once it is deaf, as a forgotten NAT entry does.
type lossyConn struct {
	net.Conn
	deaf atomic.Bool
}

func (c *lossyConn) Write(p []byte) (int, error) {
	if c.deaf.Load() {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

func TestADeafHTTP2ConnectionIsNotUsedAgain(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"ok":true,"result":{"id":1,"username":%q}}`, r.Proto)
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()

	bot := New(Options{Token: "1:a", APIRoot: server.URL, DeafAfter: time.Second})
	var latest atomic.Pointer[lossyConn]
	bot.api.transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
	bot.api.transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		latest.Store(&lossyConn{Conn: conn})
		return latest.Load(), err
	}
	if me, err := bot.Identify(t.Context()); err != nil || me.Name != "HTTP/2.0" {
		t.Fatalf("Identify = %+v, %v", me, err)
	}

	latest.Load().deaf.Store(true)
	go bot.Type(t.Context(), channels.Address{Chat: "1"}, "") // a connection in use is not closed as idle
	if err := bot.Listen(t.Context(), new(channeltest.Sink)); err == nil {
		t.Fatal("Listen ended with no error")
	}
	_, _ = bot.Identify(t.Context()) // on a busy machine this one may still beat the ping
	if _, err := bot.Identify(t.Context()); err != nil {
		t.Errorf("after the deaf connection: %v", err)
	}
}
