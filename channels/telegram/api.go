package telegram

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"

	"roost/channels"
)

const (
	callTimeout = 30 * time.Second
	// Enough for a burst of answers to 100 chats, on a server without HTTP/2.
	idleConnections = 128
)

// api adds what the library lacks: contexts, deadlines, and errors that are
// classified and free of the token.
type api struct {
	root      string
	library   tgbotapi.BotAPI
	transport *http.Transport
}

func newAPI(root, token string, proxy channels.Proxy, deafAfter time.Duration) *api {
	a := &api{
		root: strings.TrimRight(root, "/"),
		// The library's constructors call getMe, so the value is built by hand.
		library: tgbotapi.BotAPI{Token: url.PathEscape(token)},
		transport: &http.Transport{
			Proxy:                  proxy,
			OnProxyConnectResponse: checkTunnel,
			ForceAttemptHTTP2:      true,
			TLSHandshakeTimeout:    callTimeout,
			MaxIdleConnsPerHost:    idleConnections,
			IdleConnTimeout:        time.Minute,
			// An HTTP/2 connection outlives a request that timed out. Only a
			// failed ping keeps later calls off one that has gone deaf. It is sent
			// once a poll is overdue, and fails just before the poll does.
			HTTP2: &http.HTTP2Config{SendPingTimeout: deafAfter * 7 / 10, PingTimeout: deafAfter / 5},
		},
	}
	a.library.SetAPIEndpoint(strings.ReplaceAll(a.root, "%", "%%") + "/bot%s/%s")
	return a
}

// checkTunnel lets a proxy's refusal of its password be classified, as it is without a tunnel.
func checkTunnel(_ context.Context, _ *url.URL, _ *http.Request, response *http.Response) error {
	if response.StatusCode == http.StatusProxyAuthRequired {
		return foreignStatus(response.StatusCode)
	}
	return nil
}

// call makes one request that Telegram should answer at once.
func call[Result any](ctx context.Context, a *api, method string, params tgbotapi.Params) (Result, error) {
	var result Result
	raw, err := a.request(ctx, callTimeout, method, params)
	if err != nil {
		return result, err
	}
	if err := json.Unmarshal(raw, &result); err != nil {
		return result, fmt.Errorf("%s: unreadable answer: %w", method, err)
	}
	return result, nil
}

func (a *api) request(ctx context.Context, timeout time.Duration, method string, params tgbotapi.Params) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	response, err := a.within(ctx).MakeRequest(method, params)
	if err != nil {
		return nil, classify(method, err, a.library.Token)
	}
	return response.Result, nil
}

// within returns a copy of the library whose requests end with ctx.
func (a *api) within(ctx context.Context) *tgbotapi.BotAPI {
	library := a.library
	library.Client = doer{ctx, a.transport}
	return &library
}

// doer carries one request of the library's. It follows no redirect, because
// that would hand the token to another host.
type doer struct {
	ctx       context.Context
	transport http.RoundTripper
}

func (d doer) Do(request *http.Request) (*http.Response, error) {
	response, err := d.transport.RoundTrip(request.WithContext(d.ctx))
	if err != nil {
		return nil, err
	}
	// The library stops short of the body's end, which would cost the connection.
	body, err := io.ReadAll(response.Body)
	response.Body.Close()
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK && !bytes.Contains(body, []byte(`"error_code"`)) {
		return nil, foreignStatus(response.StatusCode)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}
