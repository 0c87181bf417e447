package admin

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"roost/channels"
	"roost/internal/invalid"
	"roost/store"
)

// Aside is an item that was never answered, or a reply that never arrived.
type Aside struct {
	ID store.Seq `json:"id"`
	// Kind is "reply", or the kind of item.
	Kind    string           `json:"kind"`
	At      time.Time        `json:"at"`
	Chat    channels.Address `json:"chat,omitzero"`
	Text    string           `json:"text"`
	Problem string           `json:"problem"`
	// Final says why it cannot be tried again, if it cannot.
	Final string `json:"final,omitempty"`

	retry func(*store.Tx) error
}

func asideItem(item store.AsideItem) Aside {
	a := Aside{
		ID: item.ID, Kind: string(item.Kind), At: item.At, Chat: item.ReplyTo, Text: item.Text, Problem: item.Cause,
		retry: func(tx *store.Tx) error { return tx.RetryItem(item.Item) },
	}
	switch item.Kind {
	case store.Task:
		a.Final = "the agent that handed it out was told that it failed, and has moved on"
	case store.Job:
		a.Final = "a job is run again with `roost cron run " + string(item.Origin.Job) + "`"
	default:
	}
	return a
}

func asideReply(reply store.Reply) Aside {
	a := Aside{
		ID: reply.ID, Kind: "reply", At: reply.Queued, Chat: reply.To, Text: reply.Markdown, Problem: reply.Problem,
		retry: func(tx *store.Tx) error { return tx.RetryReply(reply) },
	}
	if reply.File != nil {
		a.Text = "[file " + reply.File.Name + "]"
	}
	if reply.To.Traits().Fleeting {
		a.Final = "the terminal that asked has closed"
	}
	return a
}

func listAside(tx *store.Tx, limit int) ([]Aside, error) {
	items, err := tx.ItemsSetAside(limit)
	replies, unread := tx.RepliesSetAside(limit)
	all := []Aside{}
	for _, item := range items {
		all = append(all, asideItem(item))
	}
	for _, reply := range replies {
		all = append(all, asideReply(reply))
	}
	slices.SortFunc(all, func(a, b Aside) int { return cmp.Compare(b.ID, a.ID) })
	if limit >= 0 {
		all = all[:min(limit, len(all))]
	}
	return all, errors.Join(err, unread)
}

// AsideQuery bounds a listing of what was set aside.
type AsideQuery struct {
	Limit int `json:"limit,omitempty"`
}

// SetAside lists the items and replies that were given up on, newest first.
func (g *Service) SetAside(_ context.Context, q AsideQuery) ([]Aside, error) {
	return store.Read(g.Store, func(tx *store.Tx) ([]Aside, error) { return listAside(tx, cmp.Or(q.Limit, defaultLimit)) })
}

// AsideRef names one thing that was set aside, or all.
type AsideRef struct {
	ID  store.Seq `json:"id,omitempty"`
	All bool      `json:"all,omitempty"`
}

// find lists what the reference names, oldest first.
func (ref AsideRef) find(tx *store.Tx) ([]Aside, error) {
	if ref.All == (ref.ID != 0) {
		return nil, invalid.Errorf("give either an id or all")
	}
	all, err := listAside(tx, -1)
	all = slices.DeleteFunc(all, func(a Aside) bool { return !ref.All && a.ID != ref.ID })
	if slices.Reverse(all); len(all) == 0 && !ref.All && err == nil {
		err = invalid.Errorf("nothing set aside has the id %d; `roost aside list` shows what is", ref.ID)
	}
	return all, err
}

// RetryAside queues what was set aside again, in its first order, and returns it.
func (g *Service) RetryAside(_ context.Context, ref AsideRef) ([]Aside, error) {
	return store.Write(g.Store, func(tx *store.Tx) ([]Aside, error) {
		found, err := ref.find(tx)
		if err == nil && !ref.All && found[0].Final != "" {
			return nil, invalid.Errorf("%d cannot be tried again: %s", ref.ID, found[0].Final)
		}
		found = slices.DeleteFunc(found, func(a Aside) bool { return a.Final != "" })
		for _, a := range found {
			err = errors.Join(err, a.retry(tx))
		}
		return found, err
	})
}

// DropAside forgets what was set aside, and returns it.
func (g *Service) DropAside(_ context.Context, ref AsideRef) ([]Aside, error) {
	return store.Write(g.Store, func(tx *store.Tx) ([]Aside, error) {
		found, err := ref.find(tx)
		for _, a := range found {
			err = errors.Join(err, tx.DropAside(a.ID))
		}
		return found, err
	})
}
