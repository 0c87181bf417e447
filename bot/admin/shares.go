package admin

import (
	"context"
	"errors"
	"fmt"
	"os"

	"roost/agents/delegation"
	"roost/agents/workspace"
	"roost/store"
)

// ShareInfo is a share and where its folder is.
type ShareInfo struct {
	store.Share
	Path string `json:"path"`
}

func (g *Service) describeShare(s store.Share) ShareInfo {
	return ShareInfo{s, workspace.SharedFolder(g.Current.Config().Home, s).Path}
}

// Shares lists the folders that agents share with others.
func (g *Service) Shares(context.Context, None) ([]ShareInfo, error) {
	shares, err := store.Read(g.Store, func(tx *store.Tx) ([]store.Share, error) { return tx.Shares("") })
	infos := []ShareInfo{}
	for _, s := range shares {
		if s.With != s.Owner {
			infos = append(infos, g.describeShare(s))
		}
	}
	return infos, err
}

// Share makes a folder, if need be, and lets another agent into it.
func (g *Service) Share(_ context.Context, s store.Share) (ShareInfo, error) {
	_, noOwner := g.Current.Config().Agents.Find(s.Owner)
	_, noGuest := g.Current.Config().Agents.Find(s.With)
	if err := errors.Join(noOwner, noGuest, delegation.CheckShare(s)); err != nil {
		return ShareInfo{}, err
	}
	info := g.describeShare(s)
	if err := os.MkdirAll(info.Path, 0o700); err != nil {
		return info, err
	}
	return info, g.Store.Update(func(tx *store.Tx) error { return tx.Grant(s) })
}

// Unshare revokes a share, from the other agent's next step on. The files stay with their owner.
func (g *Service) Unshare(_ context.Context, s store.Share) (ShareInfo, error) {
	found, err := store.Write(g.Store, func(tx *store.Tx) (bool, error) { return tx.Revoke(s) })
	if !found && err == nil {
		err = fmt.Errorf("%s shares no folder %q with %s", s.Owner, s.Name, s.With)
	}
	return g.describeShare(s), err
}
