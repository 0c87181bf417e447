package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"

	"roost/config"
	"roost/store"
)

// configHeader names the gateway's config file, which its --config may have put anywhere.
const configHeader = "Roost-Config-File"

// snapshot answers with a copy of the store.
func (s *Server) snapshot(w http.ResponseWriter, r *http.Request) {
	snapshot, err := s.gateway.Snapshot()
	if err != nil {
		s.fail(w, r, err)
		return
	}
	defer snapshot.Close()
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", strconv.FormatInt(snapshot.Size, 10))
	w.Header().Set(configHeader, url.PathEscape(s.gateway.Config().Home.ConfigFile))
	_, _ = io.Copy(w, snapshot) // a body that falls short of its length tells the client
}

// Snapshot copies a home's store, whether or not a gateway is running there. The home
// that it returns has that gateway's config file, unless the caller named one.
func Snapshot(ctx context.Context, home config.Home, log *slog.Logger) (store.Snapshot, config.Home, error) {
	if store.InPostgres(home) {
		if node := localNode(ctx, home); node != nil {
			return node.snapshot(ctx, home)
		}
		snapshot, err := snapshotOfDatabase(home, log)
		return snapshot, home, err
	}
	if snapshot, err := store.SnapshotOf(home.StoreFile()); !errors.Is(err, store.ErrLocked) && !errors.Is(err, fs.ErrNotExist) {
		return snapshot, home, err
	}
	// The config is not read: a home whose file is broken needs a backup as much as any.
	c, err := connect(ctx, home, func() (*config.Config, error) { return config.Parse(home, nil) }, log)
	if err != nil {
		return store.Snapshot{}, home, err
	}
	if c.Gateway != nil {
		snapshot, err := c.Gateway.Snapshot()
		return snapshot, home, errors.Join(err, c.Close())
	}
	return c.snapshot(ctx, home)
}

// snapshotOfDatabase reads a store in PostgreSQL without being a node.
func snapshotOfDatabase(home config.Home, log *slog.Logger) (store.Snapshot, error) {
	url, err := config.StoreURL(home)
	if err != nil {
		return store.Snapshot{}, err
	}
	s, err := store.OpenHome(&config.Config{Home: home, Store: config.Store{URL: url}}, log)
	if err != nil {
		return store.Snapshot{}, err
	}
	defer s.Close()
	return s.Snapshot()
}

func (c *Client) snapshot(ctx context.Context, home config.Home) (store.Snapshot, config.Home, error) {
	response, err := c.send(ctx, "snapshot", nil) //nolint:bodyclose // it is the snapshot
	if err != nil {
		return store.Snapshot{}, home, fmt.Errorf("copy the store: %w", err)
	}
	if file, err := url.PathUnescape(response.Header.Get(configHeader)); err == nil && !home.NamedConfig() {
		home.ConfigFile = file
	}
	return store.Snapshot{ReadCloser: response.Body, Size: response.ContentLength}, home, nil
}
