package admin

import (
	"context"
	"os"

	"roost/agents/delegation"
	"roost/agents/workspace"
	"roost/bot/access"
	"roost/config"
	"roost/internal/invalid"
	"roost/store"
)

// Shares is the folders that agents share with other agents.
type Shares struct {
	Store   *store.Store
	Current *access.Current
}

// ShareInfo is a share and where its folder is.
type ShareInfo struct {
	store.Share
	Path string `json:"path"`
}

func (s Shares) describe(share store.Share) ShareInfo {
	return ShareInfo{Share: share, Path: workspace.SharedFolder(s.Current.Config().Home, share).Path}
}

// List returns every share.
func (s Shares) List(context.Context, None) ([]ShareInfo, error) {
	shares, err := store.Read(s.Store, func(tx *store.Tx) ([]store.Share, error) { return tx.Shares("") })
	if err != nil {
		return nil, err
	}
	infos := []ShareInfo{}
	for _, share := range shares {
		if share.With != share.Owner {
			infos = append(infos, s.describe(share))
		}
	}
	return infos, nil
}

// Add makes a folder, if need be, and lets another agent into it.
func (s Shares) Add(_ context.Context, share store.Share) (ShareInfo, error) {
	for _, agent := range []config.AgentID{share.Owner, share.With} {
		if _, err := s.Current.Config().Agents.Find(agent); err != nil {
			return ShareInfo{}, err
		}
	}
	if err := delegation.CheckShare(share); err != nil {
		return ShareInfo{}, err
	}
	info := s.describe(share)
	if err := os.MkdirAll(info.Path, 0o700); err != nil {
		return ShareInfo{}, err
	}
	return info, s.Store.Update(func(tx *store.Tx) error { return tx.PutShare(share) })
}

// Revoke ends a share, from the other agent's next step on. The files stay with their owner.
func (s Shares) Revoke(_ context.Context, share store.Share) (ShareInfo, error) {
	found, err := store.Write(s.Store, func(tx *store.Tx) (bool, error) { return tx.DeleteShare(share) })
	if err != nil {
		return ShareInfo{}, err
	}
	if !found {
		return ShareInfo{}, invalid.Errorf("%s shares no folder %q with %s", share.Owner, share.Name, share.With)
	}
	return s.describe(share), nil
}
