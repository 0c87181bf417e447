package cluster

import (
	"encoding/json"
	"slices"
	"time"

	"roost/bot/accounts"
	"roost/store"
)

// Member is a node, with what it owns.
type Member struct {
	ID      store.NodeID `json:"id"`
	URL     string       `json:"url"`
	Version string       `json:"version"`
	Started time.Time    `json:"started"`
	State   MemberState  `json:"state"`
	// Self marks the node that has answered.
	Self bool `json:"self,omitempty"`
	// Chores marks the node that prunes and indexes.
	Chores bool `json:"chores,omitempty"`
	// Sessions counts those that it owns, the waiting ones included.
	Sessions int `json:"sessions"`
	Report
}

// Owns names the node's bots, and the chores if it has those.
func (m Member) Owns() []string {
	var names []string
	for _, bot := range m.Bots {
		names = append(names, bot.Account.String())
	}
	if m.Chores {
		names = append(names, string(store.Chores))
	}
	return names
}

// MemberState is what a node is doing.
type MemberState string

const (
	Serving MemberState = "serving"
	// AtTerminal is a command such as `roost chat`, on a machine where no node serves.
	AtTerminal MemberState = "terminal"
	Leaving    MemberState = "leaving"
	// Dead nodes are listed until another evicts them.
	Dead MemberState = "dead"
)

// Members lists the nodes. Their reports are up to a second old.
func (n *Node) Members() ([]Member, error) {
	members, err := store.Read(n.store, func(tx *store.Tx) ([]Member, error) {
		members, err := readMembers(tx)
		for i, m := range members {
			members[i].Sessions = len(tx.Runners().SessionsOf(m.ID))
			members[i].Chores = slices.Contains(tx.Claims().Of(m.ID), store.Chores)
		}
		return members, err
	})
	for i := range members {
		m := &members[i]
		m.Self = m.ID == n.store.Self()
		if m.Self && n.Ready() {
			m.Report = n.work.Now().Report
		} else if gone(n.home, m.ID) {
			m.State = Dead
			m.Report = Report{}
		}
	}
	return members, err
}

func readMembers(tx *store.Tx) ([]Member, error) {
	nodes, err := tx.Cluster().Nodes()
	if err != nil {
		return nil, err
	}
	members := make([]Member, len(nodes))
	for i, node := range nodes {
		members[i] = Member{ID: node.ID, URL: node.URL, Version: node.Version, Started: node.Started, State: stateOf(node)}
		report, err := tx.Cluster().Report(node.ID)
		if err != nil {
			return nil, err
		}
		_ = json.Unmarshal(report, &members[i].Report) // a later release's may have fields that this one cannot read
	}
	return members, nil
}

func stateOf(node store.Node) MemberState {
	switch {
	case node.Leaving:
		return Leaving
	case node.Serving:
		return Serving
	default:
		return AtTerminal
	}
}

// BotsOf lists the health of all the nodes' bots.
func BotsOf(members []Member) []accounts.Health {
	var bots []accounts.Health
	for _, m := range members {
		bots = append(bots, m.Bots...)
	}
	return bots
}

// ServingOf picks the nodes that take work.
func ServingOf(members []Member) []Member {
	return slices.DeleteFunc(slices.Clone(members), func(m Member) bool { return m.State != Serving })
}
