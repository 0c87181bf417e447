package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"
	"golang.org/x/time/rate"

	"roost/channels"
)

const (
	postTimeout = 30 * time.Second
	getTimeout  = 10 * time.Second // live messages wait behind a read

	// These paths hold an interaction's token, and are outside Discord's overall rate limit.
	interactionsPath = "interactions/"
	webhooksPath     = "webhooks/"
)

// rest makes one account's REST calls, each a single attempt.
type rest struct {
	token  string
	client *http.Client
	caller *discordgo.Session // never opened
	files  *http.Client       // for the file server, which gets no token
}

func newREST(token string, options Options) *rest {
	t := &transport{
		apiRoot: strings.TrimRight(cmp.Or(options.APIRoot, defaultAPIRoot), "/"),
		// Reads and typing count towards Discord's 50 a second too, and Pace cannot see them.
		overall:     rate.NewLimiter(44, 5),
		connections: http.DefaultTransport.(*http.Transport).Clone(),
	}
	t.connections.MaxIdleConnsPerHost = t.connections.MaxIdleConns // without HTTP/2, each send in flight has its own
	t.connections.Proxy = options.Proxy
	if options.Unpaced {
		t.overall.SetLimit(rate.Inf)
	}
	r := &rest{token: token, client: &http.Client{Timeout: postTimeout, Transport: t}}
	r.files = &http.Client{Timeout: transferTimeout, Transport: t.connections}
	r.caller = r.newSession()
	r.caller.Client = &http.Client{Transport: r.client.Transport} // each call sets its own deadline
	return r
}

// newSession returns a library session that keeps no state and does nothing on its own.
func (r *rest) newSession() *discordgo.Session {
	s, _ := discordgo.New("Bot " + r.token) // it has no way to fail
	s.Client = r.client
	s.LogLevel = discordgo.LogError - 1
	s.StateEnabled = false
	s.ShouldReconnectOnError = false
	s.SyncEvents = true
	return s
}

// payload is a request's body, and how long the exchange may take.
type payload struct {
	mediaType string
	bytes     []byte
	timeout   time.Duration
}

// do makes a request that has no body and no reply.
func (r *rest) do(ctx context.Context, method, path string) error {
	_, err := call[struct{}](ctx, r, method, path, payload{timeout: postTimeout})
	return err
}

func get[Reply any](ctx context.Context, r *rest, path string) (Reply, error) {
	return call[Reply](ctx, r, http.MethodGet, path, payload{timeout: getTimeout})
}

func post[Reply, Body any](ctx context.Context, r *rest, path string, body Body) (Reply, error) {
	return submit[Reply](ctx, r, http.MethodPost, path, body)
}

func submit[Reply, Body any](ctx context.Context, r *rest, method, path string, body Body) (Reply, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return *new(Reply), err
	}
	return call[Reply](ctx, r, method, path, payload{"application/json", encoded, postTimeout})
}

// call keeps the path out of its errors, since the path may hold a token.
func call[Reply any](ctx context.Context, r *rest, method, path string, body payload) (reply Reply, err error) {
	ctx, cancel := context.WithTimeout(ctx, body.timeout)
	defer cancel()
	// The library keeps a bucket for ever and sleeps on it whatever ctx says, so each call gets its own.
	bucket := discordgo.NewRatelimiter().LockBucket(path)
	raw, err := r.caller.RequestWithLockedBucket(method, discordgo.EndpointAPI+path, body.mediaType, body.bytes, bucket, 0, discordgo.WithContext(ctx))
	if err != nil {
		return reply, withoutURL(err)
	}
	if len(raw) == 0 {
		return reply, nil
	}
	if err := json.Unmarshal(raw, &reply); err != nil {
		return reply, fmt.Errorf("reading Discord's answer: %w", err)
	}
	return reply, nil
}

// transport sends the library's requests to this account's host. It turns bad
// statuses into errors before the library can see them, retry them or sleep on them.
type transport struct {
	apiRoot     string
	overall     *rate.Limiter
	connections *http.Transport
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	target, err := url.Parse(t.apiRoot + request.URL.RequestURI())
	if err != nil || target.Host == "" {
		return nil, misconfigured("apiRoot is not a URL: write it like " + defaultAPIRoot)
	}
	path := strings.TrimPrefix(request.URL.String(), discordgo.EndpointAPI)
	if !strings.HasPrefix(path, interactionsPath) && !strings.HasPrefix(path, webhooksPath) {
		if err := t.overall.Wait(request.Context()); err != nil {
			return nil, err
		}
	}
	request = request.Clone(request.Context())
	request.URL = target
	request.Host = target.Host
	response, err := t.connections.RoundTrip(request)
	if err != nil {
		return nil, &channels.Failure{Kind: channels.Transient, Err: fmt.Errorf("cannot reach Discord at %s: %w", target.Host, err)}
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		return nil, classifyResponse(response)
	}
	return response, nil
}
