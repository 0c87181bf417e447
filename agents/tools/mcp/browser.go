package mcp

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
)

const loginTimeout = 10 * time.Minute

// browser is the person's part in a login: they open an address, and are sent back to a loopback port.
type browser struct {
	listener net.Listener
	show     func(authURL string)

	sent     bool
	resource string // what the person was asked to grant access to
}

func listenForBrowser(port int, show func(string)) (*browser, error) {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	return &browser{listener: listener, show: show}, err
}

func (b *browser) close() { _ = b.listener.Close() }

func (b *browser) redirectURL() string { return "http://" + b.listener.Addr().String() + "/callback" }

func (b *browser) authorize(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	address, err := url.Parse(args.URL)
	if err != nil {
		return nil, err
	}
	b.sent = true
	b.resource = address.Query().Get("resource")
	answers := make(chan url.Values, 1)
	server := &http.Server{Handler: callback(address.Query().Get("state"), answers), ReadHeaderTimeout: authTimeout}
	go func() { _ = server.Serve(b.listener) }()
	defer server.Close()

	b.show(args.URL)
	ctx, cancel := context.WithTimeoutCause(ctx, loginTimeout, errors.New("the browser did not come back in time"))
	defer cancel()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case answer := <-answers:
		if answer.Get("code") == "" {
			return nil, fmt.Errorf("the service refused: %q", answer.Get("error")+" "+answer.Get("error_description"))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
	}
}

// callback passes on the first answer with the right state. No other request can end the login.
func callback(state string, answers chan<- url.Values) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		answer := r.URL.Query()
		if subtle.ConstantTimeCompare([]byte(answer.Get("state")), []byte(state)) != 1 {
			http.Error(w, "This is not the login that Roost is waiting for.", http.StatusBadRequest)
			return
		}
		const page = "You can close this page and go back to the terminal.\n"
		w.Header().Set("Content-Length", fmt.Sprint(len(page)))
		_, _ = fmt.Fprint(w, page)
		_ = http.NewResponseController(w).Flush() // the answer closes the server
		select {
		case answers <- answer:
		default:
		}
	}
}
