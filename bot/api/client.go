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
	"roost/bot/local"
	"roost/config"
	"roost/store"
)

// lockPatience outlasts a gateway's shutdown, and a queue of short commands.
const lockPatience = 15 * time.Second

// Client reaches a home: through the gateway that is running there, or else by opening it.
type Client struct {
	// Gateway is set if the client has opened the home itself.
	Gateway  *bot.Gateway
	endpoint endpoint
}

// Connect finds out which it is to be. A process that holds the store without
// serving is about to serve or about to let go, so Connect waits for either.
func Connect(ctx context.Context, home config.Home, log *slog.Logger) (*Client, error) {
	return connect(ctx, home, func() (*config.Config, error) { return config.Load(home) }, log)
}

// Open is Connect for a caller that has loaded the config already.
func Open(ctx context.Context, c *config.Config, log *slog.Logger) (*Client, error) {
	return connect(ctx, c.Home, func() (*config.Config, error) { return c, nil }, log)
}

// connect loads the config only if it must, so that a running gateway can be reached while its file is broken.
func connect(ctx context.Context, home config.Home, load func() (*config.Config, error), log *slog.Logger) (*Client, error) {
	load = sync.OnceValues(load)
	for deadline := time.Now().Add(lockPatience); ; {
		if _, err := os.Stat(endpointFile(home)); err != nil || !store.Locked(home.StoreFile()) {
			c, err := load()
			if err != nil {
				return nil, err
			}
			if g, err := bot.Open(c, log); !errors.Is(err, store.ErrLocked) {
				_ = os.Remove(endpointFile(home)) // left by a crash, if there at all
				return &Client{Gateway: g}, err
			}
		} else if client := published(ctx, home); client != nil {
			return client, nil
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

// published returns a client of the process that the endpoint file names, if that answers.
func published(ctx context.Context, home config.Home) *Client {
	var client Client
	data, err := os.ReadFile(endpointFile(home))
	if err != nil || json.Unmarshal(data, &client.endpoint) != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	response, err := client.request(ctx, http.MethodGet, "/healthz", nil)
	if err != nil {
		return nil
	}
	response.Body.Close() // any status will do: a gateway that does not receive still answers
	return &client
}

// Close lets go of the home, if the client opened it.
func (c *Client) Close() error {
	if c.Gateway == nil {
		return nil
	}
	return c.Gateway.Close()
}

// Chat is bot.Gateway.Chat.
func (c *Client) Chat(ctx context.Context, prompt local.Prompt, hear func(local.Event) error) error {
	if c.Gateway != nil {
		return c.Gateway.Local.Chat(ctx, prompt, hear)
	}
	return c.post(ctx, "chat", prompt, func(body *json.Decoder) error {
		for {
			var event local.Event
			if err := body.Decode(&event); err != nil {
				return err
			}
			if err := hear(event); err != nil || !event.Interim {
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

// send returns the response to an operation, unless that is a refusal.
func (c *Client) send(ctx context.Context, name string, body []byte) (*http.Response, error) {
	response, err := c.request(ctx, http.MethodPost, "/api/"+name, body)
	if err != nil {
		return nil, fmt.Errorf("lost the gateway: %w", err)
	}
	if response.StatusCode == http.StatusOK {
		return response, nil
	}
	defer response.Body.Close()
	refusal := failure{"the gateway answered " + response.Status}
	_ = json.NewDecoder(response.Body).Decode(&refusal) // the status will do if there is no more
	return nil, errors.New(refusal.Error)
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
