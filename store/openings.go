package store

import "roost/config"

var openingsTable = table[Opening]{rows{name: "openings"}} // key: model, effort

func openingTables() []declaration {
	return []declaration{{
		table:     openingsTable,
		retention: kept("a row goes when its model answers without reasoning, and few models have one"),
		erasure:   notErased("it is about models"),
	}}
}

// Opening records a model whose answers, at one effort, begin in reasoning that no tag opens.
type Opening struct {
	Model    config.ModelRef `json:"model"`
	Thinking config.Effort   `json:"thinking,omitempty"`
	// Score says how surely they do.
	Score int `json:"score"`
}

// Openings lists them all.
func (tx *Tx) Openings() ([]Opening, error) { return openingsTable.list(tx, under(nil), all, nil) }

// PutOpening keeps only one whose score is above zero.
func (tx *Tx) PutOpening(o Opening) error {
	k := keyOf(string(o.Model), string(o.Thinking))
	if o.Score <= 0 {
		return openingsTable.delete(tx, k)
	}
	return openingsTable.put(tx, k, o)
}
