package store

import (
	"context"

	"roost/channels"
	"roost/config"
)

// sourcesTable tells an erasure which chats a person has had. Only a sender's first message in a chat writes to it.
var sourcesTable = table[source]{rows{name: "sources"}} // key: chat, address, sender, agent

func sourceTables() []declaration {
	return []declaration{{
		table:     sourcesTable,
		retention: rule[*pruning]{apply: pruneSources},
		erasure:   deleteIf(sourcesTable, func(e *erasure, _ key, s source) bool { return e.Is(s.Sender) || e.IsAt(s.Address) }),
	}}
}

// source is what many receipts have in common.
type source struct {
	Address channels.Address `json:"address"`
	Sender  Sender           `json:"sender"`
}

func sourceKey(at channels.Address, sender Sender, agent config.AgentID) key {
	return keyOf(string(ChatOf(at)), at.String(), string(sender), string(agent))
}

func (r Receipt) sourceKey() key { return sourceKey(r.Address, r.Sender, r.Agent) }

func (tx *Tx) noteSource(r Receipt) error {
	k := r.sourceKey()
	if sourcesTable.has(tx, k) {
		return nil
	}
	return sourcesTable.put(tx, k, source{Address: r.Address, Sender: r.Sender})
}

// pruneSources deletes the sources that have no receipt left.
func pruneSources(ctx context.Context, s *Store, _ *pruning) error {
	inUse := map[string]bool{}
	var newest Seq
	err := receiptsTable.sweepRecords(ctx, s.View, func(_ *Tx, _ key, r Receipt) error {
		inUse[string(r.sourceKey())] = true
		newest = r.ID
		return nil
	})
	if err != nil {
		return err
	}
	return sourcesTable.sweep(ctx, s.Update, func(tx *Tx, k key, _ []byte) error {
		if inUse[string(k)] {
			return nil
		}
		for _, r := range receiptsTable.records(tx, startingAt(nil, idKey(newest+1))) {
			if r.sourceKey().equal(k) {
				return nil
			}
		}
		return sourcesTable.delete(tx, k)
	})
}
