package store

import "roost/config"

var raisesTable = table[float64]{rows{name: "raises"}} // key: day, agent

func raiseTables() []declaration {
	return []declaration{{table: raisesTable, retention: pruneDays(raisesTable), erasure: notErased("it names no person")}}
}

// RaiseDollarCap sets an agent's cap in dollars for one day.
func (tx *Tx) RaiseDollarCap(day Day, agent config.AgentID, dollars float64) error {
	return raisesTable.put(tx, keyOf(string(day), string(agent)), dollars)
}

// DollarCap is an agent's cap on a day: the configured one, unless an owner has raised it.
func (tx *Tx) DollarCap(day Day, agent config.AgentID, configured float64) (float64, error) {
	raised, _, err := raisesTable.get(tx, keyOf(string(day), string(agent)))
	return max(raised, configured), err
}
