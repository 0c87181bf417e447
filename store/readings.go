package store

import "slices"

// This file records whose words a conversation's model has read from elsewhere, so that erasing a person
// finds the agent's retellings of them. What people say in the conversation itself shows in its lines.

var (
	readingsTable = table[reading]{rows{name: "readings"}} // key: session, position, id
	// notedTable lists the agent's messages that other work wrote, without the conversation in sight.
	notedTable = index{rows{name: "noted"}} // key: session, position
	// erasedWordsTable marks the last place at which an erased person's words came into a history.
	erasedWordsTable = index{rows{name: "erasedWords"}} // key: session, position
)

// readingTables come after the lines, whose erasure needs the readings.
func readingTables() []declaration {
	const withMessage = "a row goes with its message"
	return []declaration{
		{table: readingsTable, retention: kept(withMessage), erasure: eachRow(readingsTable, eraseFromReading)},
		{table: notedTable, retention: kept(withMessage), erasure: notErased("it holds only positions")},
		{table: erasedWordsTable, retention: kept(withMessage), erasure: notErased("it holds only positions")},
	}
}

// Source is where a text came from: it is a Sender's own words, or else a model wrote it At some point.
type Source struct {
	Sender Sender    `json:"sender,omitempty"`
	At     TurnPoint `json:"at,omitzero"`
}

// TurnPoint is the moment in a run at which the message at a Position was written.
type TurnPoint struct {
	Session  SessionKey `json:"session"`
	Run      Seq        `json:"run"`
	Position Seq        `json:"position"`
}

// reading is the sources of what a model was given in one step.
type reading struct {
	Session SessionKey `json:"session"`
	Run     Seq        `json:"run"`
	// Position is that of the first message that may follow from them.
	Position Seq      `json:"position"`
	Sources  []Source `json:"sources"`
}

func (tx *Tx) noteReading(by Item, sources []Source) error {
	session, err := tx.Session(by.Session)
	if err != nil {
		return err
	}
	id, err := tx.NextSeq()
	if err != nil {
		return err
	}
	r := reading{Session: by.Session, Run: by.ID, Position: session.Length, Sources: distinct(sources)}
	return readingsTable.put(tx, keyOf(by.Session).at(r.Position).at(id), r)
}

func distinct(sources []Source) []Source {
	var kept []Source
	for _, source := range sources {
		if !slices.Contains(kept, source) {
			kept = append(kept, source)
		}
	}
	return kept
}

// SourcesOf is the sources of what a model writes now, while it works on an item.
func (tx *Tx) SourcesOf(by Item) ([]Source, error) {
	if !by.Session.throwaway() {
		session, err := tx.Session(by.Session)
		return []Source{{At: TurnPoint{by.Session, by.ID, max(session.Length, 1) - 1}}}, err
	}
	// The session of a task or of a job's run is deleted long before the text, so it hands on its own sources.
	var sources []Source
	for _, r := range readingsTable.records(tx, under(keyOf(by.Session))) {
		sources = append(sources, r.Sources...)
	}
	return distinct(sources), tx.err
}

// isOwn reports a source that is the person, or one of their direct conversations.
func (e *erasure) isOwn(s Source) bool {
	if s.Sender != "" {
		return e.Is(s.Sender)
	}
	return slices.Contains(e.scopes, s.At.Session.scope())
}

func eraseFromReading(e *erasure, tx *Tx, k key, r reading) error {
	// After a failure the rows stay, so that the next attempt finds their lines.
	if !e.completeSoFar() || !slices.ContainsFunc(r.Sources, e.isOwn) {
		return nil
	}
	r.Sources = slices.DeleteFunc(r.Sources, e.isOwn)
	if len(r.Sources) == 0 {
		return readingsTable.delete(tx, k)
	}
	return readingsTable.put(tx, k, r)
}
