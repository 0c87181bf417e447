package store

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"roost/config"
)

// Memory is something that an agent was asked to keep, for one scope.
type Memory struct {
	ID    Seq            `json:"id"`
	Agent config.AgentID `json:"agent"`
	Scope Scope          `json:"scope"`
	Text  string         `json:"text"`
	Saved time.Time      `json:"saved"`
	By    Sender         `json:"by,omitempty"`
}

// Check says why a memory cannot be saved, if it cannot.
func (m Memory) Check() error {
	const longest = 2000
	switch length := utf8.RuneCountInString(strings.TrimSpace(m.Text)); {
	case m.Agent == "" || m.Scope == "":
		return errors.New("a memory needs an agent and a scope")
	case length == 0:
		return errors.New("there is no text to save")
	case length > longest:
		return fmt.Errorf("the text has %d characters and a memory holds at most %d: shorten it, or save it in parts", length, longest)
	default:
		return nil
	}
}

// Line is the text on one line.
func (m Memory) Line() string { return strings.Join(strings.Fields(m.Text), " ") }

const memoryShelves = "memory"

func memoryShelf(agent config.AgentID, scope Scope) shelf {
	return shelfOf(memoryShelves, string(agent), string(scope))
}

func (m Memory) shelf() shelf { return memoryShelf(m.Agent, m.Scope) }

func (m Memory) digestKey() key {
	digest := sha256.Sum256([]byte(m.Line()))
	return append(m.shelf().key(), digest[:16]...)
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
	if m.ID, err = tx.NextSeq(); err != nil {
		return Memory{}, err
	}
	return m, errors.Join(
		memoriesTable.put(tx, idKey(m.ID), m),
		memoriesByScopeTable.put(tx, m.shelf().key().at(m.ID), struct{}{}),
		digestsTable.put(tx, m.digestKey(), m.ID),
		tx.shelve(m.shelf(), entry{m.ID, m.Text}),
	)
}

// Memory reads a memory, whoever's it is.
func (tx *Tx) Memory(id Seq) (Memory, bool, error) { return memoriesTable.get(tx, idKey(id)) }

// ForgetMemory erases a memory, unless it is gone already.
func (tx *Tx) ForgetMemory(m Memory) error {
	m, found, err := tx.Memory(m.ID)
	if !found || err != nil {
		return err
	}
	return errors.Join(
		memoriesTable.delete(tx, idKey(m.ID)),
		memoriesByScopeTable.delete(tx, m.shelf().key().at(m.ID)),
		digestsTable.delete(tx, m.digestKey()),
		tx.unshelve(m.shelf(), entry{m.ID, m.Text}),
	)
}

// Memories lists an agent's memories, newest first. Nil scopes stand for all, as does a negative limit.
func (tx *Tx) Memories(agent config.AgentID, scopes []Scope, limit int) ([]Memory, error) {
	return tx.MemoriesBefore(agent, scopes, Latest, limit)
}

// MemoriesBefore is Memories for those with ids below a bound.
func (tx *Tx) MemoriesBefore(agent config.AgentID, scopes []Scope, bound Seq, limit int) ([]Memory, error) {
	var ids []Seq
	for _, s := range tx.shelvesOf(agent, scopes) {
		others := len(ids)
		for k := range memoriesByScopeTable.scan(tx, before(s.key(), bound)) {
			if len(ids)-others == limit {
				break
			}
			ids = append(ids, Seq(binary.BigEndian.Uint64(k[len(s):])))
		}
	}
	slices.Sort(ids)
	slices.Reverse(ids)
	return memoriesTable.each(tx, atMost(ids, limit))
}

// SearchMemories is Memories for those that match a query, best first.
// What other scopes hold has no bearing on the order.
func (tx *Tx) SearchMemories(agent config.AgentID, scopes []Scope, query string, limit int) ([]Memory, error) {
	ids, err := tx.rank(tx.shelvesOf(agent, scopes), query, limit)
	if err != nil {
		return nil, err
	}
	return memoriesTable.each(tx, ids)
}

func (tx *Tx) shelvesOf(agent config.AgentID, scopes []Scope) (shelves []shelf) {
	if scopes == nil {
		for k := range shelvesTable.scan(tx, under(keyOf(memoryShelves, string(agent)))) {
			shelves = append(shelves, shelf(k))
		}
	}
	for _, scope := range scopes {
		if s := memoryShelf(agent, scope); !slices.Contains(shelves, s) {
			shelves = append(shelves, s)
		}
	}
	return shelves
}
