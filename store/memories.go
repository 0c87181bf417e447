package store

import (
	"crypto/sha256"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"roost/config"
	"roost/internal/invalid"
)

var (
	memoriesTable        = table[Memory]{rows{name: "memories", ascending: true}} // key: id
	memoriesByScopeTable = index{rows{name: "scoped"}}                            // key: corpus, id
	digestsTable         = table[Seq]{rows{name: "digests"}}                      // key: corpus, digest of the text
)

func memoryTables() []declaration {
	const withMemory = "a row goes with its memory"
	return []declaration{
		{
			table:     memoriesTable,
			retention: kept("a memory stays until someone has it forgotten"),
			erasure:   eachRow(memoriesTable, eraseMemory),
			shown:     everyRow(memoriesTable.rows),
		},
		{table: memoriesByScopeTable, retention: kept(withMemory), erasure: notErased(withMemory)},
		{table: digestsTable, retention: kept(withMemory), erasure: notErased(withMemory)},
	}
}

// Memory is something that an agent was asked to keep, for one scope.
type Memory struct {
	ID    Seq            `json:"id"`
	Agent config.AgentID `json:"agent"`
	Scope Scope          `json:"scope"`
	Text  string         `json:"text"`
	Saved time.Time      `json:"saved"`
	By    Sender         `json:"by,omitempty"`
	// Exposed reports that it was saved in an exposed conversation.
	Exposed bool `json:"exposed,omitempty"`
	// Source is the message by which a model saved it.
	Source HistoryRef `json:"source,omitzero"`
}

// HistoryRef points to a message in a history.
type HistoryRef struct {
	Session  SessionKey `json:"session"`
	Position Seq        `json:"position"`
}

// Check says why a memory cannot be saved, if it cannot.
func (m Memory) Check() error {
	const longest = 2000
	switch length := utf8.RuneCountInString(strings.TrimSpace(m.Text)); {
	case m.Agent == "" || m.Scope == "":
		return invalid.Errorf("a memory needs an agent and a scope")
	case length == 0:
		return invalid.Errorf("there is no text to save")
	case length > longest:
		return invalid.Errorf("the text has %d characters and a memory holds at most %d: shorten it, or save it in parts", length, longest)
	default:
		return nil
	}
}

// Line is the text on one line.
func (m Memory) Line() string { return strings.Join(strings.Fields(m.Text), " ") }

const memoryCorpora = "memory"

func memoryCorpus(agent config.AgentID, scope Scope) corpus {
	return corpusOf(memoryCorpora, string(agent), string(scope))
}

func (m Memory) corpus() corpus { return memoryCorpus(m.Agent, m.Scope) }

func (m Memory) digestKey() key {
	digest := sha256.Sum256([]byte(m.Line()))
	return append(m.corpus().key(), digest[:16]...)
}

// SaveMemory gives a memory its id and stores it. If its scope has that text already,
// it returns the memory that is there.
func (tx *Tx) SaveMemory(m Memory) (Memory, error) {
	if err := m.Check(); err != nil {
		return Memory{}, err
	}
	m.Text = strings.ToValidUTF8(strings.TrimSpace(m.Text), "\uFFFD")
	twin, found, err := digestsTable.get(tx, m.digestKey())
	if err != nil {
		return Memory{}, err
	}
	if found {
		m, _, err = tx.Memory(twin)
		return m, err
	}
	m.ID, err = tx.NextSeq()
	if err != nil {
		return Memory{}, err
	}
	if err := memoriesTable.put(tx, idKey(m.ID), m); err != nil {
		return Memory{}, err
	}
	if err := memoriesByScopeTable.put(tx, m.corpus().key().at(m.ID), struct{}{}); err != nil {
		return Memory{}, err
	}
	if err := digestsTable.put(tx, m.digestKey(), m.ID); err != nil {
		return Memory{}, err
	}
	return m, m.corpus().add(tx, textOf(m.ID, m.Text))
}

// Memory reads a memory, whoever's it is.
func (tx *Tx) Memory(id Seq) (Memory, bool, error) { return memoriesTable.get(tx, idKey(id)) }

// ForgetMemory erases a memory, unless it is gone already. Searches no longer find where it was said either.
func (tx *Tx) ForgetMemory(m Memory) error {
	m, found, err := tx.Memory(m.ID)
	if !found || err != nil {
		return err
	}
	if err := linesIn(tx).unlistMentions(m); err != nil {
		return err
	}
	return tx.deleteMemory(m)
}

func (tx *Tx) deleteMemory(m Memory) error {
	if err := memoriesTable.delete(tx, idKey(m.ID)); err != nil {
		return err
	}
	if err := memoriesByScopeTable.delete(tx, m.corpus().key().at(m.ID)); err != nil {
		return err
	}
	if err := digestsTable.delete(tx, m.digestKey()); err != nil {
		return err
	}
	return m.corpus().remove(tx, textOf(m.ID, m.Text))
}

// Memories lists an agent's memories, newest first. Nil scopes stand for all, as does a negative limit.
func (tx *Tx) Memories(agent config.AgentID, scopes []Scope, limit int) ([]Memory, error) {
	return tx.MemoriesBefore(agent, scopes, Latest, limit)
}

// MemoriesBefore is Memories for those with ids below a bound.
func (tx *Tx) MemoriesBefore(agent config.AgentID, scopes []Scope, bound Seq, limit int) ([]Memory, error) {
	var ids []Seq
	for _, c := range tx.corporaOf(agent, scopes) {
		ids = append(ids, memoriesByScopeTable.seqs(tx, before(c.key(), bound), limit)...)
	}
	slices.Sort(ids)
	slices.Reverse(ids)
	return memoriesTable.each(tx, atMost(ids, limit))
}

// SearchMemories is Memories for those that match a query, best first.
// What other scopes hold has no bearing on the order.
func (tx *Tx) SearchMemories(agent config.AgentID, scopes []Scope, query string, limit int) ([]Memory, error) {
	ids, err := searchCorpora(tx, tx.corporaOf(agent, scopes), query, limit)
	if err != nil {
		return nil, err
	}
	return memoriesTable.each(tx, ids)
}

func (tx *Tx) corporaOf(agent config.AgentID, scopes []Scope) (corpora []corpus) {
	if scopes == nil {
		for k := range corporaTable.scan(tx, under(keyOf(memoryCorpora, string(agent)))) {
			corpora = append(corpora, corpus(k))
		}
	}
	for _, scope := range scopes {
		if c := memoryCorpus(agent, scope); !slices.Contains(corpora, c) {
			corpora = append(corpora, c)
		}
	}
	return corpora
}

// eraseMemory forgets the person's own memories. Those that they saved for others only lose their name.
func eraseMemory(e *erasure, tx *Tx, k key, m Memory) error {
	switch {
	case slices.Contains(e.scopes, m.Scope):
		e.count(tx, &e.Memories, 1)
		return tx.deleteMemory(m)
	case e.Is(m.By):
		tx.AfterCommit(func() { e.Common = append(e.Common, m.ID) })
		m.By = ""
		m.Source = HistoryRef{}
		return memoriesTable.put(tx, k, m)
	default:
		return nil
	}
}
