package store

import (
	"slices"

	"roost/config"
)

var contributionsTable = table[Contribution]{rows{name: "contributions"}} // key: sender, owner, name

func contributionTables() []declaration {
	return []declaration{{
		table:     contributionsTable,
		retention: kept("a shared folder's files stay until someone deletes them"),
		erasure:   deleteIf(contributionsTable, func(e *erasure, k key, _ Contribution) bool { return e.startsKey(k) }),
	}}
}

// Contribution is what an agent has shared while it worked for one person, so that erasing the person finds it.
type Contribution struct {
	By    Sender         `json:"by"`
	Owner config.AgentID `json:"owner"`
	Name  string         `json:"name"`
	// Files were copied into the folder.
	Files []string `json:"files,omitempty"`
	// Founded reports that the folder was made for the person.
	Founded bool `json:"founded,omitempty"`
}

// PutShareFor is PutShare on behalf of a person, for whom some files were copied into the folder.
func (tx *Tx) PutShareFor(by Sender, s Share, files []string) error {
	k := keyOf(string(by), string(s.Owner), s.Name)
	c, found, err := contributionsTable.get(tx, k)
	if err != nil {
		return err
	}
	if !found {
		own := Share{Owner: s.Owner, Name: s.Name, With: s.Owner}
		c = Contribution{By: by, Owner: s.Owner, Name: s.Name, Founded: !sharesTable.has(tx, own.key())}
	}
	c.Files = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Files, files))))
	if err := contributionsTable.put(tx, k, c); err != nil {
		return err
	}
	return tx.PutShare(s)
}

// WithdrawShares ends the shares of the folders that only a person has used, and lists the person's
// contributions. Founded is left set only for those folders, which the caller deletes whole.
func (tx *Tx) WithdrawShares(p Person) ([]Contribution, error) {
	everyones, err := contributionsTable.list(tx, under(nil), all, nil)
	if err != nil {
		return nil, err
	}
	var own []Contribution
	for _, c := range everyones {
		if !p.Is(c.By) {
			continue
		}
		shares, err := sharesTable.list(tx, under(nil), all, func(s Share) bool { return s.Owner == c.Owner && s.Name == c.Name })
		if err != nil {
			return nil, err
		}
		byOthers := slices.ContainsFunc(everyones, func(o Contribution) bool { return o.Owner == c.Owner && o.Name == c.Name && !p.Is(o.By) })
		byOperator := slices.ContainsFunc(shares, func(s Share) bool { return s.Standing && s.With != s.Owner })
		c.Founded = c.Founded && !byOthers && !byOperator
		own = append(own, c)
		if !c.Founded {
			continue
		}
		for _, share := range shares {
			if _, err := tx.DeleteShare(share); err != nil {
				return nil, err
			}
		}
	}
	return own, nil
}
