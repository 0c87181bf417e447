package store

import (
	"cmp"
	"slices"
	"time"

	"roost/config"
)

var rosterTable = table[Profile]{rows{name: "roster"}} // key: name

func rosterTables() []declaration {
	return []declaration{{
		table:     rosterTable,
		retention: kept("a name must not pass to someone else while data is filed under it"),
		erasure:   eachRow(rosterTable, eraseProfile),
	}}
}

// Profile ties the name under which a person's data is filed to their platform ids.
type Profile struct {
	Name config.PersonID `json:"name"`
	// Key and IDs are from the last config that listed the person.
	Key    config.PersonID   `json:"key,omitempty"`
	IDs    []config.Identity `json:"ids"`
	Listed bool              `json:"listed,omitempty"`
	Since  time.Time         `json:"since,omitzero"`
}

// Roster lists the profiles, oldest first. A name that has only aliases, as all have
// in format 1, gets a profile with the ids that wrote under it.
func (tx *Tx) Roster() ([]Profile, error) {
	roster, err := rosterTable.list(tx, under(nil), all, nil)
	if err != nil {
		return nil, err
	}
	stored := map[config.PersonID]bool{}
	for _, profile := range roster {
		stored[profile.Name] = true
	}
	for _, name := range aliasesTable.firstParts(tx) {
		profile := Profile{Name: config.PersonID(name), Key: config.PersonID(name), Listed: true}
		if stored[profile.Name] {
			continue
		}
		for _, alias := range aliasesTable.records(tx, under(keyOf(name))) {
			profile.IDs = append(profile.IDs, alias.ID)
		}
		roster = append(roster, profile)
	}
	slices.SortFunc(roster, func(a, b Profile) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Name, b.Name)) })
	return roster, tx.err
}

// PutProfile stores a profile, unless its person was erased and has not written since.
func (tx *Tx) PutProfile(profile Profile) error {
	if erasedTable.has(tx, profile.digest()) && !tx.hasWritten(profile.Name) {
		return tx.err
	}
	if err := tx.adoptLogins(profile); err != nil {
		return err
	}
	return rosterTable.put(tx, keyOf(profile.Name), profile)
}

func (p Profile) digest() key { return digestOf(keyOf("profile", string(p.Name))) }

func (tx *Tx) hasWritten(name config.PersonID) bool {
	return len(aliasesTable.keys(tx, under(keyOf(name)), 1)) > 0
}

// NameInUse reports that someone has written under a name, or has memories under it.
func (tx *Tx) NameInUse(name config.PersonID) bool {
	for k := range corporaTable.scan(tx, under(keyOf(memoryCorpora))) {
		if Scope(k.parts()[2]) == PersonScope(name) {
			return true
		}
	}
	return tx.hasWritten(name)
}

// eraseProfile keeps the profile after a failure, so that the next attempt finds the person's data.
func eraseProfile(e *erasure, tx *Tx, k key, profile Profile) error {
	if !e.completeSoFar() || !e.startsKey(k) {
		return nil
	}
	if err := erasedTable.put(tx, profile.digest(), tx.Now()); err != nil {
		return err
	}
	return rosterTable.delete(tx, k)
}
