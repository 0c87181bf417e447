package store

import "time"

var incidentsTable = table[Incident]{rows{name: "incidents"}} // key: subject

func incidentTables() []declaration {
	return []declaration{{
		table: incidentsTable,
		// Trouble that outlasts its record is reported afresh.
		retention: deleteIf(incidentsTable, func(p *pruning, _ key, i Incident) bool { return p.expired(i.Since, p.keep.SetAside) }),
		erasure:   deleteIf(incidentsTable, func(e *erasure, subject key, _ Incident) bool { return e.namedIn(subject) }),
	}}
}

// Incident is trouble that the owners have been told of, and that has not passed.
type Incident struct {
	Subject string    `json:"subject"`
	Text    string    `json:"text"`
	Since   time.Time `json:"since"`
	// Node is the one that met the trouble, if the store is shared.
	Node NodeID `json:"node,omitempty"`
}

// OpenIncident records an incident, and reports whether it is a new one.
func (tx *Tx) OpenIncident(incident Incident) (bool, error) {
	if incidentsTable.has(tx, key(incident.Subject)) {
		return false, nil
	}
	incident.Node = tx.store.Self()
	return true, incidentsTable.put(tx, key(incident.Subject), incident)
}

// CloseIncident ends the incident about a subject, and reports whether there was one.
func (tx *Tx) CloseIncident(subject string) (bool, error) {
	return incidentsTable.has(tx, key(subject)), incidentsTable.delete(tx, key(subject))
}

// Incidents lists the open incidents.
func (tx *Tx) Incidents() ([]Incident, error) {
	return incidentsTable.list(tx, under(nil), all, nil)
}

// IncidentUnder finds an open incident whose subject starts with prefix.
func (tx *Tx) IncidentUnder(prefix string) (Incident, bool, error) {
	return incidentsTable.first(tx, key(prefix))
}
