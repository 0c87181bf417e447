package channels

import (
	"net/http"
	"net/url"
)

// Proxy picks the proxy for a request, like the field of that name in http.Transport and
// websocket.Dialer. An adapter uses it for every connection. A nil Proxy connects directly.
type Proxy func(*http.Request) (*url.URL, error)
