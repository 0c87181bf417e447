package store

import (
	"slices"
	"time"

	"roost/config"
)

var grantsTable = table[Grant]{rows{name: "grants"}} // key: agent, scope, sender, target

func grantTables() []declaration {
	return []declaration{{
		table:     grantsTable,
		retention: kept("a grant holds until it is revoked"),
		erasure: deleteIf(grantsTable, func(e *erasure, _ key, g Grant) bool {
			return e.Is(g.For) || slices.Contains(e.scopes, g.Scope)
		}),
	}}
}

// Target is where an outward call takes data: to a Site, or else wherever a Tool takes it.
// With both, it is the account that the Tool is signed in to at the Site.
type Target struct {
	// Site is a host, with its port if that is not the usual one.
	Site string          `json:"site,omitempty"`
	Tool config.ToolName `json:"tool,omitempty"`
	// To narrows Tool to one destination.
	To string `json:"to,omitempty"`
}

// IsAccount reports a target that takes many calls to use, so that one confirmation lasts for its turn.
func (t Target) IsAccount() bool { return t.Site != "" && t.Tool != "" }

func (t Target) String() string {
	switch {
	case t.IsAccount():
		return string(t.Tool) + " signed in at " + t.Site
	case t.Site != "":
		return t.Site
	case t.To != "":
		return string(t.Tool) + " to " + t.To
	default:
		return string(t.Tool)
	}
}

// Permit is the outward calls to one target that one agent makes for one requester in one place.
type Permit struct {
	Agent config.AgentID `json:"agent"`
	Scope Scope          `json:"scope"`
	// For is empty for work that the owners answer for, such as a webhook's.
	For Sender `json:"for,omitempty"`
	Target
}

func (p Permit) key() key {
	return keyOf(string(p.Agent), string(p.Scope), string(p.For), p.Site, string(p.Tool), p.To)
}

// Grant is a Permit that someone has given for good.
type Grant struct {
	ID Seq `json:"id"`
	Permit
	Given time.Time `json:"given"`
}

// AddGrant gives a permit for good, unless it has been given already.
func (tx *Tx) AddGrant(p Permit) error {
	if tx.Granted(p) {
		return nil
	}
	id, err := tx.NextSeq()
	if err != nil {
		return err
	}
	return grantsTable.put(tx, p.key(), Grant{ID: id, Permit: p, Given: tx.Now()})
}

// Granted reports that a permit has been given for good.
func (tx *Tx) Granted(p Permit) bool { return grantsTable.has(tx, p.key()) }

// Grants lists an agent's grants, or with no agent, all of them.
func (tx *Tx) Grants(agent config.AgentID) ([]Grant, error) {
	var prefix key
	if agent != "" {
		prefix = keyOf(agent)
	}
	return grantsTable.list(tx, under(prefix), all, nil)
}

// RevokeGrant deletes a grant.
func (tx *Tx) RevokeGrant(g Grant) error { return grantsTable.delete(tx, g.key()) }
