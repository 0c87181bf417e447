package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"sync"
	"time"

	"roost/bot"
	"roost/bot/cluster"
	"roost/bot/local"
	"roost/config"
	"roost/store"
)

// lockTimeout outlasts a gateway's shutdown, and a queue of short commands.
const lockTimeout = 15 * time.Second

// nodeTimeout can be short, since a command can do without a node that does not answer.
const nodeTimeout = 2 * time.Second

// Client reaches a home: through the gateway that is running there, or else by opening it.
type Client struct {
	// Gateway is set if the client has opened the home itself.
	Gateway  *bot.Gateway
	endpoint endpoint
}

// Connect reaches a home. A process that holds the store without
// serving is about to serve or about to let go, so Connect waits for either.
func Connect(ctx context.Context, home config.Home, log *slog.Logger) (*Client, error) {
	return connect(ctx, home, func() (*config.Config, error) { return config.Load(home) }, log)
}

// Open is Connect for a caller that has loaded the config already, and means to serve. It opens a shared store although other nodes have.
func Open(ctx context.Context, c *config.Config, log *slog.Logger) (*Client, error) {
	// Beside running nodes, a missing store.url is a mistake, which opening explains.
	if c.Store.URL != "" || len(cluster.NodesOnThisMachine(c.Home)) > 0 {
		g, err := bot.Open(c, log)
		if err != nil {
			return nil, err
		}
		return &Client{Gateway: g}, nil
	}
	return connect(ctx, c.Home, func() (*config.Config, error) { return c, nil }, log)
}

// connect loads the config only if it must, so that a running gateway can be reached while its file is broken.
func connect(ctx context.Context, home config.Home, load func() (*config.Config, error), log *slog.Logger) (*Client, error) {
	load = sync.OnceValues(load)
	deadline := time.Now().Add(lockTimeout)
	for {
		client, err := tryConnect(ctx, home, load, log)
		if !errors.Is(err, store.ErrLocked) {
			return client, err
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("%w, which does not answer", store.ErrLocked)
		}
		select {
		case <-time.After(10 * time.Millisecond):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// tryConnect returns store.ErrLocked if another process holds the store and does not answer.
func tryConnect(ctx context.Context, home config.Home, load func() (*config.Config, error), log *slog.Logger) (*Client, error) {
	if client := localNode(ctx, home); client != nil {
		return client, nil
	}
	if _, err := os.Stat(endpointFile(home)); err == nil && store.Locked(home.StoreFile()) {
		client := published(ctx, endpointFile(home), lockTimeout)
		if client == nil {
			return nil, store.ErrLocked
		}
		return client, nil
	}
	c, err := load()
	if err != nil {
		return nil, err
	}
	g, err := bot.Open(c, log)
	if err != nil {
		return nil, err
	}
	_ = os.Remove(endpointFile(home)) // left by a crash, if there at all
	return &Client{Gateway: g}, nil
}

// localNode returns a client of a node on this machine, if any answers.
func localNode(ctx context.Context, home config.Home) *Client {
	for _, node := range cluster.NodesOnThisMachine(home) {
		if client := published(ctx, cluster.EndpointFile(home, node), nodeTimeout); client != nil {
			return client
		}
	}
	return nil
}

// published returns a client of the process that an endpoint file names, if that answers.
func published(ctx context.Context, file string, timeout time.Duration) *Client {
	var client Client
	data, err := os.ReadFile(file)
	if err != nil || json.Unmarshal(data, &client.endpoint) != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	response, err := client.request(ctx, http.MethodGet, "/readyz", nil)
	if err != nil {
		return nil
	}
	response.Body.Close()
	if response.StatusCode == http.StatusServiceUnavailable {
		return nil
	}
	return &client
}

// Close lets go of the home, if the client opened it.
func (c *Client) Close() error {
	if c.Gateway == nil {
		return nil
	}
	return c.Gateway.Close()
}

// Chat is local.Service.Chat.
func (c *Client) Chat(ctx context.Context, prompt local.Prompt, report func(local.Event) error) error {
	if c.Gateway != nil {
		return c.Gateway.Local.Chat(ctx, prompt, report)
	}
	return c.post(ctx, "chat", prompt, func(body *json.Decoder) error {
		for {
			var event local.Event
			if err := body.Decode(&event); err != nil {
				return err
			}
			if err := report(event); err != nil || !event.Interim {
				return err
			}
		}
	})
}

func (c *Client) post(ctx context.Context, name string, in any, read func(*json.Decoder) error) error {
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	response, err := c.send(ctx, name, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return read(json.NewDecoder(response.Body))
}

// send returns the response to an operation, unless the operation failed.
func (c *Client) send(ctx context.Context, name string, body []byte) (*http.Response, error) {
	response, err := c.request(ctx, http.MethodPost, "/api/"+name, body)
	if err != nil {
		return nil, fmt.Errorf("lost the gateway: %w", err)
	}
	if response.StatusCode == http.StatusOK {
		return response, nil
	}
	defer response.Body.Close()
	answer := failure{Error: "the gateway answered " + response.Status}
	_ = json.NewDecoder(response.Body).Decode(&answer) // the status will do if there is no more
	return nil, errors.New(answer.Error)
}

func (c *Client) request(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.endpoint.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.endpoint.Key)
	request.Header.Set("Content-Type", "application/json")
	// Not the default transport, which would follow proxy variables.
	return (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
}
