package store

import "roost/config"

var sharesTable = table[Share]{rows{name: "shares"}} // key: holder, owner, name

func shareTables() []declaration {
	return []declaration{{
		table:     sharesTable,
		retention: kept("a share holds until it is revoked"),
		erasure:   notErased("it names only agents and their folders"),
	}}
}

// Share lets one agent into a folder that another has set apart for that.
type Share struct {
	Owner    config.AgentID `json:"owner"`
	Name     string         `json:"name"`
	With     config.AgentID `json:"with"`
	Writable bool           `json:"writable"`
	// Standing shares hold for everyone who uses the other agent. The rest hold
	// only while it works for the owner, so its own users never see the folder.
	Standing bool `json:"standing"`
}

func (s Share) key() key { return keyOf(string(s.With), string(s.Owner), s.Name) }

// PutShare stores a share. The owner holds one of its own, which outlasts the others'.
func (tx *Tx) PutShare(s Share) error {
	if err := sharesTable.put(tx, s.key(), s); err != nil {
		return err
	}
	own := Share{Owner: s.Owner, Name: s.Name, With: s.Owner, Writable: true, Standing: true}
	return sharesTable.put(tx, own.key(), own)
}

// DeleteShare deletes a share, and reports whether there was one.
func (tx *Tx) DeleteShare(s Share) (bool, error) {
	return sharesTable.has(tx, s.key()), sharesTable.delete(tx, s.key())
}

// Shares lists the shares that an agent holds, or with no agent, all of them.
func (tx *Tx) Shares(with config.AgentID) ([]Share, error) {
	var prefix key
	if with != "" {
		prefix = keyOf(with)
	}
	return sharesTable.list(tx, under(prefix), all, nil)
}
