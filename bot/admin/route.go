package admin

import (
	"cmp"
	"context"
	"errors"

	"roost/channels"
	"roost/config"
	"roost/routing"
)

// RouteQuery describes a message.
type RouteQuery struct {
	config.Match
	// Parent is the chat that holds the peer, if the peer is a thread.
	Parent channels.Peer `json:"parent,omitzero"`
}

// Origin is the message as bindings see it.
func (q RouteQuery) Origin(c *config.Config) (routing.Origin, error) {
	account, err := c.FindAccount(q.Channel, q.Account)
	if err == nil && (q.Peer.Kind == "" || q.Peer.ID == "") {
		err = errors.New("a message needs a peer, with a kind and an id")
	}
	origin := routing.OriginAt(channels.AddressOf(account, q.Peer))
	origin.Parent, origin.Guild, origin.Roles, origin.Team = cmp.Or(q.Parent, origin.Parent), q.Guild, q.Roles, q.Team
	return origin, err
}

// Route says which agent the bindings in force pick for a message, and why.
func (g *Service) Route(_ context.Context, q RouteQuery) (routing.Explanation, error) {
	s := g.Current.Policy()
	origin, err := q.Origin(s.Config)
	if err != nil {
		return routing.Explanation{}, err
	}
	return s.Router.Explain(origin), nil
}
